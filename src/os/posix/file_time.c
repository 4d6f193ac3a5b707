#include "os/file_time.h"

#include "os/posix/errno_map.h"

#include <sys/stat.h>

OsError os_set_modified(OsFile file, int64_t seconds_since_1970)
{
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = seconds_since_1970}};
    return os_check(futimens((int)file.handle, times));
}
