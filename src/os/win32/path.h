/* Paths as the wide calls take them, and the private links (os/link.h) that may lie on them.
 *
 * A private link is a file of exactly PRIVATE_LINK_SIZE bytes: PRIVATE_LINK_MAGIC, the target in
 * UTF-8, and NULs. The size lets a listing tell it from other files without opening those. A path
 * through one costs nothing until the system has failed to find it:
 *
 *     while (!SomeCallW(path.text))
 *         if (!win_detour(&path, &error))
 *             return error; */
#ifndef THYME_OS_WIN32_PATH_H
#define THYME_OS_WIN32_PATH_H

#include "os/win32/win.h"

#define PRIVATE_LINK_MAGIC "Thyme's link to "
enum { PRIVATE_LINK_SIZE = sizeof PRIVATE_LINK_MAGIC - 1 + OS_PATH_MAX + 1 };

/* "\\?\C:\a\b" or "\\?\UNC\server\share\a": absolute, normal, and free of the limit of 260. */
typedef struct {
    wchar_t text[OS_PATH_MAX + 16];
    size_t length;
    size_t root;   /* the length up to the backslash after the drive or share */
    unsigned hops; /* private links that have been resolved in it */
} WinPath;

/* Takes either slash. ".." is resolved as text, as Windows always does. */
OsError win_path(OsDir base, const char *path, WinPath *out);

/* Likewise for the target of the link at `link`. */
OsError win_path_beside(const WinPath *link, const char *target, WinPath *out);

OsError win_path_append(WinPath *path, const wchar_t *name);

/* Drops "\\?\" or "\??\", turns the slashes, and makes a drive letter upper case. */
OsError win_path_to_utf8(const wchar_t *text, char out[OS_PATH_MAX]);

/* The same path without "\\?\", as other programs expect it. */
void win_path_plain(const WinPath *path, wchar_t out[OS_PATH_MAX + 16]);

/* Call at once after a failure. Returns true if a private link was in the way, and is now resolved
 * in `path`. Otherwise it sets `error`. */
bool win_detour(WinPath *path, OsError *error);

/* Reads the path's own attributes, after resolving the private links above it. */
OsError win_attributes(WinPath *path, WIN32_FILE_ATTRIBUTE_DATA *out);

/* Whether the file, which has that size, is a private link. */
bool win_read_private_link(const wchar_t *path, uint64_t size, char target[OS_PATH_MAX]);

/* Resolves every private link, the last part too. */
OsError win_resolve(WinPath *path, WIN32_FILE_ATTRIBUTE_DATA *out);

static inline uint64_t win_size(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

#endif
