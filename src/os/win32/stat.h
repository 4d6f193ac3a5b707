/* Stat data, for the files of the Win32 side that have a WinPath already. */
#ifndef THYME_OS_WIN32_STAT_H
#define THYME_OS_WIN32_STAT_H

#include "os/win32/path.h"

/* Leaves `path` with the private links resolved that it has passed. */
OsError win_stat(WinPath *path, bool follow, OsStat *out);

#endif
