#include "os/error.h"

const char *os_error_text(OsError error)
{
    static const char *const texts[] = {
        [OS_OK] = "no error",
        [OS_NOT_FOUND] = "no such file or directory",
        [OS_EXISTS] = "it exists already",
        [OS_NOT_DIR] = "not a directory",
        [OS_IS_DIR] = "it is a directory",
        [OS_NOT_EMPTY] = "the directory is not empty",
        [OS_DENIED] = "permission denied",
        [OS_LINK_LOOP] = "too many levels of symbolic links",
        [OS_NO_SPACE] = "no space left on the disk",
        [OS_NO_MEMORY] = "out of memory",
        [OS_TOO_LONG] = "the name or argument list is too long",
        [OS_TOO_MANY_FILES] = "too many open files",
        [OS_BAD_PROGRAM] = "not a program that this machine can run",
        [OS_CROSS_DEVICE] = "it lies on another file system",
        [OS_BUSY] = "it is in use",
        [OS_TIMEOUT] = "timed out",
        [OS_INTERRUPTED] = "interrupted",
        [OS_INVALID] = "invalid argument",
        [OS_IO] = "input/output error",
        [OS_BAD_NAME] = "this system allows no such name for a file",
        [OS_NO_LINKS] = "symbolic links cannot be made here",
    };
    return texts[error];
}
