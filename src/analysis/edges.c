/* From a job's label attributes to its dependencies: transitions, aspects, and the results. */
#include "analysis/job.h"

#include "analysis/alias.h"
#include "analysis/config_edit.h"
#include "analysis/transition.h"
#include "load/attr_value.h"
#include "load/label_value.h"

typedef struct {
    Job *job;
    VEC(Label) labels;
} LabelGatherer;

static void gather_label(void *context, Label label)
{
    LabelGatherer *gatherer = context;
    vec_push(gatherer->job->arena, &gatherer->labels, label);
}

/* Lets other threads load the packages while this one waits for the first. */
static void prefetch_label(void *context, Label label)
{
    Job *job = context;
    if (!package_id_equal(label_package(label), job->rule->package->id))
        load_prefetch(job->task, label_package(label));
}

static const Config *exec_config(Job *job, const Side *side, size_t attr, Diag *err)
{
    Sym name = side->attrs[attr].exec_group;
    for (size_t i = 0; i < side->group_count; i++) {
        if (sym_equal(side->groups[i].name, name))
            return config_for_exec(job->task, job->config, side->groups[i].platform->label, err);
    }
    job_fail(job, side, attr, NO_LABEL, err, "unknown-exec-group",
             "cfg names the execution group '%s', which exec_groups does not define",
             sym_cstr(name));
    return NULL;
}

/* The configurations that the attribute's labels are analysed in. */
static bool find_branches(Job *job, Side *side, size_t index, Branches *out, Diag *err)
{
    const Attr *attr = &side->attrs[index];
    if (!attr->transition) {
        const Config *config =
            attr->flags & ATTR_EXEC ? exec_config(job, side, index, err) : job->config;
        vec_push(job->arena, &out->configs, config);
        return config != NULL;
    }
    const Branches *branches = transition_apply(job->task, attr->transition, job->config,
                                                job->rule->rule_class, job->own.values, err);
    if (!branches)
        return diag_note(err, job_loc(job, side, index, NO_LABEL),
                         "in the transition on the %s attribute of %s", sym_cstr(attr->name),
                         label_cstr(job->rule->label));
    *out = *branches;
    side->values[index].split_keys = branches->keys;
    return true;
}

/* Those that the attribute asks for, then those of the job that travel along it. */
static bool find_aspects(Job *job, const Side *side, size_t index, AspectPath *path, Diag *err)
{
    const Attr *attr = &side->attrs[index];
    for (size_t i = 0; i < attr->aspects.count; i++) {
        if (!aspect_path_add_for_rule(job->arena, path, attr->aspects.items[i], job->rule,
                                      job->own.values, err))
            return diag_locate(err, job->rule->loc);
    }
    if (side == &job->own)
        aspect_path_propagate(job->arena, path, job->aspects, attr->name);
    return true;
}

static void add_edge(Job *job, Edge edge, Label label, const Config *config, AspectPath aspects)
{
    /* If the target does not load, its node fails likewise, and is reported with the others. */
    Diag ignored = {0};
    edge.target = load_target(job->task, label, &ignored);
    edge.key =
        edge.target ? aspect_view_key(edge.target, config, aspects) : target_key(label, config);
    if (rule_class_is_alias(job->rule->rule_class) && edge.target &&
        edge.target->kind == TARGET_RULE)
        edge.key.extra = job->key.extra; /* a toolchain's platform reaches through an alias */
    vec_push(job->arena, &job->edges, edge);

    /* A source file waits for nothing, so queueing it would cost more than making it. */
    if (edge.key.config)
        job_await(job, edge.key);
}

static bool await_attr(Job *job, Side *side, size_t index, Diag *err)
{
    LabelGatherer gatherer = {job};
    attr_visit_labels(side->values[index].value, gather_label, &gatherer);
    /* ctx.split_attr has its keys even if the attribute is empty. */
    if (!gatherer.labels.count && !side->attrs[index].transition)
        return true;

    Branches branches = {0};
    AspectPath aspects = {0};
    if (!find_branches(job, side, index, &branches, err) ||
        (!job->is_replay && !find_aspects(job, side, index, &aspects, err)))
        return false;
    for (size_t b = 0; b < branches.configs.count; b++) {
        for (size_t i = 0; i < gatherer.labels.count; i++)
            add_edge(job, (Edge){.side = side, .attr = index}, gatherer.labels.items[i],
                     branches.configs.items[b], aspects);
    }
    return true;
}

bool edges_await(Job *job, Diag *err)
{
    for (size_t i = 0; i < job->own.attr_count; i++) {
        if (attr_has_deps(&job->own.attrs[i]))
            attr_visit_labels(job->own.values[i].value, prefetch_label, job);
    }
    Side *sides[] = {&job->own, &job->of_aspect};
    for (size_t s = 0; s < ARRAY_LEN(sides); s++) {
        for (size_t i = 0; i < sides[s]->attr_count; i++) {
            if (attr_has_deps(&sides[s]->attrs[i]) && !await_attr(job, sides[s], i, err))
                return false;
        }
    }
    return true;
}

bool edges_collect(Job *job, Diag *err)
{
    const Configured **deps = ARENA_ARRAY(job->arena, const Configured *, job->edges.count);
    bool all_fit = true;
    for (size_t i = 0; i < job->edges.count; i++) {
        const Edge *edge = &job->edges.items[i];
        deps[i] = job_get(job, edge->key, edge->side, edge->attr);
        all_fit = all_fit && deps[i] && !deps[i]->incompatible;

        /* The edges of one attribute are adjacent. */
        DepList *list = &edge->side->values[edge->attr].deps;
        if (list->count++ == 0)
            list->items = &deps[i];
    }
    for (size_t i = 0; all_fit && i < job->edges.count; i++) {
        const Edge *edge = &job->edges.items[i];
        bool was_checked = job->aspect && edge->side == &job->own;
        if (!was_checked && !check_edge(job, edge, deps[i], err))
            return false;
    }
    return true;
}
