/* The WORKSPACE file, between Thyme's own prefix and suffix.
 *
 * It is evaluated in chunks, each starting at a `load` that follows another statement. The loads
 * of a chunk see the repositories of the chunks before, and fetch those that they name. Of two
 * declarations of one name, the later wins within a chunk and the earlier across chunks.
 *
 * One thread evaluates it before anything else is loaded. Whatever runs beside it meanwhile is
 * work for its loads, and ends before the chunk runs, so reading needs no lock. */
#ifndef THYME_REPO_WORKSPACE_H
#define THYME_REPO_WORKSPACE_H

#include "repo/definition.h"

typedef struct Workspace Workspace;

/* Also adds `bind`, `register_toolchains`, `local_repository` and their kin to `native`. */
Workspace *workspace_new(Loader *loader);

/* WORKSPACE.bazel or WORKSPACE in the main repository. Empty if there is neither. */
Str workspace_find_file(Task *task);

/* Evaluates all that has not been. `file` may be empty. */
MUST_USE bool workspace_evaluate(Task *root, Str file, Diag *err);

/* Evaluates the first chunk if it has no loads, which is enough for workspace_name. */
MUST_USE bool workspace_evaluate_head(Task *root, Str file, Diag *err);

/* The rest tells what has been declared so far. */

bool workspace_is_complete(const Workspace *workspace);
Str workspace_name(const Workspace *workspace);                      /* of workspace(), or empty */
const RepoDef *workspace_find(const Workspace *workspace, Sym name); /* or NULL */
StrList workspace_repo_names(const Workspace *workspace);

/* Applies `from`'s repo_mapping, and takes the workspace's own name for the main repository. */
Sym workspace_resolve(const Workspace *workspace, Sym from, Str apparent);

const Registration *workspace_registrations(const Workspace *workspace, bool platforms,
                                            size_t *count);
const ExternalBinding *workspace_bindings(const Workspace *workspace, size_t *count);

#endif
