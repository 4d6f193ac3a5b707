#include "os/crypto.h"

/* These calls are deprecated, but their successors bring in all of OpenSSL's providers and would
 * take longer to start than Thyme takes to run. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/evp.h>
#include <openssl/sha.h>

_Static_assert(sizeof(SHA_CTX) <= OS_SHA256_STATE && sizeof(SHA256_CTX) <= OS_SHA256_STATE &&
                   sizeof(SHA512_CTX) <= OS_HASH_STATE,
               "a hash's state is too small");

void os_hash_begin(OsHashKind kind, void *state)
{
    if (kind == OS_SHA1)
        SHA1_Init(state);
    else if (kind == OS_SHA256)
        SHA256_Init(state);
    else if (kind == OS_SHA384)
        SHA384_Init(state);
    else
        SHA512_Init(state);
}

/* SHA-384 is SHA-512 with another start and a shorter end, which its state records. */
void os_hash_add(OsHashKind kind, void *state, const void *bytes, size_t size)
{
    if (kind == OS_SHA1)
        SHA1_Update(state, bytes, size);
    else if (kind == OS_SHA256)
        SHA256_Update(state, bytes, size);
    else
        SHA512_Update(state, bytes, size);
}

void os_hash_end(OsHashKind kind, void *state, uint8_t *hash)
{
    if (kind == OS_SHA1)
        SHA1_Final(hash, state);
    else if (kind == OS_SHA256)
        SHA256_Final(hash, state);
    else
        SHA512_Final(hash, state);
}

void os_base64_encode(const void *bytes, size_t size, char *text)
{
    EVP_EncodeBlock((unsigned char *)text, bytes, (int)size);
}

bool os_base64_decode(const char *text, size_t length, uint8_t *bytes)
{
    return EVP_DecodeBlock(bytes, (const unsigned char *)text, (int)length) == (int)length / 4 * 3;
}
