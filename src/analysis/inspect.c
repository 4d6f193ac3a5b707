#include "analysis/inspect.h"

#include "analysis/config_edit.h"
#include "analysis/job.h"
#include "load/label_value.h"

typedef struct {
    Task *task;
    Arena *arena;
    const Config *config;
    VEC(InspectedEdge) edges;
} Inspector;

/* Analysis has loaded every label that comes here. */
static void add_edge(Inspector *inspector, Label label, size_t attr, bool is_condition)
{
    Diag err = {0};
    const Target *target = load_target(inspector->task, label, &err);
    if (target)
        vec_push(
            inspector->arena, &inspector->edges,
            (InspectedEdge){target, target_key_of(target, inspector->config), attr, is_condition});
}

static void add_constraints(Inspector *inspector, const Job *job)
{
    size_t attr = job->rule->rule_class->common[COMMON_TARGET_COMPATIBLE_WITH];
    ValueSpan labels = sequence_items(job->own.values[attr].value);
    for (size_t i = 0; i < labels.count; i++) {
        Label label;
        if (value_as_label(labels.items[i], &label))
            add_edge(inspector, label, attr, false);
    }
}

static void add_groups(Inspector *inspector, const Job *job)
{
    if (job->target_platform)
        add_edge(inspector, job->target_platform->written_label, NO_ATTR, false);
    for (size_t i = 0; i < job->own.group_count; i++) {
        const ResolvedGroup *group = &job->own.groups[i];
        add_edge(inspector, group->platform->written_label, NO_ATTR, false);
        for (size_t j = 0; j < group->toolchains.count; j++) {
            const Configured *toolchain = group->toolchains.items[j].toolchain;
            if (toolchain)
                add_edge(inspector, toolchain->written_label, NO_ATTR, false);
        }
    }
}

static bool inspect_rule(Inspector *inspector, NodeKey key, const Target *rule, Inspection *out,
                         Diag *err)
{
    if (target_has_transition(rule)) {
        inspector->config = out->configured->config;
        key.config = config_id(inspector->config);
    }
    const Job *job = job_replay(inspector->task, inspector->arena, key, rule, err);
    if (!job)
        return false;

    Value *attrs = ARENA_ARRAY(arena_forever(), Value, job->own.attr_count);
    for (size_t i = 0; i < job->own.attr_count; i++) {
        attrs[i] = job->own.values[i].value;
        LabelList conditions = attribute_conditions(inspector->arena, rule_attr(rule, i));
        for (size_t j = 0; j < conditions.count; j++)
            add_edge(inspector, conditions.items[j], i, true);
    }
    out->attrs = attrs;

    for (size_t i = 0; i < job->edges.count; i++) {
        const Edge *edge = &job->edges.items[i];
        vec_push(inspector->arena, &inspector->edges,
                 (InspectedEdge){edge->target, edge->key, edge->attr, false});
    }
    if (job->result)
        add_constraints(inspector, job);
    else
        add_groups(inspector, job);
    return true;
}

const Inspection *analysis_inspect(Task *task, NodeKey key, Diag *err)
{
    Inspection *out = ARENA_NEW(arena_forever(), Inspection);
    out->configured = graph_get(task, key, err);
    const Target *target = out->configured ? load_target(task, key.label, err) : NULL;
    if (!target)
        return NULL;
    if (target->kind == TARGET_SOURCE_FILE || target->kind == TARGET_PACKAGE_GROUP)
        return out;

    Arena arena = {0};
    Inspector inspector = {task, &arena, config_by_id(key.config)};
    bool ok = true;
    if (target->kind == TARGET_OUTPUT_FILE)
        add_edge(&inspector, target->generator->label, NO_ATTR, false);
    else
        ok = inspect_rule(&inspector, key, target, out, err);

    out->config = inspector.config;
    out->edge_count = inspector.edges.count;
    if (out->edge_count)
        out->edges = arena_copy(arena_forever(), inspector.edges.items,
                                out->edge_count * sizeof *out->edges);
    arena_free(&arena);
    return ok ? out : NULL;
}
