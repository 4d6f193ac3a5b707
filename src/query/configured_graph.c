/* Targets as analysis sees them: once for each configuration, and with select() resolved. */
#include "analysis/analysis.h"
#include "analysis/target.h"
#include "query/labels.h"

static bool add_node(Query *query, const Target *target, NodeKey key, NodeList *out, Diag *err)
{
    const Inspection *inspection = analysis_inspect(query->task, key, err);
    if (!inspection) {
        diag_locate(err, target->loc);
        return query_tolerate(query, err);
    }
    QueryNode *node =
        query_node(query, target, inspection->config ? config_id(inspection->config) + 1 : 0);
    node->inspection = inspection;
    vec_push(query->arena, out, node);
    return true;
}

static bool add_top_level(Query *query, const Target *const *targets, size_t count, NodeList *out,
                          Diag *err)
{
    const Config *config = analysis_top_config(query->task, err);
    for (size_t i = 0; config && i < count; i++)
        graph_request(query->task, target_key_of(targets[i], config));
    bool ok = config != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_node(query, targets[i], target_key_of(targets[i], config), out, err);
    return ok;
}

/* In a universe, a label stands for the target in every configuration that it has there. */
static bool find(Query *query, const Target *const *targets, size_t count, NodeList *out, Diag *err)
{
    if (query->options.universe.count == 0)
        return add_top_level(query, targets, count, out, err);
    NodeList universe;
    if (!query_universe(query, &universe, err))
        return false;
    IntMap wanted = {0};
    for (size_t i = 0; i < count; i++)
        int_map_add(query->arena, &wanted, pointer_key(targets[i]));
    for (size_t i = 0; i < universe.count; i++) {
        if (int_map_find(&wanted, pointer_key(universe.items[i]->target)))
            vec_push(query->arena, out, universe.items[i]);
    }
    return true;
}

static bool is_wanted(const Query *query, const Target *from, const InspectedEdge *edge)
{
    if (from->kind != TARGET_RULE || edge->is_condition)
        return true;
    return edge->attr == NO_ATTR ? query->options.implicit_deps
                                 : labels_wanted(query, from, edge->attr);
}

static bool expand(Query *query, QueryNode *node, NodeList *out, Diag *err)
{
    for (size_t i = 0; i < node->inspection->edge_count; i++) {
        const InspectedEdge *edge = &node->inspection->edges[i];
        if (is_wanted(query, node->target, edge) &&
            !add_node(query, edge->target, edge->key, out, err))
            return false;
    }
    Labels groups = {0};
    labels_of_groups(query, node->target, &groups);
    for (size_t i = 0; i < groups.count; i++) {
        const Target *group = load_target(query->task, groups.items[i], err);
        if (group ? !add_top_level(query, &group, 1, out, err) : !query_tolerate(query, err))
            return false;
    }
    return true;
}

const QueryGraph configured_graph = {find, expand};
