#include "os/host_name.h"

#include <unistd.h>

void os_host_name(char out[OS_HOST_NAME_MAX])
{
    if (gethostname(out, OS_HOST_NAME_MAX) != 0)
        out[0] = '\0';
}
