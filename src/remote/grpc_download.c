/* Small blobs come in batches, and large ones each by a ByteStream. */
#include "remote/grpc_store.h"

typedef struct {
    Unary unary;
    GrpcStore *grpc;
    BlobWriter writer; /* of a stream */
    Blobs blobs;       /* of a batch */
} Download;

static void note_fault(const Download *download, const Blob *blob)
{
    Fault fault = download->unary.call.ask->fault;
    if (fault == FAULT_ABSENT || fault == FAULT_DAMAGED)
        grpc_doubt_blob(download->grpc, &blob->digest, fault == FAULT_DAMAGED);
}

static void restart_stream(Call *call)
{
    blob_writer_drop(&((Download *)call)->writer);
}

static bool take_chunk(Call *call, Str message)
{
    ArenaMark scratch = scratch_begin(NULL);
    const PbChunk *chunk = PB_DECODE(scratch.arena, Chunk, message);
    bool ok = chunk ? blob_write(&((Download *)call)->writer, pb_str(chunk->data))
                    : ask_fail(call->ask, FAULT_DAMAGED, "a part of a blob cannot be read");
    arena_release(scratch);
    return ok;
}

static void end_stream(Call *call, Code code)
{
    Download *download = (Download *)call;
    call_fail(call, code);
    if (code != CODE_OK || !blob_writer_finish(&download->writer))
        note_fault(download, download->writer.blob);
    blob_writer_drop(&download->writer);
}

static void stream(GrpcStore *grpc, Ask *ask, Blob *blob)
{
    Arena *arena = ask->arena;
    Str name = str_concat(arena, STR("blobs/"), digest_name(arena, &blob->digest));
    Download *download = ARENA_NEW(arena, Download);
    *download = (Download){.grpc = grpc, .writer = {blob, ask}};
    unary_init(&download->unary, grpc, ask, "/google.bytestream.ByteStream/Read",
               PB_NEW(arena, Name, .name = pb_text(grpc_resource_name(grpc, arena, name))));
    download->unary.call.begin = restart_stream;
    download->unary.call.take = take_chunk;
    download->unary.call.end = end_stream;
    call_start(&download->unary.call);
}

static Str key_of(const Digest *digest)
{
    return (Str){(const char *)digest, sizeof *digest};
}

/* What a batch did not bring is asked for alone, which has its own retries and its own fault. */
static bool take_batch(Call *call, Str message)
{
    Download *download = (Download *)call;
    ArenaMark scratch = scratch_begin(NULL);
    const PbBatchReadResponse *response = PB_DECODE(scratch.arena, BatchReadResponse, message);
    StrMap answers = {0};
    for (size_t i = 0; response && i < response->blobs_count; i++) {
        const PbBlobData *answer = response->blobs[i];
        Digest *digest = ARENA_NEW(scratch.arena, Digest);
        if (pb_digest_read(answer->digest, digest) && !(answer->status && answer->status->code))
            str_map_put(scratch.arena, &answers, key_of(digest), NULL)->constant = answer;
    }
    size_t left = 0;
    for (size_t i = 0; i < download->blobs.count; i++) {
        Blob *blob = download->blobs.items[i];
        const MapValue *answer = str_map_find(&answers, key_of(&blob->digest));
        if (!answer)
            download->blobs.items[left++] = blob;
        else if (!blob_fill(blob, call->ask, pb_str(((const PbBlobData *)answer->constant)->data)))
            note_fault(download, blob);
    }
    download->blobs.count = left;
    arena_release(scratch);
    return true;
}

static void end_batch(Call *call, Code code)
{
    Download *download = (Download *)call;
    download->grpc->lacks_batch_read |= code == CODE_UNIMPLEMENTED;
    if (code != CODE_UNIMPLEMENTED)
        call_fail(call, code);
    for (size_t i = 0; !call->ask->fault && i < download->blobs.count; i++)
        stream(download->grpc, call->ask, download->blobs.items[i]);
}

static void batch(GrpcStore *grpc, Ask *ask, Blobs blobs)
{
    Arena *arena = ask->arena;
    PbDigests *request = PB_NEW(arena, Digests, .instance = pb_text(grpc->server->instance));
    for (size_t i = 0; i < blobs.count; i++)
        PB_ADD(arena, request, digests, pb_digest(arena, &blobs.items[i]->digest));
    Download *download = ARENA_NEW(arena, Download);
    *download = (Download){.grpc = grpc, .blobs = blobs};
    unary_init(&download->unary, grpc, ask,
               REMOTE_METHOD("ContentAddressableStorage/BatchReadBlobs"), request);
    download->unary.call.take = take_batch;
    download->unary.call.end = end_batch;
    call_start(&download->unary.call);
}

void grpc_get_blobs(Store *store, Ask *ask, Blobs blobs)
{
    GrpcStore *grpc = (GrpcStore *)store;
    grpc_divide_blobs(grpc, ask, blobs, stream, grpc->lacks_batch_read ? NULL : batch);
}
