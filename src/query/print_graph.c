/* The formats that show the edges among a query's results. */
#include "query/print.h"

/* The edges among the results, by position. */
typedef struct {
    size_t count;
    U32List *deps, *dependents;
} Subgraph;

static bool subgraph_of(Query *query, NodeList nodes, Subgraph *out, Diag *err)
{
    Arena *arena = query->arena;
    NodeSet members = node_set_of(arena, nodes);
    *out = (Subgraph){nodes.count, ARENA_ARRAY(arena, U32List, nodes.count),
                      ARENA_ARRAY(arena, U32List, nodes.count)};
    for (uint32_t i = 0; i < nodes.count; i++) {
        if (!query_expand(query, nodes.items[i], err))
            return false;
        NodeList deps = nodes.items[i]->deps;
        for (size_t j = 0; j < deps.count; j++) {
            if (node_set_has(&members, deps.items[j]))
                vec_push(arena, &out->dependents[node_set_position(&members, deps.items[j])], i);
        }
    }
    for (uint32_t i = 0; i < nodes.count; i++) { /* so both kinds of list are sorted */
        for (size_t j = 0; j < out->dependents[i].count; j++)
            vec_push(arena, &out->deps[out->dependents[i].items[j]], i);
    }
    return true;
}

/* ---- GraphViz ---- */

/* Gives each node the first one that has the same edges. */
static uint32_t *find_twins(Arena *arena, const Subgraph *graph, bool factored)
{
    uint32_t *twins = ARENA_ARRAY(arena, uint32_t, graph->count);
    StrMap by_edges = {0};
    for (uint32_t i = 0; i < graph->count; i++) {
        Buf edges = {.arena = arena};
        buf_format(&edges, "%u %zu ", factored ? 0 : i, graph->deps[i].count);
        buf_add_bytes(&edges, graph->deps[i].items, graph->deps[i].count * sizeof i);
        buf_add_bytes(&edges, graph->dependents[i].items, graph->dependents[i].count * sizeof i);
        bool added;
        MapValue *first = str_map_put(arena, &by_edges, buf_str(&edges), &added);
        if (added)
            first->number = i;
        twins[i] = (uint32_t)first->number;
    }
    return twins;
}

static Str box_text(Arena *arena, StrList names, int64_t limit)
{
    Buf text = {.arena = arena};
    for (size_t i = 0; i < names.count; i++) {
        if (i > 0 && limit >= 0 && text.len + names.items[i].len > (size_t)limit) {
            buf_format(&text, "\\n...and %zu more items", names.count - i);
            break;
        }
        buf_add(&text, i ? STR("\\n") : STR(""));
        buf_add(&text, str_replace(arena, names.items[i], STR("\""), STR("\\\"")));
    }
    return buf_str(&text);
}

bool print_graph(Query *query, NodeList nodes, Buf *out, Diag *err)
{
    Arena *arena = query->arena;
    Subgraph graph;
    if (!subgraph_of(query, nodes, &graph, err))
        return false;
    uint32_t *twins = find_twins(arena, &graph, query->options.graph_factored);
    StrList *names = ARENA_ARRAY(arena, StrList, nodes.count);
    for (size_t i = 0; i < nodes.count; i++)
        vec_push(arena, &names[twins[i]], print_node_name(query, nodes.items[i]));
    Str *boxes = ARENA_ARRAY(arena, Str, nodes.count);
    for (size_t i = 0; i < nodes.count; i++)
        boxes[i] = box_text(arena, names[i], query->options.graph_node_limit);

    buf_add(out, STR("digraph mygraph {\n  node [shape=box];\n"));
    for (size_t i = 0; i < nodes.count; i++) {
        if (twins[i] != i)
            continue;
        buf_format(out, "  \"%s\"\n", boxes[i].ptr);
        for (size_t j = 0; j < graph.deps[i].count; j++) {
            uint32_t dep = graph.deps[i].items[j];
            if (twins[dep] == dep)
                buf_format(out, "  \"%s\" -> \"%s\"\n", boxes[i].ptr, boxes[dep].ptr);
        }
    }
    buf_add(out, STR("}\n"));
    return true;
}

/* ---- Order ---- */

/* As Bazel's: the reverse of the order in which a depth-first search leaves the nodes. */
bool order_dependents_first(Query *query, NodeList *nodes, Diag *err)
{
    Arena *arena = query->arena;
    Subgraph graph;
    if (!subgraph_of(query, *nodes, &graph, err))
        return false;
    size_t *visits = ARENA_ARRAY(arena, size_t, nodes->count); /* one for each edge, and a last */
    NodeList sorted = {0};
    for (size_t i = 0; i < nodes->count; i++)
        vec_push(arena, &sorted, NULL);
    size_t free_end = nodes->count;
    U32List path = {0};
    for (uint32_t root = 0; root < nodes->count; root++) {
        if (!visits[root])
            vec_push(arena, &path, root);
        while (path.count) {
            uint32_t at = path.items[path.count - 1];
            size_t edge = visits[at]++;
            if (edge == graph.deps[at].count) {
                sorted.items[--free_end] = nodes->items[at];
                path.count--;
            } else if (!visits[graph.deps[at].items[edge]]) {
                vec_push(arena, &path, graph.deps[at].items[edge]);
            }
        }
    }
    *nodes = sorted;
    return true;
}

/* ---- Ranks ---- */

/* Goes level by level. A node joins the next level once its first dependent is placed, or with
 * `longest` its last. When only cycles are left, the first of their nodes is taken. Gives positions
 * in `nodes`, and the rank of each. */
static bool rank_nodes(Query *query, NodeList nodes, bool longest, U32List *order, U32List *ranks,
                       Diag *err)
{
    Subgraph graph;
    if (!subgraph_of(query, nodes, &graph, err))
        return false;
    size_t *awaited = ARENA_ARRAY(query->arena, size_t, nodes.count);
    for (uint32_t i = 0; i < nodes.count; i++) {
        awaited[i] = longest ? graph.dependents[i].count : MIN(graph.dependents[i].count, 1);
        if (awaited[i] == 0)
            vec_push(query->arena, order, i);
    }
    for (uint32_t stuck = 0, rank = 0; ranks->count < nodes.count; rank++) {
        if (ranks->count == order->count) {
            while (awaited[stuck] == 0)
                stuck++;
            awaited[stuck] = 0;
            vec_push(query->arena, order, stuck);
        }
        for (size_t level_end = order->count; ranks->count < level_end;) {
            U32List deps = graph.deps[order->items[ranks->count]];
            vec_push(query->arena, ranks, rank);
            for (size_t i = 0; i < deps.count; i++) {
                if (awaited[deps.items[i]] > 0 && --awaited[deps.items[i]] == 0)
                    vec_push(query->arena, order, deps.items[i]);
            }
        }
    }
    return true;
}

static bool print_ranks(Query *query, NodeList nodes, bool longest, Buf *out, Diag *err)
{
    U32List order = {0}, ranks = {0};
    if (!rank_nodes(query, nodes, longest, &order, &ranks, err))
        return false;
    for (size_t i = 0; i < order.count; i++)
        buf_format(out, "%u %s\n", ranks.items[i],
                   print_node_name(query, nodes.items[order.items[i]]).ptr);
    return true;
}

bool print_minrank(Query *query, NodeList nodes, Buf *out, Diag *err)
{
    return print_ranks(query, nodes, false, out, err);
}

bool print_maxrank(Query *query, NodeList nodes, Buf *out, Diag *err)
{
    return print_ranks(query, nodes, true, out, err);
}
