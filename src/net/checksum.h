/* Checksums of downloads, in hexadecimal or as subresource integrity ("sha256-BASE64"). */
#ifndef THYME_NET_CHECKSUM_H
#define THYME_NET_CHECKSUM_H

#include "base/diag.h"
#include "base/digest.h"

typedef enum { HASH_NONE, HASH_SHA1, HASH_SHA256, HASH_SHA384, HASH_SHA512 } HashKind;

/* The zero Checksum is none. */
typedef struct {
    HashKind kind;
    uint8_t bytes[64];
} Checksum;

/* An empty text gives no checksum. The errors have no place. */
MUST_USE bool checksum_parse_sha256(Str hex, Checksum *out, Diag *err);
MUST_USE bool checksum_parse_integrity(Str text, Checksum *out, Diag *err);

const char *hash_name(HashKind kind); /* "sha256" */
Str checksum_hex(Arena *arena, const Checksum *checksum);
Str checksum_integrity(Arena *arena, const Checksum *checksum);
bool checksum_equal(const Checksum *a, const Checksum *b);

typedef struct {
    HashKind kind;
    _Alignas(8) unsigned char opaque[216];
} Hasher;

void hasher_init(Hasher *hasher, HashKind kind);
void hasher_add(Hasher *hasher, const void *bytes, size_t size);
Checksum hasher_end(Hasher *hasher);
Checksum checksum_of(HashKind kind, Str bytes);

Str base64_encode(Arena *arena, Str bytes);

#endif
