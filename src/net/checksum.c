#include "net/checksum.h"

#include "os/crypto.h"

#include <stdlib.h>

_Static_assert(OS_HASH_STATE <= sizeof((Hasher *)0)->opaque, "Hasher is too small");

static const struct {
    const char *name;
    size_t size;
    OsHashKind os_kind;
} hashes[] = {
    [HASH_NONE] = {"", 0},
    [HASH_SHA1] = {"sha1", 20, OS_SHA1},
    [HASH_SHA256] = {"sha256", 32, OS_SHA256},
    [HASH_SHA384] = {"sha384", 48, OS_SHA384},
    [HASH_SHA512] = {"sha512", 64, OS_SHA512},
};

const char *hash_name(HashKind kind)
{
    return hashes[kind].name;
}

bool checksum_parse_sha256(Str hex, Checksum *out, Diag *err)
{
    *out = (Checksum){hex.len ? HASH_SHA256 : HASH_NONE};
    char digits[65] = {0};
    if (hex.len == 64)
        memcpy(digits, hex.ptr, 64);
    if (hex.len && strspn(digits, "0123456789abcdefABCDEF") != 64)
        return diag_set(err, "bad-checksum", NO_LOC,
                        "'" STR_FMT "' is not a sha256, which is 64 hexadecimal digits",
                        STR_ARG(hex));
    for (size_t i = 0; i < hashes[out->kind].size; i++)
        out->bytes[i] = (uint8_t)strtoul((char[]){digits[2 * i], digits[2 * i + 1], 0}, NULL, 16);
    return true;
}

bool checksum_parse_integrity(Str text, Checksum *out, Diag *err)
{
    *out = (Checksum){0};
    if (!text.len)
        return true;
    Str name, encoded = {0};
    str_cut(text, '-', &name, &encoded);
    for (HashKind kind = HASH_SHA1; kind <= HASH_SHA512; kind++) {
        size_t size = hashes[kind].size;
        unsigned char decoded[sizeof out->bytes + 2];
        if (str_is(name, hashes[kind].name) && encoded.len == (size + 2) / 3 * 4 &&
            os_base64_decode(encoded.ptr, encoded.len, decoded)) {
            out->kind = kind;
            memcpy(out->bytes, decoded, size);
            return true;
        }
    }
    return diag_set(err, "bad-checksum", NO_LOC,
                    "'" STR_FMT "' is not an integrity, which is sha1-, sha256-, sha384- or "
                    "sha512- and then the hash in base64",
                    STR_ARG(text));
}

Str checksum_hex(Arena *arena, const Checksum *checksum)
{
    return hex_encode(arena, checksum->bytes, hashes[checksum->kind].size);
}

Str base64_encode(Arena *arena, Str bytes)
{
    char *text = arena_alloc(arena, (bytes.len + 2) / 3 * 4 + 1);
    os_base64_encode(bytes.ptr, bytes.len, text);
    return str_from(text);
}

Str checksum_integrity(Arena *arena, const Checksum *checksum)
{
    Str bytes = {(const char *)checksum->bytes, hashes[checksum->kind].size};
    return str_format(arena, "%s-%s", hash_name(checksum->kind), base64_encode(arena, bytes).ptr);
}

bool checksum_equal(const Checksum *a, const Checksum *b)
{
    return a->kind == b->kind && memcmp(a->bytes, b->bytes, hashes[a->kind].size) == 0;
}

void hasher_init(Hasher *hasher, HashKind kind)
{
    hasher->kind = kind;
    if (kind != HASH_NONE)
        os_hash_begin(hashes[kind].os_kind, hasher->opaque);
}

void hasher_add(Hasher *hasher, const void *bytes, size_t size)
{
    if (hasher->kind != HASH_NONE)
        os_hash_add(hashes[hasher->kind].os_kind, hasher->opaque, bytes, size);
}

Checksum hasher_end(Hasher *hasher)
{
    Checksum checksum = {hasher->kind};
    if (hasher->kind != HASH_NONE)
        os_hash_end(hashes[hasher->kind].os_kind, hasher->opaque, checksum.bytes);
    return checksum;
}

Checksum checksum_of(HashKind kind, Str bytes)
{
    Hasher hasher;
    hasher_init(&hasher, kind);
    hasher_add(&hasher, bytes.ptr, bytes.len);
    return hasher_end(&hasher);
}
