#include "os/posix/errno_map.h"

#include <errno.h>

OsError os_error_from_errno(int number)
{
    static const struct {
        int number;
        OsError error;
    } table[] = {
        {0, OS_OK},
        {ENOENT, OS_NOT_FOUND},
        {EEXIST, OS_EXISTS},
        {ENOTDIR, OS_NOT_DIR},
        {EISDIR, OS_IS_DIR},
        {ENOTEMPTY, OS_NOT_EMPTY},
        {EACCES, OS_DENIED},
        {EPERM, OS_DENIED},
        {EROFS, OS_DENIED},
        {ELOOP, OS_LINK_LOOP},
        {ENOSPC, OS_NO_SPACE},
        {EDQUOT, OS_NO_SPACE},
        {EFBIG, OS_NO_SPACE},
        {ENOMEM, OS_NO_MEMORY},
        {ENAMETOOLONG, OS_TOO_LONG},
        {E2BIG, OS_TOO_LONG},
        {EMFILE, OS_TOO_MANY_FILES},
        {ENFILE, OS_TOO_MANY_FILES},
        {ENOEXEC, OS_BAD_PROGRAM},
        {EXDEV, OS_CROSS_DEVICE},
        {EBUSY, OS_BUSY},
        {ETXTBSY, OS_BUSY},
        {EAGAIN, OS_BUSY},
        {ETIMEDOUT, OS_TIMEOUT},
        {EINTR, OS_INTERRUPTED},
        {EINVAL, OS_INVALID},
    };
    for (unsigned i = 0; i < sizeof table / sizeof *table; i++) {
        if (table[i].number == number)
            return table[i].error;
    }
    return OS_IO;
}

OsError os_check(long result)
{
    return result < 0 ? os_error_from_errno(errno) : OS_OK;
}
