/* Hashes and base64, from the system's library for cryptography. Any thread may call these. */
#ifndef THYME_OS_CRYPTO_H
#define THYME_OS_CRYPTO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { OS_SHA1, OS_SHA256, OS_SHA384, OS_SHA512, OS_HASH_COUNT } OsHashKind;

/* The bytes, aligned to 8, that a hash's `state` needs: up to SHA-256, and for any kind. */
enum { OS_SHA256_STATE = 112, OS_HASH_STATE = 216 };

/* A state must not be copied, and one that is never ended may leak a little memory. */
void os_hash_begin(OsHashKind kind, void *state);
void os_hash_add(OsHashKind kind, void *state, const void *bytes, size_t size);
void os_hash_end(OsHashKind kind, void *state, uint8_t *hash);

/* `text` has room for 4 bytes for every 3 or part of 3, and a NUL. */
void os_base64_encode(const void *bytes, size_t size, char *text);

/* `bytes` has room for 3 bytes for every 4 of the text, which is padded. */
bool os_base64_decode(const char *text, size_t length, uint8_t *bytes);

#endif
