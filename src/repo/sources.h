/* Where repositories are declared. This is the one place that knows how the sources of
 * declarations join; fetching and rules see only canonical names and definitions. */
#ifndef THYME_REPO_SOURCES_H
#define THYME_REPO_SOURCES_H

#include "repo/definition.h"

void sources_install(Task *root, Loader *loader);
MUST_USE bool sources_start(Task *root, Diag *err);

/* Leaves `def` NULL if nothing declares the name. */
MUST_USE bool sources_find(Task *task, Sym name, const RepoDef **def, Diag *err);

/* The same for a look at its patches alone. It asks no registry. */
MUST_USE bool sources_find_patched(Task *task, Sym name, const RepoDef **def, Diag *err);

/* Whether WORKSPACE declares it, or the root module overrides its source: not a registry's. */
bool sources_is_chosen(Task *task, Sym name);

/* Describes why sources_find gave NULL, and returns false. */
bool sources_fail_undeclared(Task *task, Sym name, Diag *err);

/* The canonical names of all declared repositories, in the Task's arena. */
MUST_USE bool sources_list(Task *task, StrList *names, Diag *err);

/* The name under which builtins/ would hold this repository. */
Str sources_builtin_name(Sym name);

/* Changes whenever a label written in the repository may come to mean something else. */
Fingerprint sources_mapping_fingerprint(Task *task, Sym repo);

/* As RepoHooks describes them. */
MUST_USE bool sources_resolve(Task *task, Sym from, Str apparent, Sym *canonical, Diag *err);
const Package *sources_external_package(Task *task, Diag *err);
MUST_USE bool sources_workspace_name(Task *task, Str *name, Diag *err);
MUST_USE bool sources_registrations(Task *task, bool platforms, const Registration **out,
                                    size_t *count, Diag *err);
MUST_USE bool sources_module_of(Task *task, Sym repo, Str *name, Str *version, Diag *err);
MUST_USE bool sources_visible_names(Task *task, Sym from, RepoNameList *names, Diag *err);
Str sources_apparent_name(Task *task, Sym repo);

#endif
