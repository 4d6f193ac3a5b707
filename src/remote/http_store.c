#include "remote/http_store.h"

enum { CHUNK_BYTES = 64 << 10, MOST_RESULT_BYTES = 256 << 20 };

typedef struct {
    Store store;
    Server *server;
} HttpStore;

typedef struct {
    Call call;
    BlobReader reader;
    BlobWriter writer;
    Buf result;
    PbActionResult **out;
} Transfer;

static Transfer *transfer_new(Store *store, Ask *ask, const char *kind, const Digest *digest)
{
    Server *server = ((HttpStore *)store)->server;
    Str url = str_format(ask->arena, STR_FMT "/%s/%s", STR_ARG(server->url), kind,
                         digest_hash(ask->arena, digest).ptr);
    Transfer *transfer = ARENA_NEW(ask->arena, Transfer);
    transfer->call = (Call){{url.ptr, .put_size = -1}, server, ask};
    transfer->result.arena = ask->arena;
    return transfer;
}

static void start_over(Call *call)
{
    Transfer *transfer = (Transfer *)call;
    transfer->result.len = 0;
    blob_reader_close(&transfer->reader);
    blob_writer_drop(&transfer->writer);
}

static bool give_blob(Call *call, Buf *out, bool *is_last)
{
    BlobReader *reader = &((Transfer *)call)->reader;
    size_t size = (size_t)MIN(blob_left(reader), CHUNK_BYTES);
    *is_last = size == blob_left(reader);
    return blob_read(reader, buf_extend(out, size), size);
}

static void end_transfer(Call *call, Code code)
{
    start_over(call);
    call_fail(call, code);
}

static void put(Store *store, Ask *ask, const char *kind, const Digest *name, const Blob *blob)
{
    Transfer *transfer = transfer_new(store, ask, kind, name);
    transfer->reader = (BlobReader){blob, ask};
    transfer->call.rpc.put_size = (int64_t)blob->digest.size;
    transfer->call.begin = start_over;
    transfer->call.give = give_blob;
    transfer->call.end = end_transfer;
    call_start(&transfer->call);
}

static void put_result(Store *store, Ask *ask, const Digest *action, PbActionResult *result)
{
    put(store, ask, "ac", action, blob_of_bytes(ask->arena, pb_encode(ask->arena, result)));
}

/* HTTP caches have no way to ask what they lack, and a damaged blob is healed like this too. */
static void put_blobs(Store *store, Ask *ask, Blobs blobs)
{
    for (size_t i = 0; i < blobs.count; i++)
        put(store, ask, "cas", &blobs.items[i]->digest, blobs.items[i]);
}

static bool take_result(Call *call, Str bytes)
{
    Buf *result = &((Transfer *)call)->result;
    buf_add(result, bytes);
    return result->len <= MOST_RESULT_BYTES ||
           ask_fail(call->ask, FAULT_DAMAGED, "a result is larger than 256 MiB");
}

static void end_result(Call *call, Code code)
{
    Transfer *transfer = (Transfer *)call;
    if (code == CODE_OK &&
        !(*transfer->out = PB_DECODE(call->ask->arena, ActionResult, buf_str(&transfer->result))))
        ask_fail(call->ask, FAULT_DAMAGED, "an entry is no result of an action");
    call_fail(call, code);
}

static void get_result(Store *store, Ask *ask, const Digest *action, PbActionResult **out)
{
    Transfer *transfer = transfer_new(store, ask, "ac", action);
    transfer->out = out;
    transfer->call.begin = start_over;
    transfer->call.take = take_result;
    transfer->call.end = end_result;
    call_start(&transfer->call);
}

static bool take_blob(Call *call, Str bytes)
{
    return blob_write(&((Transfer *)call)->writer, bytes);
}

static void end_blob(Call *call, Code code)
{
    if (code == CODE_OK)
        blob_writer_finish(&((Transfer *)call)->writer);
    end_transfer(call, code);
}

static void get_blobs(Store *store, Ask *ask, Blobs blobs)
{
    for (size_t i = 0; i < blobs.count; i++) {
        Transfer *transfer = transfer_new(store, ask, "cas", &blobs.items[i]->digest);
        transfer->writer = (BlobWriter){blobs.items[i], ask};
        transfer->call.begin = start_over;
        transfer->call.take = take_blob;
        transfer->call.end = end_blob;
        call_start(&transfer->call);
    }
}

Store *http_store_new(Server *server)
{
    HttpStore *http = ARENA_NEW(&server->arena, HttpStore);
    *http = (HttpStore){{NULL, get_result, put_result, get_blobs, put_blobs}, server};
    return &http->store;
}
