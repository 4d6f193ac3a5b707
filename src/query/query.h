/* Evaluating a query, over packages as they are written (`query`) or over targets as they are
 * configured (`cquery` and `aquery`). One thread uses a Query; loading runs on all cores. */
#ifndef THYME_QUERY_QUERY_H
#define THYME_QUERY_QUERY_H

#include "analysis/inspect.h"
#include "query/expr.h"

typedef struct QueryNode QueryNode;
typedef VEC(QueryNode *) NodeList;

/* There is one for each target, or for each target in each configuration. */
struct QueryNode {
    const Target *target;
    const Inspection *inspection; /* only in a configured query */
    NodeList deps;                /* valid after query_expand */
    bool is_expanded;
};

typedef struct Query Query;

/* What differs between the two kinds of graph. */
typedef struct {
    /* Appends the nodes of targets that a pattern or a function has named. */
    bool (*find)(Query *query, const Target *const *targets, size_t count, NodeList *out,
                 Diag *err);

    /* Appends the node's direct dependencies, as far as the options want them. */
    bool (*expand)(Query *query, QueryNode *node, NodeList *out, Diag *err);
} QueryGraph;

extern const QueryGraph loaded_graph, configured_graph;

typedef struct {
    bool implicit_deps, tool_deps, nodep_deps;
    bool keep_going;
    StrList universe; /* patterns; see docs/query.md */

    /* For formats. */
    bool graph_factored;
    int64_t graph_node_limit;
    Str starlark_expr, starlark_file;
    StrList output_groups;
} QueryOptions;

/* Reads the flags of a query command. `starlark_file` is left as it was typed. */
QueryOptions query_options(const Options *options);

struct Query {
    Task *task;
    Arena *arena;
    const QueryGraph *graph;
    QueryOptions options;
    PackageId base; /* of relative patterns */
    Str text;

    /* If set, may refuse or leave out a target that a pattern names, as genquery does. */
    bool (*admit)(Query *query, const Target *target, bool *admitted, Diag *err);
    void *admit_context;

    VEC(Diag) errors; /* passed over with keep_going */
    StrList patterns; /* all that were looked up */

    /* Private. */
    IntMap nodes;
    const struct Binding *bindings;
    NodeList universe;
    bool has_universe;
};

/* The result has each node once: in the path's order for a top-level somepath(), else by label. */
MUST_USE bool query_evaluate(Query *query, const Expr *expr, NodeList *out, Diag *err);

MUST_USE bool query_expand(Query *query, QueryNode *node, Diag *err);

/* Gives `roots` and all that they reach within `depth` steps, nearest first. */
MUST_USE bool query_closure(Query *query, NodeList roots, size_t depth, NodeList *out, Diag *err);

/* ---- For graphs and functions ---- */

MUST_USE bool query_eval(Query *query, const Expr *expr, NodeList *out, Diag *err);

/* The one node of the target in that configuration, which is 0 for none. */
QueryNode *query_node(Query *query, const Target *target, uint32_t config);

/* With keep_going, records the fault and returns true. */
MUST_USE bool query_tolerate(Query *query, const Diag *err);

/* All that the patterns of `options.universe` reach. */
MUST_USE bool query_universe(Query *query, NodeList *out, Diag *err);

/* A list that takes each node once. Start with `{.arena = arena}`. */
typedef struct {
    Arena *arena;
    NodeList nodes;
    IntMap positions;
} NodeSet;

bool node_set_add(NodeSet *set, QueryNode *node); /* true if it is new */
NodeSet node_set_of(Arena *arena, NodeList nodes);
bool node_set_has(const NodeSet *set, const QueryNode *node);
size_t node_set_position(const NodeSet *set, const QueryNode *node); /* of a member */

#endif
