#include "exec/slot.h"

#include "exec/staging.h"

static bool has_shared(const Build *build)
{
    const SharedStrategies *shared = &build->request->shared;
    return shared->caches[0] || shared->caches[1] || shared->cluster;
}

Stage slot_first_stage(const Build *build)
{
    return has_shared(build) ? STAGE_SHARED : STAGE_LOCAL;
}

static void add(Slot *slot, Strategy *strategy)
{
    if (strategy)
        slot->chain[slot->chain_length++] = strategy;
}

/* The first place that would take the job decides. */
static bool goes_to_cluster(const Task *task, Places places)
{
    for (size_t i = 0; i < places.count && places.items[i] != PLACE_LOCAL; i++) {
        if (places.items[i] == PLACE_CLUSTER && !task->traits.no_cluster)
            return true;
        if (places.items[i] != PLACE_CLUSTER && !task->traits.no_sandbox)
            return false;
    }
    return false;
}

static void chain_shared(Slot *slot, const SharedStrategies *shared)
{
    const Spawn *spawn = &slot->task.job.spawn;
    for (size_t i = 0; i < SHARED_CACHE_COUNT && !spawn->no_cache && !spawn->skips_lookup; i++)
        add(slot, shared->caches[i]);
    if (spawn->is_for_cluster)
        add(slot, shared->cluster);
}

static void chain_local(Slot *slot, const Build *build, Places places, LocalRunner *local)
{
    const Spawn *spawn = &slot->task.job.spawn;
    const ExecRequest *request = build->request;
    for (size_t i = 0; i < spawn->staged.count && !slot->chain_length; i++)
        if (spawn->staged.items[i].is_remote)
            add(slot, request->shared.fetcher);
    add(slot, request->stand_in);
    if (request->shared.falls_back && places.count == 1 && places.items[0] == PLACE_CLUSTER)
        places = default_places(false);
    bool leaves_sandbox = request->options.sandbox_falls_back && spawn->no_sandbox;
    for (size_t i = 0; i < places.count; i++)
        if (places.items[i] != PLACE_CLUSTER)
            add(slot, local_runner_strategy(local, leaves_sandbox ? PLACE_LOCAL : places.items[i]));
}

static void pass_on_traits(const Build *build, Task *task)
{
    const Traits *traits = &task->traits;
    Spawn *spawn = &task->job.spawn;
    spawn->target = plan_str(build->plan, plan_target(build->plan, task->owner)->label);
    spawn->no_sandbox = traits->no_sandbox;
    spawn->no_cache = traits->no_cache;
    spawn->no_remote_cache = traits->no_remote_cache;
    spawn->no_remote_upload = traits->no_remote_upload;
    spawn->skips_lookup = task->must_run;
    spawn->blocks_network =
        traits->blocks_network ||
        (build->request->options.sandbox_blocks_network && !traits->requires_network);
}

bool slot_prepare(Slot *slot, Build *build, const TaskKind *kind, LocalRunner *local)
{
    Task *task = &slot->task;
    Job *job = &task->job;
    pass_on_traits(build, task);
    task->start_ns = os_file_clock_ns();
    task->observations = build->table.observations;
    task->leftovers_removed = build->leftovers_removed;
    if (!kind->prepare(build, task))
        return false;
    if ((has_shared(build) || build->request->stages_inputs) && !staging_describe(build, task))
        return false;

    Places places = settings_places(build->settings, job->spawn.mnemonic, task->message);
    job->spawn.is_for_cluster = goes_to_cluster(task, places);
    slot->offered = slot->chain_length = 0;
    if (slot->stage == STAGE_SHARED)
        chain_shared(slot, &build->request->shared);
    else
        chain_local(slot, build, places, local);
    return true;
}

void slot_prepare_saving(Slot *slot, const Build *build)
{
    Strategy *const *caches = build->request->shared.caches, *source = slot_strategy(slot);
    slot->stage = STAGE_SAVING;
    slot->offered = slot->chain_length = 0;
    slot->task.job.is_saving = true;
    for (size_t i = 0; i < SHARED_CACHE_COUNT && caches[i] != source; i++)
        if (slot->task.recorded && !slot->task.traits.no_cache)
            add(slot, caches[i]);
}

void slot_describe_refusal(Slot *slot)
{
    Job *job = &slot->task.job;
    diag_set(&job->err, "no-strategy", NO_LOC,
             STR_FMT " must run %s, and no other strategy is allowed", STR_ARG(slot->task.message),
             job->spawn.no_sandbox ? "without a sandbox" : "on this machine");
    diag_fix(&job->err, "add --strategy=" STR_FMT "=sandboxed,local", STR_ARG(job->spawn.mnemonic));
}
