#include "exec/local.h"

#include "base/fs.h"
#include "base/limits.h"
#include "base/path.h"
#include "exec/sandbox.h"
#include "os/link.h"
#include "os/machine.h"
#include "os/process.h"
#include "os/thread.h"
#include "os/traits.h"

#include <stdatomic.h>

enum { MOST_OUTPUT = 1 << 20 }; /* bytes that are kept of what a command prints */
enum { WATCH_MS = 200 };

/* The runner's lock guards the fields from `job` on. */
typedef struct {
    LocalRunner *runner;
    OsThread thread;
    Str dir;
    OsFile capture; /* kept open from job to job */

    Job *job; /* NULL while idle */
    bool sandboxed, isolated, cancelled;
    OsProcess *process;
    Str last_mnemonic;
    OsCond wake;
} Worker;

typedef struct {
    Strategy strategy;
    LocalRunner *runner;
} LocalStrategy;

struct LocalRunner {
    Arena arena;
    LocalStrategy strategies[PLACE_COUNT];
    Str dir, debug_dir;
    const ExecOptions *options;
    atomic_uint sandboxes_kept;

    OsMutex lock;
    VEC(Worker *) workers;
    bool closing;
};

static const char *const *c_list(Arena *arena, StrList words)
{
    const char **list = ARENA_ARRAY(arena, const char *, words.count + 1);
    for (size_t i = 0; i < words.count; i++)
        list[i] = words.items[i].ptr;
    return list;
}

/* As in Bazel, a command has a TMPDIR that is no part of its key. */
static StrList environment_of(Job *job, Str root)
{
    StrList env = spawn_words_at(&job->arena, job->spawn.env, root);
    for (const char *const *name = os_traits.temp_variables; *name; name++) {
        if (spawn_env_get(job->spawn.env, str_from(*name)).ptr)
            continue;
        const char *dir = os_getenv(*name);
        Str variable = str_format(&job->arena, "%s=%s", *name, dir && *dir ? dir : os_temp_dir());
        vec_push(&job->arena, &env, variable);
    }
    return env;
}

static void set_process(Worker *worker, OsProcess *process)
{
    os_mutex_lock(&worker->runner->lock);
    worker->process = process;
    if (process && worker->cancelled)
        os_kill_tree(process);
    os_mutex_unlock(&worker->runner->lock);
}

static bool is_flooded(OsFile out)
{
    OsStat stat;
    return os_file_stat(out, &stat) == OS_OK && stat.size > MIB(LIMIT_PRINTED_MIB);
}

/* Like os_wait, but kills a command that would fill the disk with what it prints. */
static OsError watch(OsProcess *process, OsFile out, uint32_t timeout_ms, OsExit *end)
{
    for (;;) {
        uint32_t turn_ms = MIN(timeout_ms, WATCH_MS);
        OsError error = os_wait(process, turn_ms, end);
        if (error != OS_TIMEOUT || (timeout_ms != OS_FOREVER && !(timeout_ms -= turn_ms)))
            return error;
        if (is_flooded(out))
            os_kill_tree(process);
    }
}

static OsError wait_for(OsProcess *process, Job *job, OsFile out, OsExit *end)
{
    const Spawn *spawn = &job->spawn;
    OsError error = watch(process, out, spawn->timeout_ms ? spawn->timeout_ms : OS_FOREVER, end);
    if (error != OS_TIMEOUT)
        return error;
    job->result.timed_out = true;
    os_ask_to_stop(process);
    if (watch(process, out, spawn->grace_ms, end) == OS_TIMEOUT)
        os_kill_tree(process);
    return os_wait(process, OS_FOREVER, end);
}

static bool run_process(Worker *worker, Job *job, Str root, OsFile out)
{
    Arena *arena = &job->arena;
    OsCommand command = {.argv = c_list(arena, spawn_words_at(arena, job->spawn.argv, root)),
                         .env = c_list(arena, environment_of(job, root)),
                         .dir = str_cstr(arena, path_join(arena, root, job->spawn.dir)),
                         .out = out,
                         .err = out,
                         .starts_afresh = true};
    if (worker->isolated && os_can_isolate())
        command.isolation =
            sandbox_isolation(job, root, worker->runner->options->sandbox_writable_paths);
    int64_t start = os_steady_ns();
    OsProcess *process;
    OsExit end = {0};
    OsError error = os_spawn(&command, &process);
    if (!error) {
        set_process(worker, process);
        error = wait_for(process, job, out, &end);
        set_process(worker, NULL);
        os_process_free(process);
    }
    job->result.duration_ms = (uint32_t)((os_steady_ns() - start) / 1000000);
    job->result.exit_code = end.code;
    job->result.signal = end.signal;
    job->result.peak_memory = end.peak_memory;
    if (!error && is_flooded(out)) {
        os_truncate(out, job->spawn.log.len ? MOST_OUTPUT : 0);
        diag_set(&job->err, "too-much-output", NO_LOC, "the command printed more than %d MiB",
                 LIMIT_PRINTED_MIB);
        return diag_fix(&job->err, "make it print less, or send that to a declared output");
    }
    return !error || diag_set(&job->err, "cannot-run", NO_LOC, "cannot run '%s': %s",
                              command.argv[0], os_error_text(error));
}

static bool run_to_log(Worker *worker, Job *job, Str root)
{
    Str path = site_path(&job->arena, job->site, job->spawn.log);
    OsFile log;
    OsError error = os_open(OS_CWD, path.ptr, OS_OPEN_APPEND, &log);
    if (error)
        return fs_fail(&job->err, "write", path, error);
    bool ok = run_process(worker, job, root, log);
    os_close(log);
    return ok;
}

static OsError take_output(OsFile capture, Job *job)
{
    OsStat stat;
    OsError error = os_file_stat(capture, &stat);
    if (error || stat.size == 0)
        return error;
    Buf text = {.arena = &job->arena};
    size_t wanted = job->spawn.needs_whole_output ? stat.size : MIN(stat.size, MOST_OUTPUT);
    size_t got = 0;
    if (!(error = os_seek(capture, 0)))
        error = os_read(capture, buf_extend(&text, wanted), wanted, &got);
    text.len = got;
    if (stat.size > wanted)
        buf_format(&text, "\n(%llu more bytes are left out)\n",
                   (unsigned long long)(stat.size - wanted));
    job->result.output = buf_str(&text);
    return error ? error : os_truncate(capture, 0);
}

static bool run_and_capture(Worker *worker, Job *job, Str root)
{
    OsError error = OS_OK;
    if (worker->capture.handle == OS_NO_FILE.handle) {
        Str path = path_join(&job->arena, worker->dir, STR("output"));
        if (!fs_make_dirs(worker->dir, &job->err) || !fs_remove(path, &job->err))
            return false;
        error = os_open(OS_CWD, path.ptr, OS_OPEN_APPEND, &worker->capture);
    }
    if (!error && !run_process(worker, job, root, worker->capture))
        return false;
    if (!error)
        error = take_output(worker->capture, job);
    return !error || fs_fail(&job->err, "capture output in", worker->dir, error);
}

/* Leaves links alone, hard ones too, as they may lead to a source. */
static bool make_read_only(Job *job, Str path, OsKind kind)
{
    if (kind == OS_KIND_DIR) {
        Listing listing;
        if (!fs_list(&job->arena, path, &listing, &job->err))
            return false;
        for (size_t i = 0; i < listing.count; i++)
            if (!make_read_only(job, path_join(&job->arena, path, listing.items[i].name),
                                listing.items[i].kind))
                return false;
    } else if (kind != OS_KIND_FILE || os_link_is_hard(path.ptr)) {
        return true;
    }
    OsError error = os_set_mode(OS_CWD, path.ptr, 0555);
    return !error || fs_fail(&job->err, "protect", path, error);
}

/* Hashing here keeps large files off the scheduler's thread. */
static bool seal_outputs(Job *job)
{
    job->result.outputs = ARENA_ARRAY(&job->arena, FileState, job->spawn.outputs.count);
    for (size_t i = 0; i < job->spawn.outputs.count; i++) {
        Str path = site_path(&job->arena, job->site, job->spawn.outputs.items[i].path);
        OsStat stat;
        os_lstat(OS_CWD, path.ptr, &stat);
        if (!make_read_only(job, path, stat.kind))
            return false;
        FileState state, unknown = {.mark = MARK_RACY};
        bool hashed;
        if (stat.kind == OS_KIND_FILE &&
            !file_state_read(OS_CWD, path.ptr, VIEW_OUTPUT, &unknown, &state, &hashed))
            job->result.outputs[i] = state;
    }
    return true;
}

/* A sandbox has made its own, but for those with an absolute path. */
static bool make_output_dirs(Job *job, Str root, bool sandboxed)
{
    for (size_t i = 0; i < job->spawn.outputs.count; i++) {
        SpawnOutput output = job->spawn.outputs.items[i];
        if (output.kind == OUTPUT_FILE || (sandboxed && !path_is_absolute(output.path)))
            continue;
        Str path = path_join(&job->arena, root, output.path);
        if (!fs_remove(path, &job->err) || !fs_make_dirs(path, &job->err))
            return false;
    }
    return true;
}

/* One that the user has placed, by an absolute path, is left for them to look at. */
static bool remove_scratch(Job *job, Str root)
{
    for (size_t i = 0; i < job->spawn.outputs.count; i++) {
        SpawnOutput output = job->spawn.outputs.items[i];
        if (output.kind == OUTPUT_SCRATCH && !path_is_absolute(output.path) &&
            !fs_remove(path_join(&job->arena, root, output.path), &job->err))
            return false;
    }
    return true;
}

static bool keep_sandbox(LocalRunner *runner, Job *job, Str root)
{
    Str kept = str_format(&job->arena, STR_FMT "/%u", STR_ARG(runner->debug_dir),
                          ++runner->sandboxes_kept);
    if (!fs_make_dirs(runner->debug_dir, &job->err))
        return false;
    OsError error = os_rename(root.ptr, kept.ptr);
    job->result.kept = kept;
    return !error || fs_fail(&job->err, "keep", root, error);
}

static bool run_job(Worker *worker, Job *job, bool sandboxed)
{
    Str root = sandboxed ? str_format(&job->arena, STR_FMT "/execroot/" STR_FMT,
                                      STR_ARG(worker->dir), STR_ARG(job->site->workspace_name))
                         : job->site->root;
    job->result = (SpawnResult){.root = root};
    if ((sandboxed && !sandbox_stage(job, root)) || !make_output_dirs(job, root, sandboxed) ||
        !(job->spawn.log.len ? run_to_log : run_and_capture)(worker, job, root) ||
        (sandboxed && !sandbox_collect(job, root)))
        return false;

    bool failed = job->result.exit_code != 0 || job->result.timed_out;
    if (failed && sandboxed && worker->runner->options->sandbox_debug)
        return keep_sandbox(worker->runner, job, root);
    return remove_scratch(job, root) &&
           (failed || !job->spawn.read_only_outputs || seal_outputs(job));
}

static void work(void *argument)
{
    Worker *worker = argument;
    LocalRunner *runner = worker->runner;
    for (;;) {
        os_mutex_lock(&runner->lock);
        while (!worker->job && !runner->closing)
            os_cond_wait(&worker->wake, &runner->lock);
        Job *job = worker->job;
        bool sandboxed = worker->sandboxed;
        os_mutex_unlock(&runner->lock);
        if (!job)
            return;

        bool ran = run_job(worker, job, sandboxed);
        os_mutex_lock(&runner->lock);
        worker->job = NULL;
        os_mutex_unlock(&runner->lock);
        job_finish(job, ran ? SPAWN_DONE : SPAWN_ERROR);
    }
}

static Worker *hire_worker(LocalRunner *runner, Diag *err)
{
    if (runner->workers.count == 0 && !fs_remove(runner->debug_dir, err))
        return NULL;
    Worker *worker = ARENA_NEW(&runner->arena, Worker);
    worker->runner = runner;
    worker->capture = OS_NO_FILE;
    worker->dir =
        str_format(&runner->arena, STR_FMT "/%zu", STR_ARG(runner->dir), runner->workers.count + 1);
    OsError error = os_thread_start(work, worker, &worker->thread);
    if (error) {
        fs_fail(err, "start a thread for", worker->dir, error);
        return NULL;
    }
    vec_push(&runner->arena, &runner->workers, worker);
    return worker;
}

/* Actions of one kind share most of their inputs, and so most of a sandbox. */
static Worker *idle_worker(const LocalRunner *runner, Str mnemonic)
{
    Worker *best = NULL;
    for (size_t i = 0; i < runner->workers.count; i++) {
        Worker *worker = runner->workers.items[i];
        if (!worker->job && str_equal(worker->last_mnemonic, mnemonic))
            return worker;
        if (!worker->job && !best)
            best = worker;
    }
    return best;
}

static void start(Strategy *strategy, Job *job)
{
    LocalRunner *runner = ((LocalStrategy *)strategy)->runner;
    bool sandboxed = strategy->kind == RAN_SANDBOXED;
    if (sandboxed && job->spawn.no_sandbox) {
        job_finish(job, SPAWN_DECLINED);
        return;
    }
    os_mutex_lock(&runner->lock);
    Worker *worker = idle_worker(runner, job->spawn.mnemonic);
    if (worker || (worker = hire_worker(runner, &job->err))) {
        worker->job = job;
        worker->sandboxed = sandboxed || job->site->is_private;
        worker->isolated = strategy == local_runner_strategy(runner, PLACE_SANDBOX);
        worker->cancelled = false;
        worker->last_mnemonic = job->spawn.mnemonic;
    }
    os_mutex_unlock(&runner->lock);
    if (worker)
        os_cond_signal(&worker->wake);
    else
        job_finish(job, SPAWN_ERROR);
}

static void cancel(Strategy *strategy, Job *job)
{
    LocalRunner *runner = ((LocalStrategy *)strategy)->runner;
    os_mutex_lock(&runner->lock);
    for (size_t i = 0; i < runner->workers.count; i++) {
        Worker *worker = runner->workers.items[i];
        if (worker->job != job)
            continue;
        worker->cancelled = true;
        if (worker->process)
            os_kill_tree(worker->process);
    }
    os_mutex_unlock(&runner->lock);
}

LocalRunner *local_runner_new(const Layout *layout, const ExecOptions *options)
{
    LocalRunner *runner = mem_alloc(sizeof *runner);
    Strategy sandbox = {"sandboxed", start, cancel, .kind = RAN_SANDBOXED};
    runner->strategies[PLACE_SANDBOX] = runner->strategies[PLACE_LINKS] =
        (LocalStrategy){sandbox, runner};
    runner->strategies[PLACE_LOCAL] =
        (LocalStrategy){{"local", start, cancel, .kind = RAN_LOCALLY}, runner};
    runner->dir = path_join(&runner->arena, layout->output_base, STR("sandbox"));
    runner->debug_dir = path_join(&runner->arena, runner->dir, STR("debug"));
    runner->options = options;
    return runner;
}

Strategy *local_runner_strategy(LocalRunner *runner, Place place)
{
    return &runner->strategies[place].strategy;
}

void local_runner_free(LocalRunner *runner)
{
    os_mutex_lock(&runner->lock);
    runner->closing = true;
    os_mutex_unlock(&runner->lock);
    for (size_t i = 0; i < runner->workers.count; i++) {
        Worker *worker = runner->workers.items[i];
        os_cond_signal(&worker->wake);
        os_thread_join(worker->thread);
        os_close(worker->capture);
    }
    arena_free(&runner->arena);
    mem_free(runner);
}
