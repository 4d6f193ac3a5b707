/* The functions that follow dependencies. */
#include "query/functions.h"

static bool deps(Query *query, const QueryArgs *args, NodeSet *out, Diag *err)
{
    return query_closure(query, args->sets[0], args->number, &out->nodes, err);
}

/* Adds the members of `closure`, whose nodes are all expanded, that reach one of `goals` within
 * `depth` steps. */
static void add_dependents(Query *query, NodeList closure, NodeList goals, size_t depth,
                           NodeSet *out)
{
    NodeSet members = node_set_of(query->arena, closure);
    NodeList *dependents = ARENA_ARRAY(query->arena, NodeList, closure.count);
    for (size_t i = 0; i < closure.count; i++) {
        for (size_t j = 0; j < closure.items[i]->deps.count; j++) {
            size_t dep = node_set_position(&members, closure.items[i]->deps.items[j]);
            vec_push(query->arena, &dependents[dep], closure.items[i]);
        }
    }
    for (size_t i = 0; i < goals.count; i++) {
        if (node_set_has(&members, goals.items[i]))
            node_set_add(out, goals.items[i]);
    }
    for (size_t next = 0; depth > 0 && next < out->nodes.count; depth--) {
        for (size_t level_end = out->nodes.count; next < level_end; next++) {
            NodeList found = dependents[node_set_position(&members, out->nodes.items[next])];
            for (size_t i = 0; i < found.count; i++)
                node_set_add(out, found.items[i]);
        }
    }
}

/* Also allpaths(), which is the same with no depth. */
static bool rdeps(Query *query, const QueryArgs *args, NodeSet *out, Diag *err)
{
    NodeList closure;
    if (!query_closure(query, args->sets[0], SIZE_MAX, &closure, err))
        return false;
    add_dependents(query, closure, args->sets[1], args->number, out);
    return true;
}

static bool allrdeps(Query *query, const QueryArgs *args, NodeSet *out, Diag *err)
{
    NodeList universe;
    if (!query_universe(query, &universe, err))
        return false;
    add_dependents(query, universe, args->sets[0], args->number, out);
    return true;
}

/* Finds a shortest path. */
static bool somepath(Query *query, const QueryArgs *args, NodeSet *out, Diag *err)
{
    NodeSet reached = node_set_of(query->arena, args->sets[0]);
    NodeSet goals = node_set_of(query->arena, args->sets[1]);
    size_t starts = reached.nodes.count, at = 0;
    U32List parents = {0}; /* the position of each node's finder, for those after the starts */
    for (; at < reached.nodes.count && !node_set_has(&goals, reached.nodes.items[at]); at++) {
        QueryNode *node = reached.nodes.items[at];
        if (!query_expand(query, node, err))
            return false;
        for (size_t i = 0; i < node->deps.count; i++) {
            if (node_set_add(&reached, node->deps.items[i]))
                vec_push(query->arena, &parents, (uint32_t)at);
        }
    }
    if (at == reached.nodes.count)
        return true;

    NodeList backwards = {0};
    for (; at >= starts; at = parents.items[at - starts])
        vec_push(query->arena, &backwards, reached.nodes.items[at]);
    node_set_add(out, reached.nodes.items[at]);
    while (backwards.count > 0)
        node_set_add(out, vec_pop(&backwards));
    return true;
}

static bool siblings(Query *query, const QueryArgs *args, NodeSet *out, UNUSED Diag *err)
{
    IntMap seen = {0};
    for (size_t i = 0; i < args->sets[0].count; i++) {
        const Package *package = args->sets[0].items[i]->target->package;
        if (!int_map_add(query->arena, &seen, pointer_key(package)))
            continue;
        for (size_t j = 0; j < package->targets.count; j++)
            node_set_add(out, query_node(query, package->targets.items[j], 0));
    }
    return true;
}

static bool same_pkg_direct_rdeps(Query *query, const QueryArgs *args, NodeSet *out, Diag *err)
{
    NodeSet goals = node_set_of(query->arena, args->sets[0]), near = {.arena = query->arena};
    siblings(query, args, &near, err);
    for (size_t i = 0; i < near.nodes.count; i++) {
        QueryNode *node = near.nodes.items[i];
        if (!query_expand(query, node, err))
            return false;
        for (size_t j = 0; j < node->deps.count; j++) {
            const QueryNode *dep = node->deps.items[j];
            if (dep->target->package == node->target->package && node_set_has(&goals, dep))
                node_set_add(out, node);
        }
    }
    return true;
}

const QueryFunction path_functions[] = {
    {"deps", "en", "TARGETS[, DEPTH]", deps},
    {"rdeps", "een", "UNIVERSE, TARGETS[, DEPTH]", rdeps},
    {"allrdeps", "en", "TARGETS[, DEPTH]", allrdeps},
    {"allpaths", "ee", "FROM, TO", rdeps},
    {"somepath", "ee", "FROM, TO", somepath},
    {"siblings", "e", "TARGETS", siblings, &loaded_graph},
    {"same_pkg_direct_rdeps", "e", "TARGETS", same_pkg_direct_rdeps, &loaded_graph},
    {0},
};
