#include "exec/work_graph.h"

#include "exec/site.h"
#include "plan/expand.h"

typedef struct {
    NodeId needed, by;
} Edge;

typedef struct {
    WorkGraph *graph;
    bool *file_listed;
    VEC(Edge) edges;
} Builder;

#define BY_REQUEST UINT32_MAX

static void need(Builder *builder, NodeId node, NodeId by)
{
    WorkGraph *graph = builder->graph;
    if (!(graph->nodes[node].flags & NODE_NEEDED)) {
        graph->nodes[node].flags |= NODE_NEEDED;
        graph->work_count += node >= graph->first_action;
        vec_push(graph->arena, &graph->needed, node);
    }
    if (by == BY_REQUEST)
        return;
    vec_push(NULL, &builder->edges, (Edge){node, by});
    graph->nodes[node].dependents.count++;
    graph->nodes[by].waiting++;
}

static void need_set(Builder *builder, SetId set, NodeId by)
{
    if (set)
        need(builder, set, by);
}

static void list_file(Builder *builder, FileId file)
{
    if (!builder->file_listed[file])
        vec_push(builder->graph->arena, &builder->graph->files, file);
    builder->file_listed[file] = true;
}

static void need_file(Builder *builder, FileId file, NodeId by)
{
    if (!file)
        return;
    ActionId producer = plan_file(builder->graph->plan, file)->producer;
    if (producer)
        need(builder, builder->graph->first_action + producer, by);
    else
        list_file(builder, file);
}

static void expand_set(Builder *builder, SetId set)
{
    const Plan *plan = builder->graph->plan;
    IdSpan items = plan_set_items(plan, set), children = plan_set_children(plan, set);
    bool links = plan_set(plan, set)->items == ITEMS_LINKS;
    for (size_t i = 0; i < items.count; i++)
        need_file(builder, links ? plan_link(plan, items.items[i])->file : items.items[i], set);
    for (size_t i = 0; i < children.count; i++)
        need_set(builder, children.items[i], set);
}

static void expand_action(Builder *builder, NodeId node)
{
    const Plan *plan = builder->graph->plan;
    const PlanAction *action = plan_action(plan, node - builder->graph->first_action);
    need_set(builder, action->inputs, node);
    need_set(builder, action->prunable, node);
    need_set(builder, action->links, node);
    need_set(builder, action->root_links, node);
    IdSpan outputs = plan_set_items(plan, action->outputs);
    for (size_t i = 0; i < outputs.count; i++)
        list_file(builder, outputs.items[i]);
}

static void need_program(Builder *builder, TargetId id, NodeId by)
{
    const PlanTarget *target = plan_target(builder->graph->plan, id);
    need_file(builder, target->executable, by);
    need_file(builder, target->runfiles, by);
}

static void need_roots(Builder *builder, U32List tests)
{
    const Plan *plan = builder->graph->plan;
    TargetId run_under = plan_info(plan)->run_under;
    IdSpan requested = plan_requested(plan);
    for (size_t i = 0; i < requested.count; i++) {
        const PlanTarget *target = plan_target(plan, requested.items[i]);
        if (!(target->flags & (TARGET_FAILED | TARGET_SKIPPED)))
            need_set(builder, target->wanted, BY_REQUEST);
    }
    need_program(builder, run_under, BY_REQUEST);
    for (size_t i = 0; i < tests.count; i++) {
        NodeId node = builder->graph->first_test + (NodeId)i;
        need(builder, node, BY_REQUEST);
        need_set(builder, plan_target(plan, tests.items[i])->wanted, node);
        need_program(builder, tests.items[i], node);
        need_program(builder, run_under, node);
        need_set(builder, plan_target(plan, tests.items[i])->coverage_inputs, node);
        need_set(builder, plan_info(plan)->coverage_tools, node);
    }
}

/* A counting sort of the edges by the node that is needed. */
static void link_dependents(Builder *builder)
{
    WorkGraph *graph = builder->graph;
    uint32_t end = 0;
    for (size_t i = 0; i < graph->needed.count; i++) {
        WorkNode *node = &graph->nodes[graph->needed.items[i]];
        end += node->dependents.count;
        node->dependents.first = end;
    }
    graph->dependents = ARENA_ARRAY(graph->arena, NodeId, builder->edges.count + 1);
    for (size_t i = 0; i < builder->edges.count; i++) {
        Edge edge = builder->edges.items[i];
        graph->dependents[--graph->nodes[edge.needed].dependents.first] = edge.by;
    }
}

void work_graph_build(Arena *arena, const Plan *plan, U32List tests, WorkGraph *out)
{
    *out = (WorkGraph){.plan = plan, .arena = arena, .first_action = plan_set_count(plan)};
    out->first_test = out->first_action + plan_action_count(plan);
    out->nodes = ARENA_ARRAY(arena, WorkNode, out->first_test + tests.count);
    out->nodes[0].flags = NODE_DONE; /* the empty set */

    Builder builder = {out, mem_alloc(plan_file_count(plan))};
    need_roots(&builder, tests);
    for (size_t i = 0; i < out->needed.count; i++) {
        NodeId node = out->needed.items[i];
        if (node < out->first_action)
            expand_set(&builder, node);
        else if (node < out->first_test)
            expand_action(&builder, node);
    }
    link_dependents(&builder);
    for (size_t i = 0; i < out->needed.count; i++)
        if (out->nodes[out->needed.items[i]].waiting == 0)
            vec_push(arena, &out->ready, out->needed.items[i]);
    vec_free(&builder.edges);
    mem_free(builder.file_listed);
}

static IdSpan dependents_of(const WorkGraph *graph, NodeId node)
{
    Span span = graph->nodes[node].dependents;
    return (IdSpan){graph->dependents + span.first, span.count};
}

/* Each node that could not be ordered needs another such, so following those must come round. */
static bool describe_cycle(Arena *arena, const WorkGraph *graph, const uint32_t *waiting, Diag *err)
{
    NodeId *needs = ARENA_ARRAY(arena, NodeId, graph->first_test), at = 0;
    for (size_t i = 0; i < graph->needed.count; i++) {
        NodeId node = graph->needed.items[i];
        IdSpan dependents = dependents_of(graph, node);
        for (size_t j = 0; waiting[node] && j < dependents.count; j++)
            if (dependents.items[j] < graph->first_test)
                needs[at = dependents.items[j]] = node;
    }
    for (size_t i = 0; i < graph->needed.count; i++)
        at = needs[at];
    while (at < graph->first_action)
        at = needs[at];

    const Plan *plan = graph->plan;
    const PlanTarget *owner = plan_target(plan, plan_action(plan, at - graph->first_action)->owner);
    diag_set(err, "action-cycle", target_loc(plan, owner),
             "an action of " STR_FMT " needs its own output",
             STR_ARG(plan_str(plan, owner->label)));
    NodeId node = at;
    do {
        if (node >= graph->first_action) {
            Str message = plan_action_message(arena, plan, node - graph->first_action);
            diag_note(err, NO_LOC, "in the cycle: " STR_FMT, STR_ARG(message));
        }
        node = needs[node];
    } while (node != at);
    return false;
}

static void rank_node(WorkGraph *graph, NodeId id, uint32_t cost_ms)
{
    WorkNode *node = &graph->nodes[id];
    IdSpan dependents = dependents_of(graph, id);
    uint64_t longest = 0;
    for (size_t i = 0; i < dependents.count; i++) {
        const WorkNode *dependent = &graph->nodes[dependents.items[i]];
        longest = MAX(longest, dependent->remaining_ms);
        if (dependents.items[i] >= graph->first_action || dependent->flags & NODE_CONSUMED)
            node->flags |= NODE_CONSUMED;
    }
    node->remaining_ms = (uint32_t)MIN(longest + cost_ms, UINT32_MAX);
}

bool work_graph_rank(WorkGraph *graph, NodeCost cost_ms, void *context, Diag *err)
{
    ArenaMark scratch = scratch_begin(graph->arena);
    NodeId end = 1;
    for (size_t i = 0; i < graph->needed.count; i++)
        end = MAX(end, graph->needed.items[i] + 1);
    uint32_t *waiting = ARENA_ARRAY(scratch.arena, uint32_t, end);
    NodeId *order = ARENA_ARRAY(scratch.arena, NodeId, graph->needed.count + 1);
    size_t count = 0;
    for (size_t i = 0; i < graph->needed.count; i++) {
        NodeId node = graph->needed.items[i];
        waiting[node] = graph->nodes[node].waiting;
        if (waiting[node] == 0)
            order[count++] = node;
    }
    for (size_t i = 0; i < count; i++) {
        IdSpan dependents = dependents_of(graph, order[i]);
        for (size_t j = 0; j < dependents.count; j++)
            if (--waiting[dependents.items[j]] == 0)
                order[count++] = dependents.items[j];
    }

    bool ok = count == graph->needed.count || describe_cycle(scratch.arena, graph, waiting, err);
    while (ok && count--)
        rank_node(graph, order[count],
                  order[count] < graph->first_action ? 0 : cost_ms(context, order[count]));
    arena_release(scratch);
    return ok;
}

void work_graph_finish(WorkGraph *graph, NodeId id)
{
    WorkNode *node = &graph->nodes[id];
    node->flags |= NODE_DONE;
    IdSpan dependents = dependents_of(graph, id);
    for (size_t i = 0; i < dependents.count; i++) {
        WorkNode *dependent = &graph->nodes[dependents.items[i]];
        dependent->flags |= node->flags & NODE_STIRRED;
        dependent->elapsed_ms = MAX(dependent->elapsed_ms, node->elapsed_ms);
        if (--dependent->waiting == 0)
            vec_push(graph->arena, &graph->ready, dependents.items[i]);
    }
}

size_t work_graph_fail(WorkGraph *graph, NodeId id)
{
    size_t count = 0;
    U32List stack = {0};
    vec_push(NULL, &stack, id);
    while (stack.count) {
        NodeId node = vec_pop(&stack);
        if (graph->nodes[node].flags & NODE_FAILED)
            continue;
        graph->nodes[node].flags |= NODE_FAILED;
        count += node >= graph->first_action;
        IdSpan dependents = dependents_of(graph, node);
        for (size_t i = 0; i < dependents.count; i++)
            vec_push(NULL, &stack, dependents.items[i]);
    }
    vec_free(&stack);
    return count;
}
