/* The layout of a runfiles tree, which is Bazel's. Any thread may call these. */
#ifndef THYME_EXEC_RUNFILES_H
#define THYME_EXEC_RUNFILES_H

#include "exec/forest.h"
#include "exec/site.h"

/* Adds what the FILE_RUNFILES `tree` holds, below `top`, which may be empty. */
void runfiles_lay_out(const Site *site, FileId tree, Str top, Forest *forest);

/* Whether the program finds its files in the tree, rather than by the manifest alone. */
bool runfiles_have_tree(const Site *site, FileId tree);

/* Adds what is there even if it does not: MANIFEST, and the folder that programs start in. */
void runfiles_lay_out_bare(const Site *site, FileId tree, Str top, Forest *forest);

/* The text of NAME.runfiles_manifest for a forest that holds one tree at its root. */
Str runfiles_manifest(const Site *site, const Forest *forest);
Str runfiles_manifest_path(Arena *arena, const Site *site, FileId tree); /* absolute */

/* Where a file lies below the top of a tree: "WORKSPACE/pkg/name" or "REPO/pkg/name". */
Str runfiles_path(Arena *arena, const Site *site, FileId file);

#endif
