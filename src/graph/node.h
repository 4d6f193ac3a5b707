/* The insides of the graph, shared by the files of this folder. */
#ifndef THYME_GRAPH_NODE_H
#define THYME_GRAPH_NODE_H

#include "graph/facts.h"
#include "graph/graph.h"
#include "os/thread.h"

#include <stdatomic.h>

typedef enum {
    NODE_NEW,
    NODE_QUEUED, /* to start, or to run its next step */
    NODE_RUNNING,
    NODE_SUSPENDED,
    NODE_DONE,
} NodeState;

/* A task's wait for a node: blocked in graph_get, or suspended by graph_continue. */
typedef struct Wait {
    Task *task;
    struct Node *node;
    struct Wait *next;   /* for the same node */
    const Diag *failure; /* set if the wait was broken off */
    bool over;
} Wait;

typedef struct Node {
    NodeKey key;
    _Atomic NodeState state; /* changes under the graph's lock */
    Task *task;              /* from its start until it is done */
    Wait *waits;
    const void *result;
    const Diag *failure;
} Node;

typedef VEC(Node *) NodeList;

struct Task {
    Graph *graph;
    Node *node; /* NULL for the root */
    Arena arena;
    unsigned nesting; /* of tasks below it on its thread's stack */

    Node *needs;   /* while in graph_get */
    Wait *blocked; /* if it sleeps there, rather than computing the node itself */
    OsCond wake;
    bool lends_core;

    NodeList named; /* by graph_await, since the last step */
    NodeStep step;
    void *state;
    Wait *awaits; /* of the last graph_continue */
    size_t await_count, pending;
    bool has_broken_await;
};

enum { NODE_SHARDS = 16 };

typedef struct {
    OsMutex lock; /* for adding */
    struct NodeTable *_Atomic table;
    size_t count;
} NodeShard;

struct Graph {
    const Layout *layout;
    void *contexts[CONTEXT_COUNT];
    Task root;
    Facts facts;
    NodeShard shards[NODE_SHARDS];
    atomic_size_t computed;
    atomic_bool stopping;

    OsMutex lock;   /* for the rest, and for the states, waits and `needs` of all nodes */
    NodeList queue; /* a stack, which keeps few tasks suspended; may hold nodes that have started */
    VEC(Task *) sleepers; /* blocked in graph_get */
    VEC(OsThread) threads;
    unsigned cores;
    unsigned active;  /* threads that run or have been told to, with the root's */
    unsigned lending; /* threads that wait for the outside, and are not counted as active */
    unsigned idle, wakeups;
    OsCond work;
};

/* Finds or makes the node. Finding takes no lock, and making none of the graph's own. */
Node *node_for_key(Graph *graph, NodeKey key);

/* Calls `visit` for every node. Only when no other thread runs. */
void node_visit_all(Graph *graph, void (*visit)(Node *node));

/* Why the root cannot go on, when no thread runs. */
typedef struct {
    Node *queued; /* a node that it needs and that only lacks a thread, or NULL for a cycle */
    Wait *wait;   /* the one to break off: in the cycle, or the last before `queued` */
    Diag cycle;
} Stall;

Stall stall_explain(Graph *graph);

#endif
