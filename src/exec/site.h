/* Where a plan's files lie on this machine. Any thread may read a Site. */
#ifndef THYME_EXEC_SITE_H
#define THYME_EXEC_SITE_H

#include "base/layout.h"
#include "base/map.h"
#include "exec/exec.h"
#include "os/file.h"
#include "plan/plan.h"

typedef struct {
    const Layout *layout;
    const Plan *plan;
    Str workspace_name;
    Str root;        /* the execution root; ends in NUL */
    OsDir root_dir;  /* open after site_open */
    bool is_private; /* after site_open: other programs cannot follow the root's links */
    bool legacy_external_runfiles;
    RunfilesTrees runfiles_trees;
} Site;

Site site_of(Arena *arena, const ExecRequest *request);

/* Lays out the execution root as Bazel does, and removes all else from it: a link to each entry at
 * the top of the workspace, external/ with a link to each repository, and bazel-out.
 * `relinked` says whether anything had to be made. */
MUST_USE bool site_open(Site *site, bool *relinked, Diag *err);
void site_close(Site *site);

Str site_path(Arena *arena, const Site *site, Str path); /* absolute; ends in NUL */

/* The way back, also from where a source lies. A file of the machine keeps its absolute path. */
Str site_path_from_root(Arena *arena, const Site *site, Str absolute);

/* Absolute too, but a source is named where it lies, and not through the links of the root. */
Str site_real_path(Arena *arena, const Site *site, FileId file);

/* The text of a link that stands for the file elsewhere. A FILE_SYMLINK keeps its own. */
Str site_link_target(Arena *arena, const Site *site, FileId file);

/* Where a target is declared. */
Loc target_loc(const Plan *plan, const PlanTarget *target);

/* Makes a folder for outputs, replacing any file or link that an earlier build left in its place
 * or above it. `ready` remembers the folders that are done, and borrows from `dir`. */
MUST_USE bool site_make_folder(const Site *site, Arena *arena, StrMap *ready, Str dir, Diag *err);

#endif
