#include "query/aquery_select.h"

#include <stdlib.h>

typedef VEC(ActionRoot) Queue;

static int deepest_first(const void *left, const void *right)
{
    const ActionRoot *a = left, *b = right;
    return (a->depth < b->depth) - (a->depth > b->depth);
}

/* An alias has no actions, and stands for its actual target. */
static bool is_alias(const Plan *plan, const PlanTarget *target)
{
    return str_is(plan_str(plan, target->kind), "alias");
}

/* By TargetId: 0 if it is not reached, or else one more than the depth that is left there. */
static uint64_t *reach_targets(Arena *arena, const Plan *plan, const ActionSelection *selection)
{
    uint64_t *reach = ARENA_ARRAY(arena, uint64_t, plan_target_count(plan));
    Queue queue = {arena_copy(arena, selection->roots, selection->root_count * sizeof(ActionRoot)),
                   selection->root_count, selection->root_count};
    qsort(queue.items, queue.count, sizeof *queue.items, deepest_first);
    for (size_t next = 0; next < queue.count; next++) {
        ActionRoot at = queue.items[next];
        if (reach[at.target] > at.depth)
            continue;
        reach[at.target] = (uint64_t)at.depth + 1;

        const PlanTarget *target = plan_target(plan, at.target);
        if (!at.depth && !is_alias(plan, target))
            continue;
        uint32_t depth = at.depth == ANY_DEPTH || !at.depth ? at.depth : at.depth - 1;
        IdSpan deps = plan_ids(plan, target->deps);
        for (size_t i = 0; i < deps.count; i++) {
            if (reach[deps.items[i]] <= depth)
                vec_push(arena, &queue, (ActionRoot){deps.items[i], depth});
        }
    }
    return reach;
}

/* By SetId, whether a file in the set matches. Each file and each set is looked at once. */
static bool *match_sets(Arena *arena, const Plan *plan, const Regex *pattern)
{
    bool *files = ARENA_ARRAY(arena, bool, plan_file_count(plan));
    for (FileId id = 1; id < plan_file_count(plan); id++)
        files[id] = plan_file(plan, id)->kind != FILE_HOST &&
                    regex_matches(pattern, plan_file_path(plan, id));

    bool *sets = ARENA_ARRAY(arena, bool, plan_set_count(plan));
    for (SetId id = 1; id < plan_set_count(plan); id++) {
        if (plan_set(plan, id)->items != ITEMS_FILES)
            continue;
        IdSpan items = plan_set_items(plan, id), children = plan_set_children(plan, id);
        for (size_t i = 0; i < items.count; i++)
            sets[id] |= files[items.items[i]];
        for (size_t i = 0; i < children.count; i++)
            sets[id] |= sets[children.items[i]];
    }
    return sets;
}

static void apply_filter(Arena *arena, const Plan *plan, ActionFilter filter, U32List *actions)
{
    const bool *sets =
        filter.kind == FILTER_MNEMONIC ? NULL : match_sets(arena, plan, filter.pattern);
    size_t kept = 0;
    for (size_t i = 0; i < actions->count; i++) {
        const PlanAction *action = plan_action(plan, actions->items[i]);
        bool passes;
        if (filter.kind == FILTER_MNEMONIC)
            passes = regex_matches(filter.pattern, plan_str(plan, action->mnemonic));
        else if (filter.kind == FILTER_INPUTS)
            passes = sets[action->inputs] || sets[action->prunable];
        else
            passes = sets[action->outputs];
        if (passes)
            actions->items[kept++] = actions->items[i];
    }
    actions->count = kept;
}

U32List action_select(Arena *arena, const Plan *plan, const ActionSelection *selection)
{
    ArenaMark scratch = scratch_begin(arena);
    const uint64_t *reach = reach_targets(scratch.arena, plan, selection);
    U32List actions = {0};
    for (ActionId id = 1; id < plan_action_count(plan); id++) {
        TargetId owner = plan_action(plan, id)->owner;
        if (reach[owner] && (selection->with_aspects || !plan_target(plan, owner)->aspect))
            vec_push(arena, &actions, id);
    }
    for (size_t i = 0; i < selection->filters.count; i++)
        apply_filter(scratch.arena, plan, selection->filters.items[i], &actions);
    arena_release(scratch);
    return actions;
}
