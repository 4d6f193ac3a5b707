#include "os/link.h"

#include <string.h>
#include <sys/stat.h>

OsError os_link_file(const char *target, OsDir base, const char *link)
{
    return os_link_symbolic(target, base, link);
}

OsError os_link_dir(const char *target, OsDir base, const char *link)
{
    return os_link_symbolic(target, base, link);
}

bool os_link_is_current(const char *target, OsDir base, const char *link)
{
    char text[OS_PATH_MAX];
    return os_read_link(base, link, text) == OS_OK && strcmp(text, target) == 0;
}

bool os_link_is_private(OsDir base, const char *link)
{
    (void)base, (void)link;
    return false;
}

bool os_link_is_hard(const char *path)
{
    struct stat st;
    return lstat(path, &st) == 0 && st.st_nlink > 1;
}
