#include "exec/scheduler.h"

#include "exec/action.h"
#include "exec/keys.h"
#include "exec/local.h"
#include "exec/task_queue.h"
#include "exec/test_task.h"
#include "os/machine.h"
#include "os/process.h"
#include "os/thread.h"

enum {
    TICK_MS = 100,
    VISITS_PER_TICK = 1024,

    /* Guesses, for a command that has never run. */
    UNKNOWN_DURATION_MS = 1000,
    UNKNOWN_MEMORY_MB = 250,
};

typedef struct JobInbox {
    OsMutex lock;
    OsCond filled;
    Job *first;
} JobInbox;

/* Tests have their own, so that one held back by --local_test_jobs holds up no action. */
typedef enum { QUEUE_ACTIONS, QUEUE_TESTS, QUEUE_EXCLUSIVE, QUEUE_COUNT } QueueKind;

typedef struct {
    Task task; /* first, as its job is in it */
    QueueKind queue;
    Strategy *chain[1 + PLACE_COUNT];
    size_t chain_length, offered; /* to chain[offered] */
    int64_t admitted_ns;
    bool cancelled;
} Slot;

typedef struct {
    Build *build;
    LocalRunner *local;
    JobInbox inbox;
    TaskQueue queues[QUEUE_COUNT];
    VEC(Slot *) running; /* oldest first */
    size_t running_from[QUEUE_COUNT];
    Amounts in_use;
    size_t done;
    int64_t next_tick_ns;
    Diag *err;
    bool broken;
} Scheduler;

void job_finish(Job *job, SpawnStatus status)
{
    JobInbox *inbox = job->inbox;
    os_mutex_lock(&inbox->lock);
    job->status = status;
    job->next = inbox->first;
    inbox->first = job;
    os_mutex_unlock(&inbox->lock);
    os_cond_signal(&inbox->filled);
}

static Job *take_finished(JobInbox *inbox)
{
    os_mutex_lock(&inbox->lock);
    if (!inbox->first)
        os_cond_wait_for(&inbox->filled, &inbox->lock, TICK_MS);
    Job *first = inbox->first;
    inbox->first = NULL;
    os_mutex_unlock(&inbox->lock);
    return first;
}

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

static void enqueue(Scheduler *scheduler, Slot *slot)
{
    NodeId node = slot->task.node;
    uint64_t urgency = pair_key(scheduler->build->graph.nodes[node].remaining_ms, ~node);
    task_queue_push(&scheduler->queues[slot->queue], (QueuedTask){urgency, slot});
}

static void enqueue_new(Scheduler *scheduler, const Task *task)
{
    Build *build = scheduler->build;
    Slot *slot = mem_alloc(sizeof *slot);
    slot->task = *task;
    slot->queue = task->traits.exclusive       ? QUEUE_EXCLUSIVE
                  : is_test(build, task->node) ? QUEUE_TESTS
                                               : QUEUE_ACTIONS;
    const ActionRecord *record = last_record(build, task->node);
    double *needs = slot->task.traits.needs.of;
    if (needs[RESOURCE_CPU] == 0)
        needs[RESOURCE_CPU] = 1;
    if (needs[RESOURCE_MEMORY] == 0)
        needs[RESOURCE_MEMORY] = record ? record->peak_memory_mb : UNKNOWN_MEMORY_MB;
    enqueue(scheduler, slot);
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
        running[i] = (struct RunningAction){slot->task.message, slot->chain[slot->offered]->name,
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

/* The most urgent task is never passed over for a smaller one, which could starve it. */
static TaskQueue *queue_to_serve(Scheduler *scheduler)
{
    const Settings *settings = scheduler->build->settings;
    TaskQueue *actions = &scheduler->queues[QUEUE_ACTIONS],
              *tests = &scheduler->queues[QUEUE_TESTS];
    if (scheduler->running.count >= settings->jobs || scheduler->running_from[QUEUE_EXCLUSIVE])
        return NULL;
    TaskQueue *best = actions->count ? actions : NULL;
    if (tests->count && scheduler->running_from[QUEUE_TESTS] < settings->test_jobs &&
        (!best || tests->items[0].urgency > best->items[0].urgency))
        best = tests;
    if (best)
        return fits(scheduler, &((Slot *)best->items[0].task)->task.traits.needs) ? best : NULL;
    TaskQueue *exclusive = &scheduler->queues[QUEUE_EXCLUSIVE];
    return exclusive->count && scheduler->running.count == 0 ? exclusive : NULL;
}

static void account(Scheduler *scheduler, const Slot *slot, int sign)
{
    for (size_t i = 0; i < MOST_RESOURCES; i++)
        scheduler->in_use.of[i] += sign * slot->task.traits.needs.of[i];
    scheduler->running_from[slot->queue] += (size_t)sign;
}

static void choose_strategies(Scheduler *scheduler, Slot *slot)
{
    const Build *build = scheduler->build;
    const Spawn *spawn = &slot->task.job.spawn;
    Places places = settings_places(build->settings, spawn->mnemonic, slot->task.message);
    slot->offered = slot->chain_length = 0;
    if (build->request->cache && !spawn->no_cache)
        slot->chain[slot->chain_length++] = build->request->cache;
    for (size_t i = 0; i < places.count; i++)
        slot->chain[slot->chain_length++] =
            local_runner_strategy(scheduler->local, places.items[i]);
}

static void offer(Slot *slot)
{
    Strategy *strategy = slot->chain[slot->offered];
    strategy->start(strategy, &slot->task.job);
}

static void start(Scheduler *scheduler, Slot *slot)
{
    Build *build = scheduler->build;
    Task *task = &slot->task;
    arena_reset(&task->job.arena);
    task->job = (Job){.site = build->site, .arena = task->job.arena, .inbox = &scheduler->inbox};
    task->job.spawn.no_sandbox = task->traits.no_sandbox;
    task->job.spawn.no_cache = task->traits.no_cache;
    task->start_ns = os_file_clock_ns();
    task->observations = build->table.observations;
    task->leftovers_removed = build->leftovers_removed;
    if (!kind_of(build, task->node)->prepare(build, task)) {
        end_node(scheduler, task->node, task_fail(build, task));
        free_slot(slot);
        return;
    }

    const ExecListener *listener = &build->request->listener;
    if (listener->started) {
        ExecCommand command = build_command_of(build, task);
        listener->started(listener->context, &command);
    }
    slot->admitted_ns = os_steady_ns();
    account(scheduler, slot, 1);
    vec_push(NULL, &scheduler->running, slot);
    choose_strategies(scheduler, slot);
    offer(slot);
}

static void release(Scheduler *scheduler, const Slot *slot)
{
    size_t at = 0;
    while (scheduler->running.items[at] != slot)
        at++;
    for (scheduler->running.count--; at < scheduler->running.count; at++)
        scheduler->running.items[at] = scheduler->running.items[at + 1];
    account(scheduler, slot, -1);
}

static Step conclude(Scheduler *scheduler, Slot *slot)
{
    Build *build = scheduler->build;
    Task *task = &slot->task;
    Job *job = &task->job;
    if (job->status == SPAWN_DECLINED) {
        diag_set(&job->err, "no-strategy", NO_LOC,
                 STR_FMT " must run without a sandbox, and no other strategy is allowed",
                 STR_ARG(task->message));
        diag_fix(&job->err, "add --strategy=" STR_FMT "=sandboxed,local",
                 STR_ARG(job->spawn.mnemonic));
    } else if (job->status == SPAWN_ERROR) {
        diag_note(&job->err, NO_LOC, "in: " STR_FMT, STR_ARG(task->message));
    }
    if (job->status != SPAWN_DONE)
        return task_fail(build, task);

    const Strategy *strategy = slot->chain[slot->offered];
    build->result->ran_sandboxed +=
        strategy == local_runner_strategy(scheduler->local, PLACE_SANDBOX);
    build->result->ran_local += strategy == local_runner_strategy(scheduler->local, PLACE_LOCAL);
    build->graph.nodes[task->node].flags |= NODE_STIRRED;
    build->graph.nodes[task->node].elapsed_ms += job->result.duration_ms;
    Step step = kind_of(build, task->node)->conclude(build, task);
    for (size_t i = 0; task->recorded && i < slot->offered; i++)
        if (slot->chain[i]->save)
            slot->chain[i]->save(slot->chain[i], job);
    return step;
}

static void take_back(Scheduler *scheduler, Slot *slot)
{
    const Job *job = &slot->task.job;
    if (job->status == SPAWN_DECLINED && slot->offered + 1 < slot->chain_length &&
        !slot->cancelled) {
        slot->offered++;
        offer(slot);
        return;
    }
    release(scheduler, slot);

    /* One that was done before the cancellation reached it is worth keeping. */
    if (slot->cancelled && (job->status != SPAWN_DONE || job->result.exit_code != 0)) {
        free_slot(slot);
        return;
    }
    Step step = conclude(scheduler, slot);
    if (step == STEP_SPAWN) {
        enqueue(scheduler, slot);
        return;
    }
    end_node(scheduler, slot->task.node, step);
    free_slot(slot);
}

static void cancel_running(Scheduler *scheduler)
{
    for (size_t i = 0; i < scheduler->running.count; i++) {
        Slot *slot = scheduler->running.items[i];
        if (!slot->cancelled)
            slot->chain[slot->offered]->cancel(slot->chain[slot->offered], &slot->task.job);
        slot->cancelled = true;
    }
}

static void run_loop(Scheduler *scheduler)
{
    Build *build = scheduler->build;
    for (;;) {
        tick(scheduler);
        visit_ready(scheduler);
        for (TaskQueue *queue; !build->stopping && (queue = queue_to_serve(scheduler));)
            start(scheduler, task_queue_pop(queue));
        if (scheduler->running.count == 0)
            return;

        if (!scheduler->broken && !journal_flush(build->journal, scheduler->err))
            scheduler->broken = build->stopping = true;
        if (build->stopping)
            cancel_running(scheduler);
        for (Job *job = take_finished(&scheduler->inbox), *next; job; job = next) {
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
        .local = local_runner_new(build->request->layout, build->request->options.sandbox_debug),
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
    return !scheduler.broken;
}
