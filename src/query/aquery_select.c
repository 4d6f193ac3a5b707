#include "query/aquery_select.h"

static const char *const filter_names[FILTER_NONE] = {"mnemonic", "inputs", "outputs"};

ActionFilterKind action_filter_kind(const Expr *expr)
{
    ActionFilterKind kind = expr->kind == EXPR_CALL ? 0 : FILTER_NONE;
    while (kind != FILTER_NONE && !str_is(expr->text, filter_names[kind]))
        kind++;
    return kind;
}

const Expr *action_filters_read(Arena *arena, Str query, const Expr *expr, ActionFilters *out,
                                Diag *err)
{
    for (;; expr = expr->parts.items[1]) {
        ActionFilter filter = {action_filter_kind(expr)};
        if (filter.kind == FILTER_NONE)
            return expr;

        if (expr->parts.count == 2 && expr->parts.items[0]->kind == EXPR_WORD)
            filter.pattern = regex_compile(expr->parts.items[0]->text, true, err);
        else
            diag_usage(err, "query-function", NO_LOC,
                       "the arguments do not fit %s(PATTERN, TARGETS)", filter_names[filter.kind]);
        if (!filter.pattern) {
            expr_note_place(query, expr->offset, err);
            return NULL;
        }
        vec_push(arena, out, filter);
    }
}

static Str owner_key(Arena *arena, Str label, Str config)
{
    return str_format(arena, STR_FMT " " STR_FMT, STR_ARG(config), STR_ARG(label));
}

/* By TargetId. An alias stands for its actual target. */
static bool *find_owners(Arena *arena, const Plan *plan, const ActionSelection *selection)
{
    StrMap wanted = {0};
    for (size_t i = 0; i < selection->owners.count; i++) {
        const Configured *owner = selection->owners.items[i]->inspection->configured;
        if (owner->config)
            str_map_add(arena, &wanted,
                        owner_key(arena, label_str(owner->label), config_name(owner->config)));
    }
    bool *owners = ARENA_ARRAY(arena, bool, plan_target_count(plan));
    for (TargetId id = 1; id < plan_target_count(plan); id++) {
        const PlanTarget *target = plan_target(plan, id);
        Str key = owner_key(arena, plan_str(plan, target->label), plan_str(plan, target->config));
        owners[id] = str_map_find(&wanted, key) && (selection->with_aspects || !target->aspect);
    }
    return owners;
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
    const bool *owners = find_owners(scratch.arena, plan, selection);
    U32List actions = {0};
    for (ActionId id = 1; id < plan_action_count(plan); id++) {
        if (owners[plan_action(plan, id)->owner])
            vec_push(arena, &actions, id);
    }
    for (size_t i = 0; i < selection->filters.count; i++)
        apply_filter(scratch.arena, plan, selection->filters.items[i], &actions);
    arena_release(scratch);
    return actions;
}
