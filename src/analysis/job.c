#include "analysis/job.h"

#include "analysis/alias.h"
#include "analysis/config_edit.h"
#include "analysis/failure.h"
#include "analysis/providers.h"
#include "analysis/setting.h"
#include "analysis/toolchains.h"
#include "analysis/transition.h"
#include "load/label_value.h"
#include "load/macro.h"

/* ---- What stages share ---- */

void job_await(Job *job, NodeKey key)
{
    if (job->is_replay)
        return;
    job->is_waiting = true;
    graph_await(job->task, key);
}

Loc job_loc(const Job *job, const Side *side, size_t attr, Label label)
{
    if (side != &job->own || attr == NO_ATTR)
        return job->rule->loc;
    return rule_attr_loc(job->task, job->rule, attr, label);
}

const void *job_get(Job *job, NodeKey key, const Side *side, size_t attr)
{
    Diag why = {0};
    const void *result = graph_get(job->task, key, &why);
    if (result)
        return result;
    if (!why.loc.file.id)
        diag_locate(&why, job_loc(job, side, attr, key.label));
    failure_record(job->task, job->key, key, &why);
    if (!job->failure.name)
        job->failure = why;
    return NULL;
}

bool job_fail(const Job *job, const Side *side, size_t attr, Label label, Diag *err,
              const char *name, const char *format, ...)
{
    Buf text = {.arena = job->arena};
    buf_format(&text, "in %s attribute of ", sym_cstr(side->attrs[attr].name));
    if (side == &job->of_aspect)
        buf_format(&text, "aspect %s on ", sym_cstr(job->aspect->name));
    buf_format(&text, "%s rule %s: ", sym_cstr(job->rule->rule_class->name),
               label_cstr(job->rule->label));
    va_list arguments;
    va_start(arguments, format);
    buf_vformat(&text, format, arguments);
    va_end(arguments);
    return diag_set(err, name, job_loc(job, side, attr, label), "%s", buf_str(&text).ptr);
}

static Value common_value(const Job *job, CommonAttr which)
{
    size_t index = job->rule->rule_class->common[which];
    return index == NO_ATTR ? VALUE_UNSET : job->own.values[index].value;
}

static Label label_of(Value value)
{
    Label label = NO_LABEL;
    value_as_label(value, &label);
    return label;
}

static bool has_platform(const Job *job)
{
    return !(job->rule->rule_class->flags & RULE_NO_PLATFORM);
}

/* ---- A rule's own transition ---- */

static const Transition *own_transition(Task *task, const RuleClass *rule_class, Diag *err)
{
    if (!rule_class->native)
        return rule_class->transition;
    Label label = label_from_literal(rule_class->native->transition->file);
    const BzlFile *file = load_bzl(task, label, err);
    return file ? (const Transition *)value_to_object(
                      module_get(file->module, STR("rule_transition")))
                : NULL;
}

static bool await_transitioned(Job *job, Diag *err)
{
    const RuleClass *rule_class = job->rule->rule_class;
    const Transition *transition = own_transition(job->task, rule_class, err);
    if (!transition)
        return false;
    const Branches *branches =
        transition_apply(job->task, transition, job->config, rule_class, job->own.values, err);
    if (branches && branches->configs.count > 1)
        diag_set(err, "bad-transition", transition->loc,
                 "a transition on a rule must give one configuration, but this one gives %zu",
                 branches->configs.count);
    if (!branches || branches->configs.count > 1)
        return diag_note(err, job->rule->loc, "in the transition of %s",
                         label_cstr(job->rule->label));

    Edge edge = {target_key(job->rule->label, branches->configs.items[0])};
    edge.key.extra = job->key.extra | TARGET_SETTLED;
    vec_push(job->arena, &job->edges, edge);
    job_await(job, edge.key);
    return true;
}

static bool take_transitioned(Job *job, UNUSED Diag *err)
{
    job->result = job_get(job, job->edges.items[0].key, &job->own, NO_ATTR);
    return true;
}

/* ---- target_compatible_with ---- */

static void skip_as_incompatible(Job *job, Incompatibility why)
{
    why.target = job->rule;
    Configured *skipped = configured_blank(job->rule, job->config);
    skipped->incompatible = arena_copy(arena_forever(), &why, sizeof why);
    job->result = skipped;
}

static ValueSpan target_constraints(const Job *job)
{
    return sequence_items(has_platform(job) ? common_value(job, COMMON_TARGET_COMPATIBLE_WITH)
                                            : VALUE_UNSET);
}

static bool await_constraints(Job *job, UNUSED Diag *err)
{
    ValueSpan labels = target_constraints(job);
    for (size_t i = 0; i < labels.count; i++)
        job_await(job, target_key(label_of(labels.items[i]), job->config));
    if (labels.count)
        job_await(job, target_platform_key(job->config));
    return true;
}

static bool check_constraints(Job *job, Diag *err)
{
    ValueSpan labels = target_constraints(job);
    const Configured *platform =
        labels.count ? job_get(job, target_platform_key(job->config), &job->own, NO_ATTR) : NULL;
    size_t attr = job->rule->rule_class->common[COMMON_TARGET_COMPATIBLE_WITH];
    StrList missing = {0};
    for (size_t i = 0; platform && i < labels.count; i++) {
        Label label = label_of(labels.items[i]);
        const Configured *value = job_get(job, target_key(label, job->config), &job->own, attr);
        if (!value)
            return true;
        Value info = configured_provider(value, &constraint_value_info_provider);
        if (!value_is_set(info))
            return job_fail(job, &job->own, attr, label, err, "missing-provider",
                            "%s is not a constraint_value", label_cstr(label));
        if (!platform_satisfies(platform, info))
            vec_push(job->arena, &missing, label_str(value->label));
    }
    if (missing.count)
        skip_as_incompatible(
            job, (Incompatibility){.platform = platform->label,
                                   .missing = str_join(arena_forever(), missing, STR(", "))});
    return true;
}

/* ---- What Thyme does not support ---- */

static bool refuse_unsupported(Job *job, Diag *err)
{
    const RuleClass *rule_class = job->rule->rule_class;
    if (rule_class->native && !rule_class->native->analyse)
        return diag_set(err, "unsupported-rule", job->rule->loc,
                        "%s cannot be built: %s rules are not supported",
                        label_cstr(job->rule->label), sym_cstr(rule_class->name));
    for (size_t i = 0; i < job->own.attr_count; i++) {
        const Attr *attr = &job->own.attrs[i];
        if ((attr->flags & ATTR_REFUSED) &&
            !value_equal(job->own.values[i].value, attr->default_value))
            return job_fail(job, &job->own, i, NO_LABEL, err, "unsupported-attribute",
                            "this attribute is not supported");
    }
    return true;
}

/* ---- Toolchains ---- */

static NodeKey side_group_key(const Job *job, const Side *side, size_t index)
{
    bool is_rule_default = side == &job->own && index == 0;
    Value constraints =
        is_rule_default ? common_value(job, COMMON_EXEC_COMPATIBLE_WITH) : VALUE_UNSET;
    Label bound = {is_rule_default && !job->aspect ? job->key.extra & ~TARGET_SETTLED : 0};
    return group_key(job->arena, job->config, &side->group_defs[index], sequence_items(constraints),
                     bound);
}

static bool await_groups(Job *job, UNUSED Diag *err)
{
    const Side *sides[] = {&job->own, &job->of_aspect};
    for (size_t s = 0; s < ARRAY_LEN(sides); s++) {
        for (size_t i = 0; i < sides[s]->group_count; i++)
            job_await(job, side_group_key(job, sides[s], i));
    }
    return true;
}

static bool collect_groups(Job *job, Diag *err)
{
    Side *sides[] = {&job->own, &job->of_aspect};
    for (size_t s = 0; s < ARRAY_LEN(sides); s++) {
        for (size_t i = 0; i < sides[s]->group_count; i++) {
            const GroupChoice *choice = graph_get(job->task, side_group_key(job, sides[s], i), err);
            if (!choice && err->loc.file.id)
                return diag_note(err, job->rule->loc, "while choosing toolchains for %s",
                                 label_cstr(job->rule->label));
            if (!choice)
                return diag_locate(err, job->rule->loc);
            sides[s]->groups[i] = choice->group;
            job->target_platform = choice->target_platform;
        }
    }
    return true;
}

/* ---- The result ---- */

typedef struct {
    Arena *arena;
    VEC(const Configured *) deps;
    IntMap seen;
} DepGatherer;

static void gather_dep(DepGatherer *gatherer, const Configured *dep)
{
    if (dep && int_map_add(gatherer->arena, &gatherer->seen, pointer_key(dep)))
        vec_push(gatherer->arena, &gatherer->deps, dep);
}

static void gather_side(DepGatherer *gatherer, const Side *side)
{
    for (size_t i = 0; i < side->attr_count; i++) {
        for (size_t j = 0; j < side->values[i].deps.count; j++)
            gather_dep(gatherer, side->values[i].deps.items[j]);
    }
    for (size_t i = 0; i < side->group_count; i++) {
        for (size_t j = 0; j < side->groups[i].toolchains.count; j++)
            gather_dep(gatherer, side->groups[i].toolchains.items[j].toolchain);
    }
}

/* True if the job has ended because a dependency does not fit the platform. */
static bool inherit_incompatibility(Job *job, const Configured *dep)
{
    if (dep->incompatible)
        skip_as_incompatible(job, (Incompatibility){.dependency = dep->incompatible});
    return dep->incompatible != NULL;
}

static bool run_implementation(Job *job, Diag *err)
{
    DepGatherer all = {.arena = job->arena};
    gather_side(&all, &job->own);
    gather_side(&all, &job->of_aspect);
    for (size_t i = 0; i < all.deps.count; i++) {
        if (inherit_incompatibility(job, all.deps.items[i]))
            return true;
    }

    const Side *side = job->aspect ? &job->of_aspect : &job->own;
    RuleInputs inputs = {
        .task = job->task,
        .rule = job->rule,
        .config = job->config,
        .attrs = job->own.values,
        .groups = side->groups,
        .group_count = side->group_count,
        .target_platform = job->target_platform,
        .aspect = job->aspect,
        .aspect_attrs = job->of_aspect.values,
    };
    Setting setting;
    if (setting_of_target(job->rule, &setting))
        inputs.build_setting_value = setting_value(&setting, job->config);
    if (job->aspect) {
        inputs.base = aspect_base(job->task, job->rule, job->config, job->aspects, err);
        if (!inputs.base)
            return false;
    }

    Configured *result = rule_run(&inputs, err);
    if (!result)
        return false;
    result->dep_count = all.deps.count;
    if (all.deps.count)
        result->deps = arena_copy(arena_forever(), (const void *)all.deps.items,
                                  all.deps.count * sizeof *all.deps.items);
    job->result = result;
    return true;
}

static bool stand_for_actual(Job *job, Diag *err)
{
    DepList deps = job->own.values[ALIAS_ACTUAL].deps;
    if (!deps.count)
        return job_fail(job, &job->own, ALIAS_ACTUAL, NO_LABEL, err, "missing-attribute",
                        "it names no target");
    if (inherit_incompatibility(job, deps.items[0]))
        return true;
    Configured *alias = configured_copy(deps.items[0]);
    alias->written_label = job->rule->label;
    job->result = alias;
    return true;
}

static bool await_seen_aspects(Job *job, UNUSED Diag *err)
{
    job->is_waiting = aspect_await_base(job->task, job->rule, job->config, job->aspects);
    return true;
}

/* ---- Running the stages ---- */

/* The last stage of each sets the result. */
static const Stage transition_stages[] = {
    attributes_await_conditions,
    attributes_resolve_for_transition,
    await_transitioned,
    take_transitioned,
};

static const Stage alias_stages[] = {
    attributes_await_conditions,
    attributes_resolve,
    await_constraints,
    check_constraints,
    edges_await,
    edges_collect,
    stand_for_actual,
};

static const Stage rule_stages[] = {
    attributes_await_conditions,
    attributes_resolve,
    await_constraints,
    check_constraints,
    refuse_unsupported,
    await_groups,
    collect_groups,
    edges_await,
    edges_collect,
    run_implementation,
};

/* The rule has been analysed by now, so its conditions have too. */
static const Stage aspect_stages[] = {
    attributes_resolve, await_groups,  collect_groups,     await_seen_aspects,
    edges_await,        edges_collect, run_implementation,
};

static const void *run_stages(Task *task, UNUSED NodeKey key, void *state, Diag *err)
{
    Job *job = state;
    job->is_waiting = false;
    while (!job->is_waiting && !job->result && !job->failure.name) {
        Diag why = {0};
        if (!(*job->stage++)(job, &why) && !job->failure.name)
            job->failure = why;
    }
    /* Even a job that has failed lets what it awaited finish. */
    if (job->is_waiting)
        return graph_continue(task, run_stages, job);
    *err = job->failure;
    return job->failure.name ? NULL : job->result;
}

static Side side_new(Arena *arena, const Attr *attrs, size_t attr_count, const ExecGroup *groups,
                     size_t group_count)
{
    return (Side){attrs,  ARENA_ARRAY(arena, ResolvedAttr, attr_count),   attr_count,
                  groups, ARENA_ARRAY(arena, ResolvedGroup, group_count), group_count};
}

static Job *job_new(Task *task, Arena *arena, NodeKey key, const Target *rule)
{
    const RuleClass *rule_class = rule->rule_class;
    Job *job = ARENA_NEW(arena, Job);
    job->task = task;
    job->arena = arena;
    job->key = key;
    job->rule = rule;
    job->config = config_by_id(key.config);
    job->written = arena_alloc_raw(arena, rule_class->attr_count * sizeof(Value));
    rule_attrs(rule, job->written);
    bool has_groups = has_platform(job) && !rule_class_is_alias(rule_class);
    job->own =
        side_new(job->arena, rule_class->attrs, rule_class->attr_count,
                 rule_class->exec_groups.items, has_groups ? rule_class->exec_groups.count : 0);
    return job;
}

const void *job_run_rule(Task *task, NodeKey key, const Target *rule, Diag *err)
{
    if (!macro_check_name(rule, err))
        return NULL;
    Job *job = job_new(task, task_arena(task), key, rule);
    if (target_has_transition(rule) && !(key.extra & TARGET_SETTLED))
        job->stage = transition_stages;
    else
        job->stage = rule_class_is_alias(rule->rule_class) ? alias_stages : rule_stages;
    return run_stages(task, key, job, err);
}

const void *job_run_aspect(Task *task, NodeKey key, const Target *rule, AspectPath aspects,
                           Diag *err)
{
    Job *job = job_new(task, task_arena(task), key, rule);
    const Aspect *aspect = vec_last(&aspects).aspect;
    job->aspects = aspects;
    job->aspect = aspect;
    job->of_aspect = side_new(job->arena, aspect->attrs, aspect->attr_count,
                              aspect->exec_groups.items, aspect->exec_groups.count);
    job->stage = aspect_stages;
    return run_stages(task, key, job, err);
}

const Job *job_replay(Task *task, Arena *arena, NodeKey key, const Target *rule, Diag *err)
{
    Job *job = job_new(task, arena, key, rule);
    job->is_replay = true;
    if (!attributes_resolve(job, err) || !check_constraints(job, err))
        return NULL;
    return job->result || (collect_groups(job, err) && edges_await(job, err)) ? job : NULL;
}
