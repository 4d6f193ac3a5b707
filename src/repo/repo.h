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

/* For `fetch`. These work on all at once, report each failure and return whether there was none.
 * Names are written as "@apparent" or "@@canonical". */
bool repo_fetch_named(Task *root, StrList names);
bool repo_fetch_declared(Task *root, bool only_configure);

/* The name of the failure of a repository whose sources cannot be had. */
#define DIAG_REPO_MISSING "repository-missing"

/* If the Diag is such a failure, this keeps what it tells of who needs the repository and returns
 * true; the caller then does not show it. Any thread may call this. */
bool repo_hold_missing(Task *root, const Diag *diag);

/* Gives the one error that lists all such repositories so far. False if there is none. */
bool repo_missing_error(Task *root, Diag *out);

/* Makes `local` rules run again when they are next needed. For `shutdown`. */
MUST_USE bool repo_void_local(const Layout *layout, Diag *err);

#endif
