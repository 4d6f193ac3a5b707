/* Links, as far as the system allows them to an ordinary account. A relative `target` starts from
 * the link's folder. Any thread may call anything here.
 *
 * On POSIX all are symbolic links. On Windows:
 *
 *     a file    is copied. A hard link would change the original's stat data, and share its
 *               read-only flag and its locks.
 *     a folder  gets a junction. Where there can be none (FAT, network drives, Wine) it gets a
 *               private link: a small file that this layer treats as a link in every call, but
 *               that no other program follows. */
#ifndef THYME_OS_LINK_H
#define THYME_OS_LINK_H

#include "os/file.h"

/* Makes something that any program can read in place of `target`, which may also be a folder.
 * Gives OS_NO_LINKS if there is no way. */
OsError os_link_file(const char *target, OsDir base, const char *link);

/* The link may be private. */
OsError os_link_dir(const char *target, OsDir base, const char *link);

/* Makes a symbolic link with that text, or gives OS_NO_LINKS. */
OsError os_link_symbolic(const char *target, OsDir base, const char *link);

/* Whether `link` is what one of these would make now. For a copy, false means only "perhaps not".
 */
bool os_link_is_current(const char *target, OsDir base, const char *link);

bool os_link_is_private(OsDir base, const char *link);

/* Whether the file has another name too, by a hard link. */
bool os_link_is_hard(const char *path);

#endif
