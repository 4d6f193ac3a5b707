/* External repositories: WORKSPACE, modules, repository rules and the built-in ones. */
#ifndef THYME_REPO_REPO_H
#define THYME_REPO_REPO_H

#include "load/load.h"

/* Gives the loader its RepoHooks, and the Starlark names that belong to this folder. Reads
 * nothing yet. */
void repo_install(Task *root, Loader *loader);

#endif
