#include "remote/messages.h"

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): these make declarations */
#define SINGLE(kind) .label = PROTOBUF_C_LABEL_NONE, .type = PROTOBUF_C_TYPE_##kind
#define REPEATED(kind, M, field) \
    .label = PROTOBUF_C_LABEL_REPEATED, .type = PROTOBUF_C_TYPE_##kind, \
    .quantifier_offset = offsetof(Pb##M, field##_count)

#define FORM_TEXT(M, field, Sub) SINGLE(BYTES)
#define FORM_TEXTS(M, field, Sub) REPEATED(BYTES, M, field)
#define FORM_INT32(M, field, Sub) SINGLE(INT32)
#define FORM_INT32S(M, field, Sub) REPEATED(INT32, M, field), .flags = PROTOBUF_C_FIELD_FLAG_PACKED
#define FORM_INT64(M, field, Sub) SINGLE(INT64)
#define FORM_BOOL(M, field, Sub) SINGLE(BOOL)
#define FORM_ONE(M, field, Sub) SINGLE(MESSAGE), .descriptor = &pb_descriptor_##Sub
#define FORM_MANY(M, field, Sub) REPEATED(MESSAGE, M, field), .descriptor = &pb_descriptor_##Sub

#define INDEX(M, kind, field, number, Sub) INDEX_##M##_##field,
#define FIELD(M, kind, field, number, Sub) \
    {.name = #field, .id = number, .offset = offsetof(Pb##M, field), FORM_##kind(M, field, Sub)},

/* The decoder finds a field by runs of numbers. Here each field is a run of its own. */
#define RUN(M, kind, field, number, Sub) {number, INDEX_##M##_##field},

#define DEFINE(M) \
    enum { PB_FIELDS_##M(INDEX, M) COUNT_##M }; \
    static const ProtobufCFieldDescriptor fields_##M[] = {PB_FIELDS_##M(FIELD, M)}; \
    static const ProtobufCIntRange runs_##M[] = {PB_FIELDS_##M(RUN, M) {0, COUNT_##M}}; \
    const ProtobufCMessageDescriptor pb_descriptor_##M = { \
        .magic = PROTOBUF_C__MESSAGE_DESCRIPTOR_MAGIC, .name = #M, \
        .sizeof_message = sizeof(Pb##M), .n_fields = COUNT_##M, .fields = fields_##M, \
        .n_field_ranges = COUNT_##M, .field_ranges = runs_##M};
/* NOLINTEND(bugprone-macro-parentheses) */
PB_MESSAGES(DEFINE)
/* clang-format on */

/* The room is the count, rounded up to a power of two. */
void *pb_grow(Arena *arena, void *items, size_t count, size_t item_size)
{
    if (count & (count - 1))
        return items;
    return count ? arena_grow(arena, items, count * item_size, 2 * count * item_size)
                 : arena_alloc(arena, item_size);
}

static void *allocate(void *arena, size_t size)
{
    return arena_alloc_raw(arena, size);
}

static void keep(void *arena, void *memory)
{
    (void)arena, (void)memory;
}

void *pb_decode(Arena *arena, const ProtobufCMessageDescriptor *type, Str bytes)
{
    ProtobufCAllocator allocator = {allocate, keep, arena};
    return protobuf_c_message_unpack(type, &allocator, bytes.len, (const uint8_t *)bytes.ptr);
}

void pb_append(Buf *out, const void *message)
{
    size_t size = protobuf_c_message_get_packed_size(message);
    if (size)
        protobuf_c_message_pack(message, (uint8_t *)buf_extend(out, size));
}

Str pb_encode(Arena *arena, const void *message)
{
    size_t size = protobuf_c_message_get_packed_size(message);
    char *bytes = arena_alloc_raw(arena, size + 1);
    protobuf_c_message_pack(message, (uint8_t *)bytes);
    return (Str){bytes, size};
}

PbDigest *pb_digest(Arena *arena, const Digest *digest)
{
    Str hash = hex_encode(arena, digest->bytes, sizeof digest->bytes);
    return PB_NEW(arena, Digest, .hash = pb_text(hash), .size = (int64_t)digest->size);
}

bool pb_digest_read(const PbDigest *message, Digest *out)
{
    static const char digits[16] = "0123456789abcdef";
    if (!message || message->size < 0 || message->hash.len != 2 * sizeof out->bytes)
        return false;
    *out = (Digest){.size = (uint64_t)message->size};
    for (size_t i = 0; i < message->hash.len; i++) {
        const char *digit = memchr(digits, message->hash.data[i], sizeof digits);
        if (!digit)
            return false;
        out->bytes[i / 2] = (uint8_t)(out->bytes[i / 2] << 4 | (digit - digits));
    }
    return true;
}
