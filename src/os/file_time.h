/* Setting a file's time. */
#ifndef THYME_OS_FILE_TIME_H
#define THYME_OS_FILE_TIME_H

#include "os/file.h"

OsError os_set_modified(OsFile file, int64_t seconds_since_1970);

#endif
