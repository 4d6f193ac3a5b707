#include "cli/front.h"

#include "analysis/analysis.h"
#include "base/path.h"
#include "cc/cc.h"
#include "cli/console.h"
#include "cli/wording.h"
#include "os/machine.h"
#include "os/process.h"
#include "query/genquery.h"
#include "repo/repo.h"
#include "rules/rules.h"

#include <stdlib.h>

enum { TICK_MS = 100, TICKS_TO_HEED_INTERRUPT = 10, MAX_THREADS = 1024 };

static void show_status(const Front *front)
{
    size_t packages = loader_package_count(front->loader);
    size_t targets = analysis_target_count(front->root);
    Buf text = {0};
    console_paint(&text, COLOR_GREEN, STR("Analyzing:"));
    buf_format(&text, " %zu package%s loaded, %zu target%s configured\n", packages,
               plural(packages), targets, plural(targets));
    console_set_status(buf_str(&text));
    buf_free(&text);
}

/* An interrupt only keeps new nodes from starting, and one in a long Starlark loop could run for
 * hours. Stored state is made to survive a kill, so the process can just end. */
static _Noreturn void abandon_work(void)
{
    Diag err;
    diag_interrupted(&err);
    console_set_status(STR(""));
    _Exit((int)console_fail(&err));
}

static void tick(void *argument)
{
    Front *front = argument;
    os_mutex_lock(&front->ticker.lock);
    unsigned ticks_since_interrupt = 0;
    while (front->ticker.is_running) {
        if (os_cond_wait_for(&front->ticker.stop, &front->ticker.lock, TICK_MS))
            continue;
        if (os_interrupted() && ++ticks_since_interrupt > TICKS_TO_HEED_INTERRUPT)
            abandon_work();
        show_status(front);
    }
    os_mutex_unlock(&front->ticker.lock);
}

static void start_ticker(Front *front)
{
    front->ticker.is_running = true;
    if (os_thread_start(tick, front, &front->ticker.thread) != OS_OK)
        front->ticker.is_running = false;
}

static void stop_ticker(Front *front)
{
    if (!front->ticker.is_running)
        return;
    os_mutex_lock(&front->ticker.lock);
    front->ticker.is_running = false;
    os_cond_signal(&front->ticker.stop);
    os_mutex_unlock(&front->ticker.lock);
    os_thread_join(front->ticker.thread);
    console_set_status(STR(""));
}

static unsigned thread_count(const Options *options)
{
    int64_t count;
    if (str_to_int(options_string(options, FLAG_LOADING_PHASE_THREADS), &count) && count > 0)
        return (unsigned)MIN(count, MAX_THREADS);
    return os_core_count();
}

/* Repositories that cannot be had are listed in one error, so that one run names them all. */
static bool hold_missing_repository(void *root, const Diag *err)
{
    return repo_hold_missing(root, err);
}

Loader *front_new_loader(Task *root, const Options *options)
{
    Loader *loader = loader_new(root, options);
    repo_install(root, loader);
    analysis_install(root, loader);
    rules_install(loader);
    cc_install(loader);
    loader_add_rule(loader, &genquery_rule);
    return loader;
}

bool front_open(Front *front, Invocation *inv, Diag *err)
{
    if (front->is_open)
        return true;
    assert(!front->graph);
    if (!invocation_lock(inv, err))
        return false;
    front->graph = graph_new(&inv->layout, thread_count(inv->options));
    front->root = graph_root_task(front->graph);
    front->loader = front_new_loader(front->root, inv->options);
    front->is_open = true;
    console_hold_errors(hold_missing_repository, front->root);
    start_ticker(front);
    return true;
}

bool front_start(Front *front, Invocation *inv, Diag *err)
{
    if (!front_open(front, inv, err))
        return false;
    front->has_started = front->has_started || repo_start(front->root, err);
    return front->has_started;
}

void front_close(Front *front)
{
    if (!front->is_open)
        return;
    graph_finish(front->graph);
    stop_ticker(front);
    console_hold_errors(NULL, NULL);
    Diag missing;
    if (console_first_error() && repo_missing_error(front->root, &missing))
        console_fail(&missing);
    front->packages_loaded = loader_package_count(front->loader);
    front->targets_configured = analysis_target_count(front->root);
    front->is_open = false;
}

PackageId front_base_package(const Invocation *inv)
{
    Str below = {0};
    path_is_under(inv->layout.working_dir, inv->layout.workspace, &below);
    return (PackageId){.path = sym_intern(below)};
}
