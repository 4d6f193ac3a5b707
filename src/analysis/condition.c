#include "analysis/condition.h"

#include "analysis/config_edit.h"
#include "analysis/providers.h"
#include "analysis/target.h"
#include "analysis/toolchains.h"

static bool demand_constraint(Task *task, const Config *config, Condition *condition, Value info,
                              Diag *err)
{
    const Configured *platform = graph_get(task, target_platform_key(config), err);
    if (!platform)
        return false;
    Str label = label_str(info_label(info));
    vec_push(arena_forever(), &condition->terms, label);
    if (!condition->mismatch.len && !platform_satisfies(platform, info))
        condition->mismatch = str_format(arena_forever(), "the platform %s lacks %s",
                                         label_cstr(platform->label), label.ptr);
    return true;
}

static const void *compute_condition(Task *task, NodeKey key, Diag *err)
{
    const Config *config = config_by_id(key.config);
    Condition *condition = ARENA_NEW(arena_forever(), Condition);
    condition->target = graph_get(task, target_key(key.label, config), err);
    if (!condition->target)
        return NULL;

    Value constraint = configured_provider(condition->target, &constraint_value_info_provider);
    if (value_is_set(constraint))
        return demand_constraint(task, config, condition, constraint, err) ? condition : NULL;

    const ConfigMatch *match = configured_config_match(condition->target);
    if (!match) {
        diag_set(
            err, "not-a-condition", NO_LOC,
            "%s is not a valid condition: it is neither a config_setting nor a constraint_value",
            label_cstr(key.label));
        return NULL;
    }
    condition->mismatch = string_str(match->mismatch);
    ValueSpan terms = sequence_items(match->terms);
    for (size_t i = 0; i < terms.count; i++)
        vec_push(arena_forever(), &condition->terms, string_str(terms.items[i]));
    ValueSpan constraints = sequence_items(match->constraints);
    for (size_t i = 0; i < constraints.count; i++) {
        if (!demand_constraint(task, config, condition, constraints.items[i], err))
            return NULL;
    }
    return condition;
}

static void describe_condition(NodeKey key, Buf *out)
{
    buf_format(out, "the condition %s", label_cstr(key.label));
}

static const NodeKind condition_node = {compute_condition, describe_condition};

NodeKey condition_key(Label label, const Config *config)
{
    return (NodeKey){&condition_node, label, config_id(config), 0};
}

static bool demands_all(const Condition *a, const Condition *b)
{
    for (size_t i = 0; i < b->terms.count; i++) {
        if (!str_list_has(a->terms, b->terms.items[i]))
            return false;
    }
    return true;
}

bool condition_refines(const Condition *a, const Condition *b)
{
    return demands_all(a, b) && !demands_all(b, a);
}
