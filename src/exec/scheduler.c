#include "exec/scheduler.h"

#include "exec/action.h"
#include "exec/keys.h"
#include "exec/slot.h"
#include "exec/task_queue.h"
#include "exec/test_task.h"
#include "os/machine.h"
#include "os/process.h"

enum {
    TICK_MS = 100,
    VISITS_PER_TICK = 1024,

    /* Guesses, for a command that has never run. */
    UNKNOWN_DURATION_MS = 1000,
    UNKNOWN_MEMORY_MB = 250,
};

/* Tests have their own, so that one held back by --local_test_jobs holds up no action. */
typedef enum { QUEUE_ACTIONS, QUEUE_TESTS, QUEUE_EXCLUSIVE, QUEUE_SHARED, QUEUE_COUNT } QueueKind;

typedef VEC(Slot *) Slots;

typedef struct {
    Build *build;
    LocalRunner *local;
    JobInbox inbox;
    TaskQueue queues[QUEUE_COUNT];
    Slots running, saving; /* oldest first */
    size_t running_from[QUEUE_COUNT];
    Amounts in_use;
    double guessed_memory_mb;
    uint64_t memory_kills; /* that the system had made, and that are accounted for */
    size_t done;
    int64_t next_tick_ns;
    Diag *err;
    bool broken;
} Scheduler;

static bool is_test(const Build *build, NodeId node)
{
    return node >= build->graph.first_test;
}

static const TaskKind *kind_of(const Build *build, NodeId node)
{
    return is_test(build, node) ? &test_kind : &action_kind;
}

static uint32_t id_of(const Build *build, NodeId node)
{
    return node - (is_test(build, node) ? build->graph.first_test : build->graph.first_action);
}

static const ActionRecord *last_record(Build *build, NodeId node)
{
    return kind_of(build, node)->last_record(build, id_of(build, node));
}

static uint32_t expected_ms(void *context, NodeId node)
{
    Build *build = context;
    const ActionRecord *record = last_record(build, node);
    if (record)
        return record->duration_ms;
    bool spawns =
        is_test(build, node) || plan_action(build->plan, id_of(build, node))->kind == ACTION_SPAWN;
    return spawns ? UNKNOWN_DURATION_MS : 0;
}

static void free_slot(Slot *slot)
{
    arena_free(&slot->task.job.arena);
    mem_free(slot);
}

static QueueKind queue_of(const Build *build, const Slot *slot)
{
    if (slot->stage == STAGE_SHARED)
        return QUEUE_SHARED;
    if (slot->task.traits.exclusive)
        return QUEUE_EXCLUSIVE;
    return is_test(build, slot->task.node) ? QUEUE_TESTS : QUEUE_ACTIONS;
}

/* There may be thousands that wait, so none keeps its command. */
static void enqueue(Scheduler *scheduler, Slot *slot, Stage stage)
{
    NodeId node = slot->task.node;
    uint64_t urgency = pair_key(scheduler->build->graph.nodes[node].remaining_ms, ~node);
    slot->stage = stage;
    arena_free(&slot->task.job.arena);
    task_queue_push(&scheduler->queues[queue_of(scheduler->build, slot)],
                    (QueuedTask){urgency, slot});
}

static void enqueue_new(Scheduler *scheduler, const Task *task)
{
    Slot *slot = mem_alloc(sizeof *slot);
    slot->task = *task;
    const ActionRecord *record = last_record(scheduler->build, task->node);
    double *needs = slot->task.traits.needs.of;
    if (needs[RESOURCE_CPU] == 0)
        needs[RESOURCE_CPU] = 1;
    if (needs[RESOURCE_MEMORY] == 0 && record)
        needs[RESOURCE_MEMORY] = record->peak_memory_mb;
    slot->is_memory_guessed = needs[RESOURCE_MEMORY] == 0;
    enqueue(scheduler, slot, slot_first_stage(scheduler->build));
}

static void end_node(Scheduler *scheduler, NodeId node, Step step)
{
    Build *build = scheduler->build;
    if (step == STEP_FAILED) {
        scheduler->done += work_graph_fail(&build->graph, node);
        build->incomplete = true;
        build->stopping |= !build->request->options.keep_going;
        return;
    }
    scheduler->done++;
    build->result->critical_path_ms =
        MAX(build->result->critical_path_ms, build->graph.nodes[node].elapsed_ms);
    work_graph_finish(&build->graph, node);
}

static void visit(Scheduler *scheduler, NodeId node)
{
    Build *build = scheduler->build;
    if (node < build->graph.first_action) {
        keys_finish_set(build, node);
        work_graph_finish(&build->graph, node);
        return;
    }
    Task task = {.node = node, .id = id_of(build, node)};
    Step step = kind_of(build, node)->visit(build, &task);
    arena_free(&task.job.arena);
    if (step == STEP_SPAWN)
        enqueue_new(scheduler, &task);
    else
        end_node(scheduler, node, step);
}

static void show_progress(Scheduler *scheduler, int64_t now_ns)
{
    Build *build = scheduler->build;
    const ExecListener *listener = &build->request->listener;
    if (!listener->progress)
        return;
    ArenaMark scratch = scratch_begin(NULL);
    struct RunningAction *running =
        ARENA_ARRAY(scratch.arena, struct RunningAction, scheduler->running.count + 1);
    for (size_t i = 0; i < scheduler->running.count; i++) {
        const Slot *slot = scheduler->running.items[i];
        running[i] = (struct RunningAction){slot->task.message,
                                            slot->chain_length ? slot_strategy(slot)->name : "",
                                            (uint32_t)((now_ns - slot->admitted_ns) / 1000000)};
    }
    ExecProgress progress = {.done = scheduler->done,
                             .total = build->graph.work_count,
                             .tests_done = build->tests->finished,
                             .tests_total = build->result->tests.count,
                             .tests_failed = build->tests->failed,
                             .running = running,
                             .running_count = scheduler->running.count};
    listener->progress(listener->context, &progress);
    arena_release(scratch);
}

static void tick(Scheduler *scheduler)
{
    Build *build = scheduler->build;
    if (os_interrupted())
        build->stopping = build->result->interrupted = true;
    int64_t now_ns = os_steady_ns();
    if (now_ns < scheduler->next_tick_ns)
        return;
    scheduler->next_tick_ns = now_ns + TICK_MS * INT64_C(1000000);
    show_progress(scheduler, now_ns);
    for (size_t i = 0; i < scheduler->running.count; i++)
        if (is_test(build, scheduler->running.items[i]->task.node))
            test_stream_output(build, scheduler->running.items[i]->task.id);
}

static void visit_ready(Scheduler *scheduler)
{
    Build *build = scheduler->build;
    for (size_t count = 1; build->graph.ready.count && !build->stopping; count++) {
        visit(scheduler, vec_pop(&build->graph.ready));
        if (count % VISITS_PER_TICK == 0)
            tick(scheduler);
    }
}

/* A task that needs more than there is runs when nothing else uses that resource. */
static bool fits(const Scheduler *scheduler, const Amounts *needs)
{
    const Settings *settings = scheduler->build->settings;
    for (size_t i = 0; i < settings->resource_names.count; i++) {
        double in_use = scheduler->in_use.of[i];
        if (needs->of[i] > 0 && in_use > 1e-6 &&
            in_use + needs->of[i] > settings->budget.of[i] + 1e-6)
            return false;
    }
    return true;
}

static bool can_start(const Scheduler *scheduler, Slot *slot)
{
    if (slot->is_memory_guessed)
        slot->task.traits.needs.of[RESOURCE_MEMORY] = scheduler->guessed_memory_mb;
    return fits(scheduler, &slot->task.traits.needs);
}

/* The most urgent task is never passed over for a smaller one, which could starve it. */
static TaskQueue *queue_to_serve(Scheduler *scheduler)
{
    const Settings *settings = scheduler->build->settings;
    TaskQueue *actions = &scheduler->queues[QUEUE_ACTIONS],
              *tests = &scheduler->queues[QUEUE_TESTS], *shared = &scheduler->queues[QUEUE_SHARED];
    size_t running_shared = scheduler->running_from[QUEUE_SHARED];
    if (shared->count && running_shared < settings->shared_jobs)
        return shared;
    if (scheduler->running.count - running_shared >= settings->jobs ||
        scheduler->running_from[QUEUE_EXCLUSIVE])
        return NULL;
    TaskQueue *best = actions->count ? actions : NULL;
    if (tests->count && scheduler->running_from[QUEUE_TESTS] < settings->test_jobs &&
        (!best || tests->items[0].urgency > best->items[0].urgency))
        best = tests;
    if (best)
        return can_start(scheduler, best->items[0].task) ? best : NULL;
    TaskQueue *exclusive = &scheduler->queues[QUEUE_EXCLUSIVE];
    return exclusive->count && scheduler->running.count == 0 ? exclusive : NULL;
}

static void account(Scheduler *scheduler, const Slot *slot, int sign)
{
    for (size_t i = 0; slot->stage == STAGE_LOCAL && i < MOST_RESOURCES; i++)
        scheduler->in_use.of[i] += sign * slot->task.traits.needs.of[i];
    scheduler->running_from[queue_of(scheduler->build, slot)] += (size_t)sign;
}

static void offer(Slot *slot)
{
    Strategy *strategy = slot->offered < slot->chain_length ? slot_strategy(slot) : NULL;
    if (strategy)
        (slot->stage == STAGE_SAVING ? strategy->save : strategy->start)(strategy, &slot->task.job);
    else
        job_finish(&slot->task.job, SPAWN_DECLINED);
}

static void start(Scheduler *scheduler, Slot *slot)
{
    Build *build = scheduler->build;
    Task *task = &slot->task;
    task->job = (Job){.site = build->site, .inbox = &scheduler->inbox};
    if (!slot_prepare(slot, build, kind_of(build, task->node), scheduler->local)) {
        end_node(scheduler, task->node, task_fail(build, task));
        free_slot(slot);
        return;
    }

    const ExecListener *listener = &build->request->listener;
    if (listener->started && !slot->is_announced) {
        ExecCommand command = build_command_of(build, task);
        listener->started(listener->context, &command);
    }
    slot->is_announced = true;
    slot->admitted_ns = os_steady_ns();
    account(scheduler, slot, 1);
    vec_push(NULL, &scheduler->running, slot);
    offer(slot);
}

static void remove_slot(Slots *slots, const Slot *slot)
{
    size_t at = 0;
    while (slots->items[at] != slot)
        at++;
    for (slots->count--; at < slots->count; at++)
        slots->items[at] = slots->items[at + 1];
}

/* The system does not say whom it killed. A compiler's driver, for one, then just fails. */
static bool retries_alone(Scheduler *scheduler, Slot *slot)
{
    const SpawnResult *result = &slot->task.job.result;
    double *needs = slot->task.traits.needs.of;
    if (slot->is_alone)
        scheduler->guessed_memory_mb =
            MAX(scheduler->guessed_memory_mb, (double)(result->peak_memory >> 20));
    if (slot->stage != STAGE_LOCAL || result->exit_code == 0 || result->timed_out ||
        os_out_of_memory_kills() <= scheduler->memory_kills)
        return false;
    scheduler->memory_kills++;
    if (slot->is_alone)
        return false;
    report(SEVERITY_WARNING, "out-of-memory", NO_LOC,
           STR_FMT " failed as the system ran out of memory, and is tried once more, alone",
           STR_ARG(slot->task.message));
    const Amounts *budget = &scheduler->build->settings->budget;
    needs[RESOURCE_CPU] = MAX(needs[RESOURCE_CPU], budget->of[RESOURCE_CPU]);
    needs[RESOURCE_MEMORY] = MAX(needs[RESOURCE_MEMORY], budget->of[RESOURCE_MEMORY]);
    slot->is_memory_guessed = false;
    return slot->is_alone = true;
}

static Step conclude(Scheduler *scheduler, Slot *slot)
{
    Build *build = scheduler->build;
    Task *task = &slot->task;
    Job *job = &task->job;
    if (job->status == SPAWN_DECLINED)
        slot_describe_refusal(slot);
    else if (job->status != SPAWN_DONE)
        diag_note(&job->err, NO_LOC, "in: " STR_FMT, STR_ARG(task->message));
    if (job->status != SPAWN_DONE)
        return task_fail(build, task);

    Runner runner = slot_strategy(slot)->kind;
    if (runner == RAN_REMOTELY && job->result.is_cached)
        runner = RAN_FROM_REMOTE_CACHE;
    WorkNode *node = &build->graph.nodes[task->node];
    node->flags |= NODE_STIRRED;
    node->elapsed_ms += job->result.is_cached ? 0 : job->result.duration_ms;
    const ExecListener *listener = &build->request->listener;
    if (listener->ran)
        listener->ran(listener->context,
                      &(ExecRun){job, is_test(build, task->node) ? 0 : task->id, task->message,
                                 runner, slot->admitted_ns, os_steady_ns(), task->owner});
    Step step = kind_of(build, task->node)->conclude(build, task);
    build->result->ran[runner] += step != STEP_SPAWN || !job->result.is_cached;
    return step;
}

static void go_on_saving(Scheduler *scheduler, Slot *slot)
{
    if (slot->offered < slot->chain_length && !slot->is_cancelled) {
        offer(slot);
        return;
    }
    remove_slot(&scheduler->saving, slot);
    free_slot(slot);
}

static void settle(Scheduler *scheduler, Slot *slot)
{
    Build *build = scheduler->build;
    if (slot->task.job.status == SPAWN_DONE && retries_alone(scheduler, slot)) {
        enqueue(scheduler, slot, STAGE_LOCAL);
        return;
    }
    Step step = conclude(scheduler, slot);
    if (step == STEP_SPAWN) {
        slot->task.must_run = true;
        slot->is_announced = false;
        enqueue(scheduler, slot, slot_first_stage(build));
        return;
    }
    end_node(scheduler, slot->task.node, step);
    slot_prepare_saving(slot, build);
    vec_push(NULL, &scheduler->saving, slot);
    go_on_saving(scheduler, slot);
}

static void take_back(Scheduler *scheduler, Slot *slot)
{
    Build *build = scheduler->build;
    const Job *job = &slot->task.job;
    if (slot->stage == STAGE_SAVING) {
        slot->offered++;
        go_on_saving(scheduler, slot);
        return;
    }
    if (job->status == SPAWN_DECLINED && slot->offered + 1 < slot->chain_length &&
        !slot->is_cancelled) {
        slot->offered++;
        offer(slot);
        return;
    }
    remove_slot(&scheduler->running, slot);
    account(scheduler, slot, -1);

    /* One that was done before the cancellation reached it is worth keeping. */
    if (slot->is_cancelled && (job->status != SPAWN_DONE || job->result.exit_code != 0)) {
        free_slot(slot);
    } else if (job->status == SPAWN_INPUT_LOST) {
        build->has_lost_input = build->stopping = true;
        free_slot(slot);
    } else if (job->status == SPAWN_DECLINED && slot->stage == STAGE_SHARED) {
        enqueue(scheduler, slot, STAGE_LOCAL);
    } else {
        settle(scheduler, slot);
    }
}

static void cancel_all(const Slots *slots)
{
    for (size_t i = 0; i < slots->count; i++) {
        Slot *slot = slots->items[i];
        if (!slot->is_cancelled && slot->chain_length)
            slot_strategy(slot)->cancel(slot_strategy(slot), &slot->task.job);
        slot->is_cancelled = true;
    }
}

/* What a build made before it failed is still saved. Only Ctrl-C does not wait for that. */
static void run_loop(Scheduler *scheduler)
{
    Build *build = scheduler->build;
    for (;;) {
        tick(scheduler);
        visit_ready(scheduler);
        for (TaskQueue *queue; !build->stopping && (queue = queue_to_serve(scheduler));)
            start(scheduler, task_queue_pop(queue));
        if (scheduler->running.count == 0 && scheduler->saving.count == 0)
            return;

        if (!scheduler->broken && !journal_flush(build->journal, scheduler->err))
            scheduler->broken = build->stopping = true;
        if (build->stopping)
            cancel_all(&scheduler->running);
        if (build->result->interrupted)
            cancel_all(&scheduler->saving);
        for (Job *job = job_inbox_take(&scheduler->inbox, TICK_MS), *next; job; job = next) {
            next = job->next;
            take_back(scheduler, (Slot *)job);
        }
    }
}

bool scheduler_run(Build *build, Diag *err)
{
    if (!work_graph_rank(&build->graph, expected_ms, build, err))
        return false;
    Scheduler scheduler = {
        .build = build,
        .local = local_runner_new(build->request->layout, &build->request->options),
        .guessed_memory_mb = UNKNOWN_MEMORY_MB,
        .memory_kills = os_out_of_memory_kills(),
        .next_tick_ns = os_steady_ns() + TICK_MS * INT64_C(1000000),
        .err = err,
    };
    run_loop(&scheduler);
    build->incomplete |= scheduler.done < build->graph.work_count;

    local_runner_free(scheduler.local);
    for (size_t i = 0; i < QUEUE_COUNT; i++) {
        while (scheduler.queues[i].count)
            free_slot(vec_pop(&scheduler.queues[i]).task);
        vec_free(&scheduler.queues[i]);
    }
    vec_free(&scheduler.running);
    vec_free(&scheduler.saving);
    return !scheduler.broken;
}
