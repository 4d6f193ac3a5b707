/* The messages of the Remote Execution API v2 that Thyme uses, with the fields that it uses.
 *
 * protobuf-c does the encoding. Its structs and descriptors come from the tables here rather than
 * from its generator, so building Thyme needs no protoc. A row is
 *
 *     F(MESSAGE, KIND, name, number, type of a submessage)
 *
 * in the order of the numbers. A string is taken as bytes, which is the same on the wire. */
#ifndef THYME_REMOTE_MESSAGES_H
#define THYME_REMOTE_MESSAGES_H

#include "base/digest.h"

#include <protobuf-c/protobuf-c.h>

/* clang-format off */
#define PB_FIELDS_Digest(F, M) F(M, TEXT, hash, 1, ) F(M, INT64, size, 2, )
#define PB_FIELDS_Time(F, M) F(M, INT64, seconds, 1, ) F(M, INT32, nanos, 2, ) /* also Duration */
#define PB_FIELDS_Pair(F, M) F(M, TEXT, name, 1, ) F(M, TEXT, value, 2, ) /* also Any, a link */
#define PB_FIELDS_Status(F, M) F(M, INT32, code, 1, ) F(M, TEXT, message, 2, )
#define PB_FIELDS_Name(F, M) F(M, TEXT, name, 1, ) /* of an instance, an operation or a blob */
#define PB_FIELDS_Number(F, M) F(M, INT64, value, 1, ) /* a priority, a size, a switch */

#define PB_FIELDS_Platform(F, M) F(M, MANY, properties, 1, Pair)
#define PB_FIELDS_Command(F, M) \
    F(M, TEXTS, arguments, 1, ) F(M, MANY, environment, 2, Pair) F(M, TEXTS, output_files, 3, ) \
    F(M, TEXTS, output_directories, 4, ) F(M, ONE, platform, 5, Platform) \
    F(M, TEXTS, output_paths, 7, )
#define PB_FIELDS_Action(F, M) \
    F(M, ONE, command, 1, Digest) F(M, ONE, input_root, 2, Digest) F(M, ONE, timeout, 6, Time) \
    F(M, BOOL, do_not_cache, 7, ) F(M, TEXT, salt, 9, ) F(M, ONE, platform, 10, Platform)

/* A FileNode, or an OutputFile, whose name is a path. */
#define PB_FIELDS_File(F, M) \
    F(M, TEXT, name, 1, ) F(M, ONE, digest, 2, Digest) F(M, BOOL, is_executable, 4, )
#define PB_FIELDS_DirectoryNode(F, M) F(M, TEXT, name, 1, ) F(M, ONE, digest, 2, Digest)
#define PB_FIELDS_Directory(F, M) \
    F(M, MANY, files, 1, File) F(M, MANY, directories, 2, DirectoryNode) F(M, MANY, links, 3, Pair)

/* The directories stay encoded, since each is known by the digest of its bytes. */
#define PB_FIELDS_Tree(F, M) F(M, TEXTS, root, 1, ) F(M, TEXTS, children, 2, )
#define PB_FIELDS_OutputDirectory(F, M) F(M, TEXT, path, 1, ) F(M, ONE, tree, 3, Digest)
#define PB_FIELDS_Metadata(F, M) \
    F(M, TEXT, worker, 1, ) F(M, ONE, started, 7, Time) F(M, ONE, completed, 8, Time)
#define PB_FIELDS_ActionResult(F, M) \
    F(M, MANY, files, 2, File) F(M, MANY, directories, 3, OutputDirectory) \
    F(M, INT32, exit_code, 4, ) F(M, TEXT, stdout_raw, 5, ) F(M, ONE, stdout_digest, 6, Digest) \
    F(M, TEXT, stderr_raw, 7, ) F(M, ONE, stderr_digest, 8, Digest) \
    F(M, ONE, metadata, 9, Metadata) F(M, MANY, file_links, 10, Pair) \
    F(M, MANY, directory_links, 11, Pair) F(M, MANY, links, 12, Pair)

/* GetActionResultRequest and UpdateActionResultRequest. */
#define PB_FIELDS_ResultRequest(F, M) \
    F(M, TEXT, instance, 1, ) F(M, ONE, action, 2, Digest) F(M, ONE, result, 3, ActionResult)

/* FindMissingBlobsRequest and its response, and BatchReadBlobsRequest. */
#define PB_FIELDS_Digests(F, M) F(M, TEXT, instance, 1, ) F(M, MANY, digests, 2, Digest)
#define PB_FIELDS_BlobData(F, M) \
    F(M, ONE, digest, 1, Digest) F(M, TEXT, data, 2, ) F(M, ONE, status, 3, Status)
#define PB_FIELDS_BlobStatus(F, M) F(M, ONE, digest, 1, Digest) F(M, ONE, status, 2, Status)
#define PB_FIELDS_BatchUpdateRequest(F, M) F(M, TEXT, instance, 1, ) F(M, MANY, blobs, 2, BlobData)
#define PB_FIELDS_BatchUpdateResponse(F, M) F(M, MANY, blobs, 1, BlobStatus)
#define PB_FIELDS_BatchReadResponse(F, M) F(M, MANY, blobs, 1, BlobData)

/* ByteStream's WriteRequest and ReadResponse. */
#define PB_FIELDS_Chunk(F, M) \
    F(M, TEXT, resource, 1, ) F(M, INT64, offset, 2, ) F(M, BOOL, is_last, 3, ) \
    F(M, TEXT, data, 10, )

#define PB_FIELDS_ExecuteRequest(F, M) \
    F(M, TEXT, instance, 1, ) F(M, BOOL, skip_cache_lookup, 3, ) F(M, ONE, action, 6, Digest) \
    F(M, ONE, priority, 7, Number)
#define PB_FIELDS_ExecuteResponse(F, M) \
    F(M, ONE, result, 1, ActionResult) F(M, BOOL, is_cached, 2, ) F(M, ONE, status, 3, Status) \
    F(M, TEXT, message, 5, )
#define PB_FIELDS_Operation(F, M) \
    F(M, TEXT, name, 1, ) F(M, BOOL, is_done, 3, ) F(M, ONE, error, 4, Status) \
    F(M, ONE, response, 5, Pair)

#define PB_FIELDS_CacheCapabilities(F, M) \
    F(M, INT32S, digest_functions, 1, ) F(M, ONE, takes_results, 2, Number) \
    F(M, INT64, most_batch_bytes, 4, )
#define PB_FIELDS_ExecutionCapabilities(F, M) F(M, BOOL, is_enabled, 2, )
#define PB_FIELDS_Capabilities(F, M) \
    F(M, ONE, cache, 1, CacheCapabilities) F(M, ONE, execution, 2, ExecutionCapabilities) \
    F(M, ONE, lowest_version, 4, Number) /* its major part */
#define PB_FIELDS_RequestMetadata(F, M) \
    F(M, ONE, tool, 1, Pair) F(M, TEXT, action_id, 2, ) F(M, TEXT, invocation_id, 3, ) \
    F(M, TEXT, correlation_id, 4, ) F(M, TEXT, mnemonic, 5, ) F(M, TEXT, target, 6, )

/* Each comes after those that it holds. */
#define PB_MESSAGES(X) \
    X(Digest) X(Time) X(Pair) X(Status) X(Name) X(Number) X(Platform) X(Command) X(Action) X(File) \
    X(DirectoryNode) X(Directory) X(Tree) X(OutputDirectory) X(Metadata) X(ActionResult) \
    X(ResultRequest) X(Digests) X(BlobData) X(BlobStatus) X(BatchUpdateRequest) \
    X(BatchUpdateResponse) X(BatchReadResponse) X(Chunk) X(ExecuteRequest) X(ExecuteResponse) \
    X(Operation) X(CacheCapabilities) X(ExecutionCapabilities) X(Capabilities) X(RequestMetadata)

typedef ProtobufCBinaryData PbText;

/* NOLINTBEGIN(bugprone-macro-parentheses): these make declarations */
#define PB_MEMBER_TEXT(name, Sub) PbText name;
#define PB_MEMBER_TEXTS(name, Sub) size_t name##_count; PbText *name;
#define PB_MEMBER_INT32(name, Sub) int32_t name;
#define PB_MEMBER_INT32S(name, Sub) size_t name##_count; int32_t *name;
#define PB_MEMBER_INT64(name, Sub) int64_t name;
#define PB_MEMBER_BOOL(name, Sub) protobuf_c_boolean name;
#define PB_MEMBER_ONE(name, Sub) Pb##Sub *name;
#define PB_MEMBER_MANY(name, Sub) size_t name##_count; Pb##Sub **name;
#define PB_MEMBER(M, kind, name, number, Sub) PB_MEMBER_##kind(name, Sub)
#define PB_DECLARE(M) \
    typedef struct { ProtobufCMessage base; PB_FIELDS_##M(PB_MEMBER, M) } Pb##M; \
    extern const ProtobufCMessageDescriptor pb_descriptor_##M;
/* NOLINTEND(bugprone-macro-parentheses) */
PB_MESSAGES(PB_DECLARE)
/* clang-format on */

/* A message in the arena: PB_NEW(arena, Pair, .name = ..., .value = ...). */
#define PB_NEW(arena, M, ...) \
    ((Pb##M *)arena_copy(arena, &(Pb##M){{&pb_descriptor_##M}, __VA_ARGS__}, sizeof(Pb##M)))

/* Appends a text or a submessage to a repeated field of a message that was not decoded. */
#define PB_ADD(arena, message, field, item)                                                  \
    ((message)->field =                                                                      \
         pb_grow(arena, (void *)(message)->field, (message)->field##_count, sizeof(PbText)), \
     (void)((message)->field[(message)->field##_count++] = (item)))

/* NULL if the bytes are no such message. */
#define PB_DECODE(arena, M, bytes) ((Pb##M *)pb_decode(arena, &pb_descriptor_##M, bytes))

void *pb_grow(Arena *arena, void *items, size_t count, size_t item_size);
void *pb_decode(Arena *arena, const ProtobufCMessageDescriptor *type, Str bytes);
void pb_append(Buf *out, const void *message);
Str pb_encode(Arena *arena, const void *message);

static inline PbText pb_text(Str text)
{
    return (PbText){text.len, (uint8_t *)text.ptr};
}

static inline Str pb_str(PbText text)
{
    return (Str){text.len ? (const char *)text.data : "", text.len};
}

PbDigest *pb_digest(Arena *arena, const Digest *digest);
bool pb_digest_read(const PbDigest *message, Digest *out); /* false if absent or malformed */

#endif
