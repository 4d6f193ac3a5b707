#include "exec/residence.h"

typedef struct {
    Build *build;
    bool *is_seen; /* by SetId */
    U32List sets;
} Walk;

static void need_set(Walk *walk, SetId set)
{
    if (set && !walk->is_seen[set])
        vec_push(NULL, &walk->sets, set);
    walk->is_seen[set] = true;
}

static void need_file(Walk *walk, FileId id)
{
    const Plan *plan = walk->build->plan;
    const PlanFile *file = plan_file(plan, id);
    if (walk->build->files[id])
        walk->build->files[id]->may_be_remote = false;
    if (file->kind != FILE_RUNFILES)
        return;
    const PlanAction *action = plan_action(plan, file->producer);
    need_set(walk, action->inputs);
    need_set(walk, action->links);
    need_set(walk, action->root_links);
}

static void need_all_in_sets(Walk *walk)
{
    const Plan *plan = walk->build->plan;
    while (walk->sets.count) {
        SetId set = vec_pop(&walk->sets);
        IdSpan items = plan_set_items(plan, set), children = plan_set_children(plan, set);
        bool has_links = plan_set(plan, set)->items == ITEMS_LINKS;
        for (size_t i = 0; i < items.count; i++)
            need_file(walk, has_links ? plan_link(plan, items.items[i])->file : items.items[i]);
        for (size_t i = 0; i < children.count; i++)
            need_set(walk, children.items[i]);
    }
}

static bool is_asked_for(const Settings *settings, Str path)
{
    for (size_t i = 0; i < settings->downloads.count; i++)
        if (regex_matches(settings->downloads.items[i], path))
            return true;
    return false;
}

/* Thyme itself reads dependency files, and the inputs of the actions that it carries out. */
static void consider_output(Walk *walk, FileId id)
{
    const Build *build = walk->build;
    const PlanFile *file = plan_file(build->plan, id);
    const PlanAction *action = plan_action(build->plan, file->producer);
    if (action->kind == ACTION_SPAWN)
        build->files[id]->may_be_remote = file->kind == FILE_OUTPUT && id != action->depfile &&
                                          !is_asked_for(build->settings, build->files[id]->path);
    else if (action->kind != ACTION_RUNFILES)
        need_set(walk, action->inputs);
}

void residence_decide(Build *build)
{
    if (build->downloads == DOWNLOAD_ALL)
        return;
    const Plan *plan = build->plan;
    Walk walk = {build, mem_alloc(plan_set_count(plan))};
    for (size_t i = 0; i < build->graph.files.count; i++)
        if (plan_file(plan, build->graph.files.items[i])->producer)
            consider_output(&walk, build->graph.files.items[i]);
    IdSpan requested = plan_requested(plan);
    for (size_t i = 0; build->downloads == DOWNLOAD_TOPLEVEL && i < requested.count; i++) {
        const PlanTarget *target = plan_target(plan, requested.items[i]);
        if (!(build->request->run_tests && target->flags & TARGET_RUN_TEST))
            need_set(&walk, target->wanted);
    }
    const PlanTarget *wrapper = plan_target(plan, plan_info(plan)->run_under);
    need_file(&walk, wrapper->executable);
    need_file(&walk, wrapper->runfiles);
    need_all_in_sets(&walk);
    vec_free(&walk.sets);
    mem_free(walk.is_seen);
}
