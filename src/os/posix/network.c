#include "os/network.h"

#include <stdio.h>
#include <string.h>

const char *const os_certificate_store = NULL;

const char *os_socket_error_text(int code, char space[OS_SOCKET_TEXT_MAX])
{
    snprintf(space, OS_SOCKET_TEXT_MAX, "%s", strerror(code));
    return space;
}
