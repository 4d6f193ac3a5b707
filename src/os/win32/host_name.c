#include "os/host_name.h"

#include "os/machine.h"

#include <stdio.h>

void os_host_name(char out[OS_HOST_NAME_MAX])
{
    const char *name = os_getenv("COMPUTERNAME");
    snprintf(out, OS_HOST_NAME_MAX, "%s", name ? name : "");
}
