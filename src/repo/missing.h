/* Repositories whose sources cannot be had. Each fails by itself, and is also listed here, so that
 * the user gets one error with all of them and can bring them across a firewall in one go. */
#ifndef THYME_REPO_MISSING_H
#define THYME_REPO_MISSING_H

#include "repo/definition.h"

typedef struct MissingRepos MissingRepos;

MissingRepos *missing_new(void);

/* Lists the repository, fills `err` as DIAG_REPO_MISSING and returns false. `cause` says what
 * could not be had and has a note for each source. The error has no place, since a declaration's
 * line may hold a password. */
bool missing_add(Task *task, const RepoDef *def, const Diag *cause, Diag *err);

#endif
