/* Memoised work of the front half, on all cores.
 *
 * The first thread to need a node computes it; others block while a spare thread takes their
 * core. Nothing restarts. Once nothing else can run, a cycle is broken at one link: there
 * graph_get fails with the chain, as DIAG_CYCLE and with no place. After an interrupt every node
 * that has not started fails. Results, and the Diag of a failure, last as long as the process. */
#ifndef THYME_GRAPH_GRAPH_H
#define THYME_GRAPH_GRAPH_H

#include "base/fs.h"
#include "base/label.h"
#include "base/layout.h"

#define DIAG_CYCLE "dependency-cycle"

typedef struct Graph Graph;
typedef struct Task Task; /* one node's computation, or the caller's own */
typedef struct NodeKind NodeKind;

typedef struct {
    const NodeKind *kind;
    Label label;
    uint32_t config, extra; /* as the kind wishes */
} NodeKey;

struct NodeKind {
    /* Returns the result, or NULL with `err` filled. */
    const void *(*compute)(Task *task, NodeKey key, Diag *err);

    void (*describe)(NodeKey key, Buf *out); /* one link of a cycle; must not use the graph */
};

/* Queues the node, unless it is known already. */
void graph_request(Task *task, NodeKey key);

/* Computes the node or waits for it. On failure `err` is a copy of the node's own. */
const void *graph_get(Task *task, NodeKey key, Diag *err);

/* For kinds that form long chains and so must not nest on the C stack. `compute` names nodes with
 * graph_await and then returns graph_continue(...). Once all those have finished, well or not,
 * `step` runs on any thread with the same Task, and graph_get on them does not block. A step may
 * await and continue again. `state` may lie in task_arena. */
typedef const void *(*NodeStep)(Task *task, NodeKey key, void *state, Diag *err);
void graph_await(Task *task, NodeKey key);
const void *graph_continue(Task *task, NodeStep step, void *state);

/* Put these around a long wait for the outside, such as a download, to lend the thread's core to
 * another meanwhile. The task must not ask for nodes in between. */
void task_wait_begin(Task *task);
void task_wait_end(Task *task);

/* Memory that is freed when the task's node finishes. */
Arena *task_arena(Task *task);

/* What each layer keeps for one invocation. */
typedef enum { CONTEXT_LOAD, CONTEXT_REPO, CONTEXT_ANALYSIS, CONTEXT_COUNT } ContextSlot;
void task_set_context(Task *task, ContextSlot slot, void *context);
void *task_context(const Task *task, ContextSlot slot);
const Layout *task_layout(const Task *task);

/* Threads start on first use. */
Graph *graph_new(const Layout *layout, unsigned threads);
Task *graph_root_task(Graph *graph);   /* for the thread that made the graph */
size_t graph_node_count(Graph *graph); /* computed so far */
void graph_finish(Graph *graph);       /* drops queued work, and ends the threads */

/* The front half's only view of the outside. Each call is recorded as a fact for the seal. Paths
 * are absolute. Listings and kinds are remembered, and so stay the same all through one
 * invocation; if anything else is seen to change, no seal is written. Listings leave out the
 * convenience links, such as bazel-bin. */
MUST_USE bool task_read_file(Task *task, Arena *arena, Str path, Str *text, Diag *err);
MUST_USE bool task_list_dir(Task *task, Str path, Listing *out, Diag *err);
OsKind task_file_kind(Task *task, Str path); /* follows links; absence is a fact too */
bool task_read_link(Task *task, Arena *arena, Str path, Str *target); /* false if it is no link */
OsError task_real_path(Task *task, Arena *arena, Str path, Str *real);
void task_watch_stat(Task *task, Str path); /* any change to its stat data counts: for programs */
bool task_getenv(Task *task, Str name, Str *value);
void task_forbid_seal(Task *task); /* something was read that no fact can describe */

#endif
