#include "remote/lane.h"

#include "base/fs.h"
#include "os/process.h"

/* With no network there is nothing else to wait for. */
static Errand *take_errands(Lane *lane, bool *is_closing)
{
    os_mutex_lock(&lane->lock);
    while (!lane->loop && !lane->first && !lane->is_closing)
        os_cond_wait(&lane->posted, &lane->lock);
    Errand *first = lane->first;
    lane->first = NULL;
    *is_closing = lane->is_closing;
    os_mutex_unlock(&lane->lock);
    return first;
}

static void work(void *argument)
{
    Lane *lane = argument;
    os_survive_broken_connections();
    for (bool is_closing = false; !is_closing;) {
        for (Errand *errand = take_errands(lane, &is_closing), *next; errand; errand = next) {
            next = errand->next;
            errand->run(errand);
        }
        if (lane->loop && !is_closing)
            lane->plugin->run(lane->loop, lane->tend(lane->context));
    }
}

static void wake(Lane *lane)
{
    if (lane->loop)
        lane->plugin->wake(lane->loop);
    else
        os_cond_signal(&lane->posted);
}

static bool start(Lane *lane, Diag *err)
{
    if (lane->open_plugin && !(lane->plugin = lane->open_plugin(err)))
        return false;
    if (lane->plugin && !lane->loop && !(lane->loop = lane->plugin->loop_new()))
        return fs_fail(err, "start", STR("libcurl"), OS_NO_MEMORY);
    OsError error = os_thread_start(work, lane, &lane->thread);
    lane->is_running = !error;
    return !error || fs_fail(err, "start", STR("a thread"), error);
}

bool lane_post(Lane *lane, Errand *errand, Diag *err)
{
    if (!lane->is_running && !start(lane, err))
        return false;
    errand->next = NULL;
    os_mutex_lock(&lane->lock);
    bool was_idle = !lane->first;
    *(was_idle ? &lane->first : &lane->last->next) = errand;
    lane->last = errand;
    os_mutex_unlock(&lane->lock);
    if (was_idle)
        wake(lane);
    return true;
}

void lane_halt(Lane *lane, Halt halt)
{
    if (lane->halt == halt)
        return;
    lane->halt = halt;
    if (lane->is_running)
        wake(lane);
}

void lane_close(Lane *lane)
{
    if (lane->is_running) {
        os_mutex_lock(&lane->lock);
        lane->is_closing = true;
        os_mutex_unlock(&lane->lock);
        wake(lane);
        os_thread_join(lane->thread);
    }
    if (lane->loop)
        lane->plugin->loop_free(lane->loop);
}

void ask_begin(Ask *ask, void (*then)(Ask *ask))
{
    assert(ask->holds == 0);
    ask->then = then;
    ask->holds = 1;
    ask->fault = FAULT_NONE;
}

void ask_release(Ask *ask)
{
    if (--ask->holds == 0)
        ask->then(ask);
}

bool ask_fail(Ask *ask, Fault fault, const char *format, ...)
{
    if (fault <= ask->fault)
        return false;
    va_list arguments;
    va_start(arguments, format);
    ask->fault = fault;
    ask->reason = str_vformat(ask->arena, format, arguments);
    va_end(arguments);
    return false;
}
