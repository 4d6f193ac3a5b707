#include "os/network.h"

#include <stdio.h>
#include <windows.h>

const char *const os_certificate_store = "org.openssl.winstore://";

/* Windows words its messages in the user's language, and ends each like a sentence. */
const char *os_socket_error_text(int code, char space[OS_SOCKET_TEXT_MAX])
{
    wchar_t wide[OS_SOCKET_TEXT_MAX];
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                  (DWORD)code, 0, wide, ARRAYSIZE(wide), NULL);
    while (length > 0 && wcschr(L". \r\n", wide[length - 1]))
        wide[--length] = 0;
    if (!length ||
        !WideCharToMultiByte(CP_UTF8, 0, wide, -1, space, OS_SOCKET_TEXT_MAX, NULL, NULL))
        snprintf(space, OS_SOCKET_TEXT_MAX, "Windows error %d", code);
    return space;
}
