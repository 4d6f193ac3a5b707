/* External repositories: WORKSPACE, modules, repository rules and the built-in ones. */
#ifndef THYME_REPO_REPO_H
#define THYME_REPO_REPO_H

#include "load/load.h"

/* Gives the loader its RepoHooks, and the Starlark names that belong to this folder. Reads
 * nothing yet. */
void repo_install(Task *root, Loader *loader);

/* Reads the declarations of repositories, and fetches only those that they load from. Call it once
 * all rules and globals are installed, and before anything else is loaded. The `workspace_name`
 * hook alone works without it. */
MUST_USE bool repo_start(Task *root, Diag *err);

/* Makes `local` rules run again when they are next needed. For `shutdown`. */
MUST_USE bool repo_void_local(const Layout *layout, Diag *err);

#endif
