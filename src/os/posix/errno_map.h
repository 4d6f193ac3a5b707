/* From errno to OsError, for the POSIX side of this folder. */
#ifndef THYME_OS_POSIX_ERRNO_MAP_H
#define THYME_OS_POSIX_ERRNO_MAP_H

#include "os/error.h"

OsError os_error_from_errno(int number);

/* OS_OK unless a call's result is negative; then the fault in errno. */
OsError os_check(long result);

#endif
