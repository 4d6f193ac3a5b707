/* What the files of the Win32 side share. It needs Windows 10, version 1903. */
#ifndef THYME_OS_WIN32_WIN_H
#define THYME_OS_WIN32_WIN_H

#include "os/file.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/* From 1601 to 1970, in the 100 ns that Windows counts. */
#define EPOCH_TICKS INT64_C(116444736000000000)

static inline HANDLE win_handle(OsFile file)
{
    return (HANDLE)file.handle; /* NOLINT(performance-no-int-to-ptr) */
}

static inline int64_t win_ticks(FILETIME time)
{
    return (int64_t)((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime);
}

/* Wraps for dates after 2262, which then still compare as different. */
static inline int64_t win_ticks_to_ns(int64_t ticks)
{
    return (int64_t)(((uint64_t)ticks - (uint64_t)EPOCH_TICKS) * 100);
}

OsError win_error(DWORD code);

/* OS_OK if `succeeded`, or else what GetLastError says. */
OsError win_check(BOOL succeeded);

/* Virus scanners and indexers open new files for a moment. After a call has failed for such a
 * reason, this sleeps and returns true, until two seconds have gone by. `waited_ms` starts at 0.
 * It keeps the last error. */
bool win_wait_for_holder(DWORD *waited_ms);

/* Between UTF-8 and UTF-16. Free the result; it is NULL if memory has run out. */
wchar_t *win_widen(const char *text);
char *win_narrow(const wchar_t *text);

bool win_ends_with(const wchar_t *text, const wchar_t *suffix); /* in any case */

/* A function of a system DLL that would slow every start if the program were linked with it. */
typedef void (*WinFunction)(void);
WinFunction win_function(const wchar_t *library, const char *name);

#endif
