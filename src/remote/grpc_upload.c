/* Each blob is asked about and sent once in a build, however many jobs need it. The first job sees
 * to it, and the others wait for that. Small blobs go in batches, and large ones by a ByteStream.
 */
#include "remote/grpc_store.h"

enum { MOST_DIGESTS_ASKED = 10000, CHUNK_BYTES = 512 << 10 };

typedef struct {
    Digest digest;
    enum { BLOB_UNKNOWN, BLOB_DAMAGED, BLOB_UNDER_WAY, BLOB_PRESENT } state;
    Waiter *waiters;
} Presence;

typedef struct {
    Unary unary;
    GrpcStore *grpc;
    Blobs blobs;       /* of a question or a batch */
    BlobReader reader; /* of a stream */
    Str resource;
} Upload;

static Presence *presence_of(GrpcStore *grpc, const Digest *digest)
{
    const MapValue *found =
        str_map_find(&grpc->presence, (Str){(const char *)digest, sizeof *digest});
    if (found)
        return found->pointer;
    Arena *arena = &grpc->server->arena;
    Presence *presence = ARENA_NEW(arena, Presence);
    presence->digest = *digest;
    Str key = {(const char *)&presence->digest, sizeof *digest};
    return str_map_put(arena, &grpc->presence, key, NULL)->pointer = presence;
}

void grpc_doubt_blob(GrpcStore *grpc, const Digest *digest, bool is_damaged)
{
    Presence *presence = presence_of(grpc, digest);
    if (presence->state == BLOB_PRESENT || presence->state == BLOB_UNKNOWN)
        presence->state = is_damaged ? BLOB_DAMAGED : BLOB_UNKNOWN;
}

/* If it is not there, the ask has the fault. */
static void settle(GrpcStore *grpc, const Ask *ask, const Blob *blob, bool is_there)
{
    Presence *presence = presence_of(grpc, &blob->digest);
    presence->state = is_there ? BLOB_PRESENT : BLOB_UNKNOWN;
    waiters_release(&presence->waiters, is_there ? FAULT_NONE : ask->fault, ask->reason);
}

static Upload *upload_new(GrpcStore *grpc, Ask *ask, const char *method, Blobs blobs)
{
    Upload *upload = ARENA_NEW(ask->arena, Upload);
    *upload = (Upload){.grpc = grpc, .blobs = blobs};
    unary_init(&upload->unary, grpc, ask, method, NULL);
    return upload;
}

/* Each attempt has a name of its own, in the form of a UUID. */
static void restart_stream(Call *call)
{
    Upload *upload = (Upload *)call;
    Arena *arena = call->ask->arena;
    blob_reader_close(&upload->reader);
    Str name = str_format(arena, "uploads/%.24s%012llx/blobs/%s", call->server->invocation_id.ptr,
                          (unsigned long long)++upload->grpc->uploads,
                          digest_name(arena, &upload->reader.blob->digest).ptr);
    upload->resource = grpc_resource_name(upload->grpc, arena, name);
}

static bool give_chunk(Call *call, Buf *out, bool *is_last)
{
    Upload *upload = (Upload *)call;
    BlobReader *reader = &upload->reader;
    ArenaMark scratch = scratch_begin(NULL);
    size_t size = (size_t)MIN(blob_left(reader), CHUNK_BYTES);
    *is_last = size == blob_left(reader);
    PbChunk *chunk = PB_NEW(scratch.arena, Chunk, .resource = pb_text(upload->resource),
                            .offset = (int64_t)reader->offset, .is_last = *is_last,
                            .data = {size, arena_alloc_raw(scratch.arena, size)});
    bool ok = blob_read(reader, chunk->data.data, size);
    if (ok)
        pb_append(out, chunk);
    arena_release(scratch);
    return ok;
}

static Code judge_stream(Call *call, Code code)
{
    const Upload *upload = (Upload *)call;
    const PbNumber *committed = upload->unary.answer;
    if (code == CODE_OK &&
        (!committed || (uint64_t)committed->value != upload->reader.blob->digest.size))
        return CODE_INTERNAL;
    return code == CODE_ALREADY_EXISTS ? CODE_OK : code;
}

static void end_stream(Call *call, Code code)
{
    Upload *upload = (Upload *)call;
    blob_reader_close(&upload->reader);
    call_fail(call, code);
    settle(upload->grpc, call->ask, upload->reader.blob, code == CODE_OK);
}

static void stream(GrpcStore *grpc, Ask *ask, Blob *blob)
{
    Upload *upload = upload_new(grpc, ask, "/google.bytestream.ByteStream/Write", (Blobs){0});
    upload->reader = (BlobReader){blob, ask};
    upload->unary.answer_type = &pb_descriptor_Number;
    upload->unary.call.begin = restart_stream;
    upload->unary.call.give = give_chunk;
    upload->unary.call.judge = judge_stream;
    upload->unary.call.end = end_stream;
    call_start(&upload->unary.call);
}

/* The files are read only now, so that the batches that wait take no memory. */
static bool give_batch(Call *call, Buf *out, bool *is_last)
{
    const Upload *upload = (Upload *)call;
    ArenaMark scratch = scratch_begin(NULL);
    Arena *arena = scratch.arena;
    PbBatchUpdateRequest *request =
        PB_NEW(arena, BatchUpdateRequest, .instance = pb_text(call->server->instance));
    bool ok = *is_last = true;
    for (size_t i = 0; ok && i < upload->blobs.count; i++) {
        BlobReader reader = {upload->blobs.items[i], call->ask};
        size_t size = (size_t)blob_left(&reader);
        PbBlobData *blob = PB_NEW(arena, BlobData, .digest = pb_digest(arena, &reader.blob->digest),
                                  .data = {size, arena_alloc_raw(arena, size)});
        ok = blob_read(&reader, blob->data.data, size);
        blob_reader_close(&reader);
        PB_ADD(arena, request, blobs, blob);
    }
    if (ok)
        pb_append(out, request);
    arena_release(scratch);
    return ok;
}

static void add_digest(Arena *arena, StrMap *set, const PbDigest *message)
{
    Digest *digest = ARENA_NEW(arena, Digest);
    if (pb_digest_read(message, digest))
        str_map_add(arena, set, (Str){(const char *)digest, sizeof *digest});
}

static bool has_digest(const StrMap *set, const Blob *blob)
{
    return str_map_find(set, (Str){(const char *)&blob->digest, sizeof blob->digest}) != NULL;
}

/* What a batch did not store is sent alone, which has its own retries and its own fault. */
static void end_batch(Call *call, Code code)
{
    Upload *upload = (Upload *)call;
    const PbBatchUpdateResponse *response = code == CODE_OK ? upload->unary.answer : NULL;
    StrMap stored = {0};
    for (size_t i = 0; response && i < response->blobs_count; i++)
        if (!response->blobs[i]->status || response->blobs[i]->status->code == CODE_OK)
            add_digest(call->ask->arena, &stored, response->blobs[i]->digest);
    if (code != CODE_UNIMPLEMENTED)
        call_fail(call, code);
    for (size_t i = 0; i < upload->blobs.count; i++) {
        Blob *blob = upload->blobs.items[i];
        if (has_digest(&stored, blob) || (code != CODE_OK && code != CODE_UNIMPLEMENTED))
            settle(upload->grpc, call->ask, blob, code == CODE_OK);
        else
            stream(upload->grpc, call->ask, blob);
    }
}

static void batch(GrpcStore *grpc, Ask *ask, Blobs blobs)
{
    Upload *upload =
        upload_new(grpc, ask, REMOTE_METHOD("ContentAddressableStorage/BatchUpdateBlobs"), blobs);
    upload->unary.answer_type = &pb_descriptor_BatchUpdateResponse;
    upload->unary.call.give = give_batch;
    upload->unary.call.end = end_batch;
    call_start(&upload->unary.call);
}

static void end_question(Call *call, Code code)
{
    Upload *upload = (Upload *)call;
    Arena *arena = call->ask->arena;
    const PbDigests *response = code == CODE_OK ? upload->unary.answer : NULL;
    StrMap missing = {0};
    for (size_t i = 0; response && i < response->digests_count; i++)
        add_digest(arena, &missing, response->digests[i]);
    call_fail(call, code);
    Blobs to_send = {0};
    for (size_t i = 0; i < upload->blobs.count; i++) {
        if (has_digest(&missing, upload->blobs.items[i]))
            vec_push(arena, &to_send, upload->blobs.items[i]);
        else
            settle(upload->grpc, call->ask, upload->blobs.items[i], code == CODE_OK);
    }
    grpc_divide_blobs(upload->grpc, call->ask, to_send, stream, batch);
}

static void find_missing(GrpcStore *grpc, Ask *ask, Blobs blobs)
{
    PbDigests *request = PB_NEW(ask->arena, Digests, .instance = pb_text(grpc->server->instance));
    for (size_t i = 0; i < blobs.count; i++)
        PB_ADD(ask->arena, request, digests, pb_digest(ask->arena, &blobs.items[i]->digest));
    Upload *upload =
        upload_new(grpc, ask, REMOTE_METHOD("ContentAddressableStorage/FindMissingBlobs"), blobs);
    upload->unary.request = request;
    upload->unary.answer_type = &pb_descriptor_Digests;
    upload->unary.call.end = end_question;
    call_start(&upload->unary.call);
}

void grpc_put_blobs(Store *store, Ask *ask, Blobs blobs)
{
    GrpcStore *grpc = (GrpcStore *)store;
    Blobs unknown = {0}, damaged = {0};
    for (size_t i = 0; i < blobs.count; i++) {
        Presence *presence = presence_of(grpc, &blobs.items[i]->digest);
        if (presence->state == BLOB_UNDER_WAY) {
            waiters_add(&presence->waiters, ask);
        } else if (presence->state != BLOB_PRESENT) {
            Blobs *group = presence->state == BLOB_DAMAGED ? &damaged : &unknown;
            vec_push(ask->arena, group, blobs.items[i]);
            presence->state = BLOB_UNDER_WAY;
        }
    }
    for (size_t first = 0; first < unknown.count; first += MOST_DIGESTS_ASKED)
        find_missing(
            grpc, ask,
            (Blobs){unknown.items + first, MIN(unknown.count - first, MOST_DIGESTS_ASKED)});
    grpc_divide_blobs(grpc, ask, damaged, stream, batch);
}
