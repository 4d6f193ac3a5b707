#include "base/digest.h"

#include "os/crypto.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(OS_SHA256_STATE <= sizeof((Digester *)0)->opaque, "Digester is too small");

void digester_init(Digester *digester)
{
    os_hash_begin(OS_SHA256, digester->opaque);
    digester->size = 0;
}

void digester_add(Digester *digester, const void *bytes, size_t size)
{
    os_hash_add(OS_SHA256, digester->opaque, bytes, size);
    digester->size += size;
}

Digest digester_end(Digester *digester)
{
    Digest digest = {.size = digester->size};
    os_hash_end(OS_SHA256, digester->opaque, digest.bytes);
    return digest;
}

Digest digest_of(Str bytes)
{
    Digester digester;
    digester_init(&digester);
    digester_add(&digester, bytes.ptr, bytes.len);
    return digester_end(&digester);
}

bool digest_equal(const Digest *a, const Digest *b)
{
    return a->size == b->size && memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

Fingerprint fingerprint_of(Str bytes)
{
    XXH128_hash_t hash = XXH3_128bits(bytes.ptr, bytes.len);
    return (Fingerprint){hash.low64, hash.high64};
}

Fingerprint fingerprint_add(Fingerprint so_far, const void *bytes, size_t size)
{
    Fingerprint pair[2] = {so_far, fingerprint_of((Str){bytes, size})};
    return fingerprint_of((Str){(const char *)pair, sizeof pair});
}

Str hex_encode(Arena *arena, const void *bytes, size_t size)
{
    char *text = arena_alloc(arena, size * 2 + 1);
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = ((const uint8_t *)bytes)[i];
        text[2 * i] = "0123456789abcdef"[byte >> 4];
        text[2 * i + 1] = "0123456789abcdef"[byte & 15];
    }
    return (Str){text, size * 2};
}
