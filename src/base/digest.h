/* The two hashes. A Digest names content and may leave the machine; a Fingerprint is faster, and
 * only compares Thyme's own state. */
#ifndef THYME_BASE_DIGEST_H
#define THYME_BASE_DIGEST_H

#include "base/buf.h"

typedef struct {
    uint8_t bytes[32]; /* SHA-256 */
    uint64_t size;
} Digest;

typedef struct {
    _Alignas(8) unsigned char opaque[112];
    uint64_t size;
} Digester;

void digester_init(Digester *digester);
void digester_add(Digester *digester, const void *bytes, size_t size);
Digest digester_end(Digester *digester);
Digest digest_of(Str bytes);
bool digest_equal(const Digest *a, const Digest *b);

/* XXH3-128. */
typedef struct {
    uint64_t lo, hi;
} Fingerprint;

Fingerprint fingerprint_of(Str bytes);

/* The fingerprint of `so_far` followed by one more field. Where fields end is part of it. */
Fingerprint fingerprint_add(Fingerprint so_far, const void *bytes, size_t size);

static inline Fingerprint fingerprint_add_str(Fingerprint so_far, Str s)
{
    return fingerprint_add(so_far, s.ptr, s.len);
}

static inline bool fingerprint_equal(Fingerprint a, Fingerprint b)
{
    return a.lo == b.lo && a.hi == b.hi;
}

Str hex_encode(Arena *arena, const void *bytes, size_t size); /* lower case */

#endif
