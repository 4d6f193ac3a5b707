/* Running nodes on a pool of threads. Functions here hold the graph's lock unless they take it. */
#include "graph/node.h"
#include "os/process.h"

enum {
    /* Nodes computed within one another on a thread. Deeper ones go to another thread. */
    NESTING_PER_THREAD = 200,

    /* Threads beyond the cores that stand in for blocked ones. More start only when nothing else
     * can run, up to the limit. */
    SPARE_THREADS = 16,
    THREAD_LIMIT = 256,

    /* Bounds the downloads and child processes that run at once. */
    LENDING_LIMIT = 8,
};

/* What graph_continue returns. */
static const char continues;

static void work(void *argument);

static void enqueue(Graph *graph, Node *node)
{
    node->state = NODE_QUEUED;
    vec_push(NULL, &graph->queue, node);
}

static bool is_claimable(const Node *node)
{
    return node->state == NODE_NEW || node->state == NODE_QUEUED;
}

static const Diag *keep_diag(const Diag *diag)
{
    return arena_copy(arena_forever(), diag, sizeof *diag);
}

static void end_wait(Graph *graph, Wait *wait)
{
    Task *task = wait->task;
    wait->over = true;
    if (task->blocked == wait) {
        graph->active++;
        os_cond_signal(&task->wake);
    } else if (--task->pending == 0) {
        enqueue(graph, task->node);
    }
}

static void break_wait(Graph *graph, Wait *wait, const Diag *why)
{
    Wait **slot = &wait->node->waits;
    while (*slot != wait)
        slot = &(*slot)->next;
    *slot = wait->next;
    wait->failure = keep_diag(why);
    wait->task->has_broken_await |= wait->task->blocked != wait;
    end_wait(graph, wait);
}

static void begin_wait(Wait *wait, Task *task, Node *node)
{
    *wait = (Wait){.task = task, .node = node, .next = node->waits};
    node->waits = wait;
}

/* Sets one more thread to work, unless that would take more than `limit`. */
static bool add_worker(Graph *graph, size_t limit)
{
    if (graph->idle > 0) {
        graph->idle--;
        graph->wakeups++;
        os_cond_signal(&graph->work);
    } else {
        OsThread thread;
        if (graph->threads.count >= limit || os_thread_start(work, graph, &thread) != OS_OK)
            return false;
        vec_push(NULL, &graph->threads, thread);
    }
    graph->active++;
    return true;
}

/* Call after anything that adds work or stops a thread. */
static void dispatch(Graph *graph)
{
    if (graph->stopping)
        return;
    if (graph->queue.count > 0 && graph->active < graph->cores)
        add_worker(graph, graph->cores + SPARE_THREADS);

    while (graph->active == 0 && graph->lending == 0) {
        Stall stall = stall_explain(graph);
        if (!stall.queued) {
            break_wait(graph, stall.wait, &stall.cycle);
            continue;
        }
        enqueue(graph, stall.queued);
        if (!add_worker(graph, graph->cores + THREAD_LIMIT)) {
            Diag err = {0};
            diag_set(&err, "nested-too-deep", NO_LOC,
                     "files and repositories need one another too deeply: %zu threads are waiting, "
                     "and no more can start",
                     graph->threads.count);
            break_wait(graph, stall.wait, &err);
        }
    }
}

static void free_task(Node *node)
{
    if (!node->task)
        return;
    arena_free(&node->task->arena);
    vec_free(&node->task->named);
    mem_free(node->task->awaits);
    mem_free(node->task);
    node->task = NULL;
}

static void finish(Graph *graph, Node *node)
{
    node->state = NODE_DONE;
    graph->computed++;
    for (Wait *wait = node->waits; wait; wait = wait->next)
        end_wait(graph, wait);
    node->waits = NULL;
}

/* False if all that the task named has finished already. */
static bool suspend(Graph *graph, Task *task)
{
    task->awaits = mem_resize(task->awaits, MAX(task->named.count, 1) * sizeof(Wait));
    task->await_count = 0;
    task->has_broken_await = false;
    for (size_t i = 0; i < task->named.count; i++) {
        if (task->named.items[i]->state != NODE_DONE)
            begin_wait(&task->awaits[task->await_count++], task, task->named.items[i]);
    }
    task->named.count = 0;
    task->pending = task->await_count;

    /* Those that are queued already move up, so that the walk stays depth first. */
    for (size_t i = task->await_count; i-- > 0;) {
        if (is_claimable(task->awaits[i].node))
            enqueue(graph, task->awaits[i].node);
    }
    if (task->pending > 0)
        task->node->state = NODE_SUSPENDED;
    return task->pending > 0;
}

/* Runs without the lock. Returns false if the node continues. */
static bool run_step(Task *task)
{
    Node *node = task->node;
    Diag err = {0};
    const void *result = NULL;
    if (task->graph->stopping || os_interrupted())
        diag_interrupted(&err);
    else if (task->step)
        result = task->step(task, node->key, task->state, &err);
    else
        result = node->key.kind->compute(task, node->key, &err);
    if (result == &continues)
        return false;

    assert(result || err.name);
    node->result = result;
    node->failure = result ? NULL : keep_diag(&err);
    free_task(node);
    return true;
}

/* Claims the node, and runs it until it is done or suspended. Lets go of the lock meanwhile. */
static void run(Graph *graph, Node *node, unsigned nesting)
{
    node->state = NODE_RUNNING;
    if (!node->task) {
        node->task = mem_alloc(sizeof(Task));
        node->task->graph = graph;
        node->task->node = node;
    }
    Task *task = node->task;
    task->nesting = nesting;
    dispatch(graph);

    bool done;
    do {
        os_mutex_unlock(&graph->lock);
        done = run_step(task);
        os_mutex_lock(&graph->lock);
    } while (!done && !suspend(graph, task));
    if (done)
        finish(graph, node);
}

static void work(void *argument)
{
    Graph *graph = argument;
    os_mutex_lock(&graph->lock);
    for (;;) {
        while (!graph->stopping && graph->active <= graph->cores && graph->queue.count > 0) {
            Node *node = vec_pop(&graph->queue);
            if (node->state == NODE_QUEUED)
                run(graph, node, 0);
        }
        graph->active--;
        graph->idle++;
        dispatch(graph);
        while (!graph->stopping && graph->wakeups == 0)
            os_cond_wait(&graph->work, &graph->lock);
        if (graph->stopping)
            break;
        graph->wakeups--;
    }
    os_mutex_unlock(&graph->lock);
}

/* Sleeps until the node is done. Returns the reason if the wait was broken off. */
static const Diag *block(Graph *graph, Task *task, Node *node)
{
    Wait wait;
    begin_wait(&wait, task, node);
    task->blocked = &wait;
    vec_push(NULL, &graph->sleepers, task);
    graph->active--;
    dispatch(graph);
    while (!wait.over)
        os_cond_wait(&task->wake, &graph->lock);
    task->blocked = NULL;

    size_t at = 0;
    while (graph->sleepers.items[at] != task)
        at++;
    graph->sleepers.items[at] = vec_last(&graph->sleepers);
    graph->sleepers.count--;
    return wait.failure;
}

/* Takes the lock. Returns the reason if the node could not be waited for. */
static const Diag *claim_or_wait(Task *task, Node *node)
{
    Graph *graph = task->graph;
    const Diag *failure = NULL;
    os_mutex_lock(&graph->lock);
    task->needs = node;
    if (is_claimable(node)) {
        if (task->nesting < NESTING_PER_THREAD)
            run(graph, node, task->nesting + 1);
        else
            enqueue(graph, node);
    }
    if (node->state == NODE_DONE) {
        dispatch(graph);
    } else if (graph->stopping) {
        Diag err = {0};
        diag_interrupted(&err);
        failure = keep_diag(&err);
    } else {
        failure = block(graph, task, node);
    }
    task->needs = NULL;
    os_mutex_unlock(&graph->lock);
    return failure;
}

static const Diag *broken_await(const Task *task, const Node *node)
{
    for (size_t i = 0; task->has_broken_await && i < task->await_count; i++) {
        if (task->awaits[i].node == node && task->awaits[i].failure)
            return task->awaits[i].failure;
    }
    return NULL;
}

const void *graph_get(Task *task, NodeKey key, Diag *err)
{
    Node *node = node_for_key(task->graph, key);
    const Diag *failure = broken_await(task, node);
    if (!failure && node->state != NODE_DONE)
        failure = claim_or_wait(task, node);
    if (!failure)
        failure = node->failure;
    if (!failure)
        return node->result;
    *err = *failure;
    return NULL;
}

void graph_request(Task *task, NodeKey key)
{
    Graph *graph = task->graph;
    Node *node = node_for_key(graph, key);
    if (node->state != NODE_NEW)
        return;
    os_mutex_lock(&graph->lock);
    if (node->state == NODE_NEW) {
        enqueue(graph, node);
        dispatch(graph);
    }
    os_mutex_unlock(&graph->lock);
}

void graph_await(Task *task, NodeKey key)
{
    assert(task->node);
    Node *node = node_for_key(task->graph, key);
    if (node->state != NODE_DONE)
        vec_push(NULL, &task->named, node);
}

const void *graph_continue(Task *task, NodeStep step, void *state)
{
    task->step = step;
    task->state = state;
    return &continues;
}

void task_wait_begin(Task *task)
{
    Graph *graph = task->graph;
    os_mutex_lock(&graph->lock);
    task->lends_core = graph->lending < LENDING_LIMIT;
    graph->lending += task->lends_core;
    graph->active -= task->lends_core;
    dispatch(graph);
    os_mutex_unlock(&graph->lock);
}

void task_wait_end(Task *task)
{
    Graph *graph = task->graph;
    os_mutex_lock(&graph->lock);
    graph->lending -= task->lends_core;
    graph->active += task->lends_core;
    os_mutex_unlock(&graph->lock);
}

Graph *graph_new(const Layout *layout, unsigned threads)
{
    Graph *graph = ARENA_NEW(arena_forever(), Graph);
    graph->layout = layout;
    graph->root.graph = graph;
    graph->cores = MAX(threads, 1);
    graph->active = 1;
    return graph;
}

void graph_finish(Graph *graph)
{
    os_mutex_lock(&graph->lock);
    graph->stopping = true;
    for (size_t i = 0; i < graph->sleepers.count; i++) {
        Wait *wait = graph->sleepers.items[i]->blocked;
        Diag err = {0};
        diag_interrupted(&err);
        if (!wait->over)
            break_wait(graph, wait, &err);
    }
    os_cond_broadcast(&graph->work);
    os_mutex_unlock(&graph->lock);

    while (graph->threads.count > 0)
        os_thread_join(vec_pop(&graph->threads));
    node_visit_all(graph, free_task);
}

Task *graph_root_task(Graph *graph)
{
    return &graph->root;
}

size_t graph_node_count(Graph *graph)
{
    return graph->computed;
}

Arena *task_arena(Task *task)
{
    return &task->arena;
}

void task_set_context(Task *task, ContextSlot slot, void *context)
{
    task->graph->contexts[slot] = context;
}

void *task_context(const Task *task, ContextSlot slot)
{
    return task->graph->contexts[slot];
}

const Layout *task_layout(const Task *task)
{
    return task->graph->layout;
}
