/* Built-in repositories. Each folder of builtins/ lies over the declared repository of its name,
 * which is fetched only for a path that the built-in one lacks.
 *
 * In Layout.external, loading reads two folders that never mix, so that what it sees does not
 * depend on what else has been fetched. Actions read the third.
 *
 *     @NAME.builtin   the embedded files
 *     @NAME.pinned    the declared repository, or a link to its override
 *     NAME            links to the first, and to whatever it does not hide of the second */
#ifndef THYME_REPO_OVERLAY_H
#define THYME_REPO_OVERLAY_H

#include "graph/graph.h"

bool overlay_exists(Sym repo);
bool overlay_hides(Sym repo, Str file);

/* Whether it hides nothing of a repository whose source the workspace itself chooses. */
bool overlay_gives_way(Sym repo);

/* Whether the path is a built-in file, or a folder in a built-in package. */
bool overlay_covers(Sym repo, Str path);

/* For a repository with nothing beneath: fails unless the path is a built-in file or folder. */
MUST_USE bool overlay_check_path(Sym repo, Str path, Diag *err);

/* Writes the built-in files if need be, and gives their folder. */
MUST_USE bool overlay_fetch(Task *task, Sym repo, Str *root, Diag *err);

/* Gives a built-in file's place on disk and its text. */
MUST_USE bool overlay_read(Task *task, Sym repo, Str name, Str *path, Str *text, Diag *err);

Str overlay_pinned_dir(Task *task, Sym repo);

/* Shows actions the pinned folder, which must be ready. Call it once. */
MUST_USE bool overlay_show_pinned(Task *task, Sym repo, Diag *err);

#endif
