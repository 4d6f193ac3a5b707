/* The repositories that MODULE.bazel declares, for repo/sources.h. */
#ifndef THYME_REPO_MODULE_MODULES_H
#define THYME_REPO_MODULE_MODULES_H

#include "repo/definition.h"

/* Selects versions. It fetches only the modules whose source the root overrides. */
MUST_USE bool modules_start(Task *root, Diag *err);

/* Leaves `def` NULL if modules do not declare the name. It runs the name's extension. */
MUST_USE bool modules_find(Task *task, Sym name, const RepoDef **def, Diag *err);

/* A definition with the patches that the root module has for that repository, or NULL. It is not
 * always one to fetch by, and asks no registry. */
MUST_USE bool modules_find_patched(Task *task, Sym name, const RepoDef **def, Diag *err);

/* Appends all canonical names, in the Task's arena. It runs every extension. */
MUST_USE bool modules_list(Task *task, StrList *names, Diag *err);

/* As RepoHooks.module_of. */
MUST_USE bool modules_module_of(Task *task, Sym repo, Str *name, Str *version, Diag *err);

typedef VEC(Registration) RegistrationList;

/* Appends those of the root module, or those of all others, in arena_forever(). */
void modules_registrations(Task *task, bool platforms, bool of_root, RegistrationList *out);

#endif
