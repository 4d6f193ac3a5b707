/* Reading unified diffs, with git's headers for renames, copies and modes. Text between the diffs
 * of files, such as a commit message, is passed over. */
#ifndef THYME_REPO_DIFF_H
#define THYME_REPO_DIFF_H

#include "base/diag.h"

typedef struct {
    char mark; /* ' ', '-' or '+' */
    bool lacks_newline;
    Str text; /* without its line end */
} HunkLine;

typedef struct {
    Loc loc;
    size_t start; /* how many lines of the old file come before it */
    VEC(HunkLine) lines;
} Hunk;

typedef struct {
    Loc loc;
    Str old_name, new_name; /* as written, unquoted; empty for /dev/null */
    bool is_rename, is_copy;
    uint32_t mode; /* the new one, or 0 */
    VEC(Hunk) hunks;
} FileDiff;

typedef VEC(FileDiff) Diff;

/* The result points into the text. */
MUST_USE bool diff_parse(Arena *arena, Sym file, Str text, Diff *out, Diag *err);

/* The name without its first `count` folders. Empty if it has too few. */
Str diff_strip(Str name, unsigned count);

#endif
