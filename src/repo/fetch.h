/* Making a repository's folder ready, once per invocation and only when it is asked for. */
#ifndef THYME_REPO_FETCH_H
#define THYME_REPO_FETCH_H

#include "repo/definition.h"

/* As RepoHooks.fetch. */
MUST_USE bool repo_fetch(Task *task, Sym repo, Str path, Str *root, Diag *err);

/* Starts on a repository in the background. */
void repo_prefetch(Task *task, Sym repo);

/* Makes all of a repository ready: also what lies beneath a built-in one. */
MUST_USE bool repo_fetch_whole(Task *task, Sym repo, Diag *err);

/* Makes `dir` hold the result of the definition's rule, which runs only if the folder's marker does
 * not hold. A failure leaves no folder. At most one call for a folder in one invocation. */
MUST_USE bool repo_make(Task *task, const RepoDef *def, Str dir, Diag *err);

/* Makes `dir` a link to the user's folder, which `flag` gave. */
MUST_USE bool repo_link(Task *task, Str dir, Str folder, FlagId flag, Diag *err);

#endif
