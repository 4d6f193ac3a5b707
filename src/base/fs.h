/* Whole-file and whole-folder operations that describe their own faults (exit 36).
 * Loading and analysis must not use these: they read through their Task. */
#ifndef THYME_BASE_FS_H
#define THYME_BASE_FS_H

#include "base/diag.h"
#include "base/digest.h"
#include "os/file.h"

/* Fills `err` with "cannot VERB 'path': reason", and returns false. */
bool fs_fail(Diag *err, const char *verb, Str path, OsError error);

/* Follows links. */
OsError fs_stat(Str path, OsStat *out);
OsKind fs_kind(Str path);
Str fs_real_path(Arena *arena, Str path); /* `path` itself if it leads nowhere */

MUST_USE bool fs_read(Arena *arena, Str path, Str *text, Diag *err); /* the text ends in NUL */
MUST_USE bool fs_digest(Str path, Digest *out, Diag *err);

/* Writes under another name and renames, so a reader or a kill sees the old file or the new.
 * Makes missing parent folders. */
MUST_USE bool fs_write(Str path, Str text, uint32_t mode, Diag *err);

/* For a file that can be made again, as a kill may also leave none. It is quicker than fs_write:
 * ext4 starts at once to write a file to the disk if it is renamed over another. */
MUST_USE bool fs_write_derived(Str path, const Str *parts, size_t count, Diag *err);

MUST_USE bool fs_make_dirs(Str path, Diag *err);

/* Removes a file, link or tree, also a read-only one. Follows no link. Absence is no fault. */
MUST_USE bool fs_remove(Str path, Diag *err);

/* Makes `link` lead to `target`, replacing a file or link that is there. Makes missing parent
 * folders, and writes nothing if the link is already right. A file may be copied: see os/link.h. */
MUST_USE bool fs_link(Str target, Str link, bool to_dir, Diag *err);
MUST_USE bool fs_link_symbolic(Str target, Str link, Diag *err); /* never a copy or a junction */

typedef struct {
    Str name;
    OsKind kind; /* OS_KIND_LINK for a link, wherever it leads */
} DirEntry;

typedef VEC(DirEntry) Listing;

MUST_USE bool fs_list(Arena *arena, Str path, Listing *out, Diag *err); /* sorted by name */

/* Looks for an executable file in a list of folders such as PATH. Empty if there is none. */
Str fs_which(Arena *arena, Str name, Str search_path);

#endif
