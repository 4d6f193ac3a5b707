/* What this folder keeps for one invocation: the graph's CONTEXT_REPO. */
#ifndef THYME_REPO_STATE_H
#define THYME_REPO_STATE_H

#include "graph/graph.h"

typedef struct {
    struct Workspace *workspace;
    struct MissingRepos *missing;
} RepoState;

static inline RepoState *repo_state(const Task *task)
{
    return task_context(task, CONTEXT_REPO);
}

#endif
