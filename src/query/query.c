#include "query/query.h"

#include "load/pattern.h"
#include "query/functions.h"

#include <stdlib.h>

typedef struct Binding {
    Str name;
    NodeList value;
    const struct Binding *outer;
} Binding;

QueryOptions query_options(const Options *options)
{
    return (QueryOptions){
        .implicit_deps = options_bool(options, FLAG_IMPLICIT_DEPS),
        .tool_deps = options_bool(options, FLAG_TOOL_DEPS),
        .nodep_deps = options_bool(options, FLAG_NODEP_DEPS),
        .keep_going = options_bool(options, FLAG_KEEP_GOING),
        .universe = options_list(options, FLAG_UNIVERSE_SCOPE),
        .graph_factored = options_bool(options, FLAG_GRAPH_FACTORED),
        .graph_node_limit = options_int(options, FLAG_GRAPH_NODE_LIMIT),
        .starlark_expr = options_string(options, FLAG_STARLARK_EXPR),
        .starlark_file = options_string(options, FLAG_STARLARK_FILE),
        .output_groups = options_list(options, FLAG_OUTPUT_GROUPS),
    };
}

bool node_set_add(NodeSet *set, QueryNode *node)
{
    bool added;
    MapValue *position = int_map_put(set->arena, &set->positions, pointer_key(node), &added);
    if (added) {
        position->number = set->nodes.count;
        vec_push(set->arena, &set->nodes, node);
    }
    return added;
}

NodeSet node_set_of(Arena *arena, NodeList nodes)
{
    NodeSet set = {.arena = arena};
    for (size_t i = 0; i < nodes.count; i++)
        node_set_add(&set, nodes.items[i]);
    return set;
}

bool node_set_has(const NodeSet *set, const QueryNode *node)
{
    return int_map_find(&set->positions, pointer_key(node)) != NULL;
}

size_t node_set_position(const NodeSet *set, const QueryNode *node)
{
    return int_map_find(&set->positions, pointer_key(node))->number;
}

QueryNode *query_node(Query *query, const Target *target, uint32_t config)
{
    MapValue *known =
        int_map_put(query->arena, &query->nodes, pair_key(target->label.id, config), NULL);
    if (!known->pointer) {
        QueryNode *node = known->pointer = ARENA_NEW(query->arena, QueryNode);
        node->target = target;
    }
    return known->pointer;
}

bool query_tolerate(Query *query, const Diag *err)
{
    bool is_known = false;
    for (size_t i = 0; i < query->errors.count; i++)
        is_known |= diag_same_cause(&query->errors.items[i], err);
    if (query->options.keep_going && !is_known)
        vec_push(query->arena, &query->errors, *err);
    return query->options.keep_going;
}

bool query_expand(Query *query, QueryNode *node, Diag *err)
{
    if (node->is_expanded)
        return true;
    node->is_expanded = true;
    NodeList deps = {0};
    if (!query->graph->expand(query, node, &deps, err))
        return false;
    ArenaMark scratch = scratch_begin(query->arena);
    NodeList unique = node_set_of(scratch.arena, deps).nodes;
    for (deps.count = 0; deps.count < unique.count; deps.count++)
        deps.items[deps.count] = unique.items[deps.count];
    arena_release(scratch);
    node->deps = deps;
    return true;
}

bool query_closure(Query *query, NodeList roots, size_t depth, NodeList *out, Diag *err)
{
    NodeSet reached = node_set_of(query->arena, roots);
    for (size_t next = 0; depth > 0 && next < reached.nodes.count; depth--) {
        for (size_t level_end = reached.nodes.count; next < level_end; next++) {
            QueryNode *node = reached.nodes.items[next];
            if (!query_expand(query, node, err))
                return false;
            for (size_t i = 0; i < node->deps.count; i++)
                node_set_add(&reached, node->deps.items[i]);
        }
    }
    *out = reached.nodes;
    return true;
}

static bool match_patterns(Query *query, StrList patterns, NodeList *out, Diag *err)
{
    PatternOptions options = {.base = query->base, .keep_going = query->options.keep_going};
    PatternResult found = {0};
    if (!pattern_expand(query->task, query->arena, patterns, options, &found, err))
        return false;
    for (size_t i = 0; i < found.errors.count; i++) {
        if (!query_tolerate(query, &found.errors.items[i]))
            return false;
    }
    const Target **targets = ARENA_ARRAY(query->arena, const Target *, found.matches.count);
    for (size_t i = 0; i < patterns.count; i++)
        vec_push(query->arena, &query->patterns, patterns.items[i]);

    size_t count = 0;
    for (size_t i = 0; i < found.matches.count; i++) {
        bool admitted = true;
        targets[count] = found.matches.items[i].target;
        if (query->admit && !query->admit(query, targets[count], &admitted, err))
            return false;
        count += admitted;
    }
    return query->graph->find(query, targets, count, out, err);
}

bool query_universe(Query *query, NodeList *out, Diag *err)
{
    if (query->options.universe.count == 0) {
        diag_usage(err, "query-function", NO_LOC,
                   "allrdeps() and rbuildfiles() need a universe to search");
        return diag_fix(err, "pass --universe_scope=//...");
    }
    if (!query->has_universe) {
        StrList patterns = query->options.universe;
        NodeList roots = {0};
        query->options.universe = (StrList){0}; /* the roots themselves are looked up without one */
        bool ok = match_patterns(query, patterns, &roots, err);
        query->options.universe = patterns;
        if (!ok || !query_closure(query, roots, SIZE_MAX, &query->universe, err))
            return false;
        query->has_universe = true;
    }
    *out = query->universe;
    return true;
}

static bool eval_variable(Query *query, const Expr *expr, NodeList *out, Diag *err)
{
    Str name = str_skip(expr->text, 1);
    StrList names = {0};
    for (const Binding *binding = query->bindings; binding; binding = binding->outer) {
        *out = binding->value;
        if (str_equal(binding->name, name))
            return true;
        vec_push(query->arena, &names, binding->name);
    }
    diag_set(err, "query-variable", NO_LOC, "no `let` defines the variable '" STR_FMT "'",
             STR_ARG(name));
    diag_suggest_nearest(err, name, names);
    return expr_note_place(query->text, expr->offset, err);
}

static bool eval_let(Query *query, const Expr *expr, NodeList *out, Diag *err)
{
    Binding binding = {.name = expr->text, .outer = query->bindings};
    if (!query_eval(query, expr->parts.items[0], &binding.value, err))
        return false;
    query->bindings = &binding;
    bool ok = query_eval(query, expr->parts.items[1], out, err);
    query->bindings = binding.outer;
    return ok;
}

/* Keeps the members of `set` that are among `nodes`, or those that are not. */
static NodeSet filtered(NodeSet set, NodeList nodes, bool among)
{
    NodeSet other = node_set_of(set.arena, nodes), kept = {.arena = set.arena};
    for (size_t i = 0; i < set.nodes.count; i++) {
        if (node_set_has(&other, set.nodes.items[i]) == among)
            node_set_add(&kept, set.nodes.items[i]);
    }
    return kept;
}

static bool eval_chain(Query *query, const Expr *expr, NodeList *out, Diag *err)
{
    NodeSet result = {.arena = query->arena};
    for (size_t i = 0; i < expr->parts.count; i++) {
        const Expr *part = expr->parts.items[i];
        NodeList nodes;
        if (!query_eval(query, part, &nodes, err))
            return false;
        if (part->op != SET_UNION)
            result = filtered(result, nodes, part->op == SET_INTERSECT);
        for (size_t j = 0; part->op == SET_UNION && j < nodes.count; j++)
            node_set_add(&result, nodes.items[j]);
    }
    *out = result.nodes;
    return true;
}

bool query_eval(Query *query, const Expr *expr, NodeList *out, Diag *err)
{
    *out = (NodeList){0};
    Str pattern = expr->text;
    switch (expr->kind) {
    case EXPR_LET:
        return eval_let(query, expr, out, err);
    case EXPR_CALL:
        return functions_call(query, expr, out, err);
    case EXPR_CHAIN:
        return eval_chain(query, expr, out, err);
    case EXPR_WORD:
        break;
    }
    if (str_starts_with(pattern, STR("$")))
        return eval_variable(query, expr, out, err);
    return match_patterns(query, (StrList){&pattern, 1}, out, err);
}

static Str config_text(const QueryNode *node)
{
    return node->inspection && node->inspection->config ? config_checksum(node->inspection->config)
                                                        : STR("");
}

static int compare_nodes(const void *a, const void *b)
{
    const QueryNode *x = *(QueryNode *const *)a, *y = *(QueryNode *const *)b;
    int order = label_compare(x->target->label, y->target->label);
    return order ? order : str_compare(config_text(x), config_text(y));
}

bool query_evaluate(Query *query, const Expr *expr, NodeList *out, Diag *err)
{
    if (!query_eval(query, expr, out, err))
        return false;
    *out = node_set_of(query->arena, *out).nodes;
    bool is_path = expr->kind == EXPR_CALL && str_is(expr->text, "somepath");
    if (!is_path && out->count > 1)
        qsort(out->items, out->count, sizeof *out->items, compare_nodes);
    return true;
}
