/* The part of a plan that one build needs, as a graph of who waits for whom.
 *
 * Sets are nodes as well as actions and test runs. So the graph is as small as the plan, where
 * edges from each action to each of its inputs would grow with the square of the depth. */
#ifndef THYME_EXEC_WORK_GRAPH_H
#define THYME_EXEC_WORK_GRAPH_H

#include "plan/plan.h"

/* A SetId, or `first_action` + an ActionId, or `first_test` + the index of a test run. */
typedef uint32_t NodeId;

enum {
    NODE_NEEDED = 1 << 0,
    NODE_CONSUMED = 1 << 1, /* an action or a test needs it, and not only the request */
    NODE_STIRRED = 1 << 2,  /* it, or something that it needs, has run in this build */
    NODE_DONE = 1 << 3,
    NODE_FAILED = 1 << 4, /* it, or something that it needs */
};

typedef struct {
    uint32_t flags;
    uint32_t waiting; /* for so many nodes */
    Span dependents;
    uint32_t remaining_ms; /* on the longest path from its start to the end of the build */
    uint32_t elapsed_ms;   /* on the longest path so far that leads to it */
} WorkNode;

typedef struct {
    const Plan *plan;
    WorkNode *nodes;
    NodeId first_action, first_test;
    NodeId *dependents;
    U32List needed;
    U32List files;     /* each FileId that the needed nodes read or make, once */
    U32List ready;     /* nodes that wait for nothing; the caller takes them off */
    size_t work_count; /* needed nodes that are not sets */
    Arena *arena;
} WorkGraph;

/* `tests` has the target of each test run. */
void work_graph_build(Arena *arena, const Plan *plan, U32List tests, WorkGraph *out);

/* Sets remaining_ms and NODE_CONSUMED. Fails if actions need each other. */
typedef uint32_t (*NodeCost)(void *context, NodeId node);
MUST_USE bool work_graph_rank(WorkGraph *graph, NodeCost cost_ms, void *context, Diag *err);

void work_graph_finish(WorkGraph *graph, NodeId node);

/* Fails all that needs the node too. Returns how many actions and test runs that is. */
size_t work_graph_fail(WorkGraph *graph, NodeId node);

#endif
