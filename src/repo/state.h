/* What this folder keeps for one invocation: the graph's CONTEXT_REPO. */
#ifndef THYME_REPO_STATE_H
#define THYME_REPO_STATE_H

#include "load/load.h"

typedef struct {
    struct Workspace *workspace;
    struct MissingRepos *missing;

    /* Set by sources_start, where modules are on. */
    const struct ModGraph *modules;
    const Registration *registrations[2]; /* toolchains, execution platforms */
    size_t registration_counts[2];
} RepoState;

static inline RepoState *repo_state(const Task *task)
{
    return task_context(task, CONTEXT_REPO);
}

#endif
