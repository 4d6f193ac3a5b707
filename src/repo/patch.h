/* Applying unified diffs without a `patch` program.
 *
 * A hunk may lie at another line than it says. If it fits nowhere, up to two lines of context at
 * each end are ignored, with a warning. Lines match whatever their ends are, and added lines end as
 * the file's first does. */
#ifndef THYME_REPO_PATCH_H
#define THYME_REPO_PATCH_H

#include "repo/diff.h"

/* Changes only files that really lie in `dir`. A failure may leave some of them changed. */
MUST_USE bool patch_apply(const Diff *diff, unsigned strip, Str dir, Diag *err);

#endif
