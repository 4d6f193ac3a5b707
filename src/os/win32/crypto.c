/* A hash's state is a handle of CNG. Only a lack of memory makes these calls fail. */
#include "os/crypto.h"

#include "os/thread.h"
#include "os/win32/win.h"

#include <bcrypt.h>
#include <wincrypt.h>

static const struct {
    const wchar_t *name;
    ULONG size;
} hashes[OS_HASH_COUNT] = {
    [OS_SHA1] = {BCRYPT_SHA1_ALGORITHM, 20},
    [OS_SHA256] = {BCRYPT_SHA256_ALGORITHM, 32},
    [OS_SHA384] = {BCRYPT_SHA384_ALGORITHM, 48},
    [OS_SHA512] = {BCRYPT_SHA512_ALGORITHM, 64},
};

static BCRYPT_ALG_HANDLE providers[OS_HASH_COUNT];

static void require(NTSTATUS status)
{
    if (!BCRYPT_SUCCESS(status))
        abort();
}

static void open_providers(void)
{
    for (OsHashKind kind = 0; kind < OS_HASH_COUNT; kind++)
        require(BCryptOpenAlgorithmProvider(&providers[kind], hashes[kind].name, NULL, 0));
}

void os_hash_begin(OsHashKind kind, void *state)
{
    static OsOnce once;
    os_once(&once, open_providers);
    require(BCryptCreateHash(providers[kind], state, NULL, 0, NULL, 0, 0));
}

void os_hash_add(OsHashKind kind, void *state, const void *bytes, size_t size)
{
    (void)kind;
    for (size_t done = 0, count; done < size; done += count) {
        count = min(size - done, (size_t)1 << 30);
        require(
            BCryptHashData(*(BCRYPT_HASH_HANDLE *)state, (UCHAR *)bytes + done, (ULONG)count, 0));
    }
}

void os_hash_end(OsHashKind kind, void *state, uint8_t *hash)
{
    require(BCryptFinishHash(*(BCRYPT_HASH_HANDLE *)state, hash, hashes[kind].size, 0));
    BCryptDestroyHash(*(BCRYPT_HASH_HANDLE *)state);
}

#define CRYPT32(name) ((__typeof__(&(name)))win_function(L"crypt32.dll", #name))

void os_base64_encode(const void *bytes, size_t size, char *text)
{
    DWORD room = (DWORD)((size + 2) / 3 * 4 + 1);
    *text = '\0';
    if (size > 0 && !CRYPT32(CryptBinaryToStringA)(
                        bytes, (DWORD)size, CRYPT_STRING_BASE64 | CRYPT_STRING_NOCRLF, text, &room))
        abort();
}

bool os_base64_decode(const char *text, size_t length, uint8_t *bytes)
{
    DWORD room = (DWORD)(length / 4 * 3), size = room;
    /* It passes over white space, which leaves fewer bytes than padding can account for. */
    return length == 0 || (CRYPT32(CryptStringToBinaryA)(text, (DWORD)length, CRYPT_STRING_BASE64,
                                                         bytes, &size, NULL, NULL) &&
                           size + 2 >= room);
}
