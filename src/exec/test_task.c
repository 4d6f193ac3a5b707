#include "exec/test_task.h"

#include "base/fs.h"
#include "base/path.h"
#include "exec/cause.h"
#include "exec/coverage.h"
#include "exec/discovery.h"
#include "exec/keys.h"
#include "exec/staging.h"
#include "exec/test_spawn.h"
#include "exec/test_xml.h"

enum { FLAKY_ATTEMPTS = 3, MOST_LOG_IN_XML = 1 << 20 };

/* ActionRecord.outcome is the status of the last attempt, and above that the number of attempts. */
enum { OUTCOME_STATUS_BITS = 8 };

static TestRun *run_of(const Build *build, uint32_t id)
{
    return &build->tests->runs.items[id];
}

static const TestResult *test_of(const Build *build, const TestRun *run)
{
    return &build->result->tests.items[run->test];
}

static FileEntry *entry_of(Build *build, const TestRun *run, TestFile file)
{
    ArenaMark scratch = scratch_begin(build->arena);
    FileEntry *entry = file_table_entry(&build->table, test_file_path(scratch.arena, run, file));
    arena_release(scratch);
    return entry;
}

static const char *absolute_path(const Build *build, Arena *arena, const TestRun *run,
                                 TestFile file)
{
    return site_path(arena, build->site, test_file_path(arena, run, file)).ptr;
}

static const ActionRecord *last_record(Build *build, uint32_t id)
{
    return entry_of(build, run_of(build, id), TEST_FILE_LOG)->record;
}

/* Returns the words that the rule and the user added to the environment. */
static StrList fill_spawn(Build *build, Arena *arena, const TestRun *run, Spawn *spawn)
{
    const TestResult *test = test_of(build, run);
    TestSpec spec = {build->site, &build->request->options, build->settings,
                     run,         test->shard_count,        test->run_count};
    StrList variables = {0};
    test_spawn_fill(arena, &spec, spawn, &variables);
    keys_note_inherited(build, variables);
    return variables;
}

static bool may_reuse(const Build *build, const Task *task, TestStatus status)
{
    CacheTests choice = build->request->options.test.cache_results;
    if (task->traits.external || choice == CACHE_TESTS_NO)
        return false;
    return choice == CACHE_TESTS_YES ||
           (status == TEST_PASSED && test_of(build, run_of(build, task->id))->run_count == 1);
}

static void stop_if_failed(Build *build, TestStatus status)
{
    if (status != TEST_PASSED && !build->request->options.test.keep_going)
        build->stopping = true;
}

static Step visit(Build *build, Task *task)
{
    TestRun *run = run_of(build, task->id);
    const PlanTarget *target = plan_target(build->plan, run->target);
    task->owner = run->target;
    if (!build_read_traits(build, target->tags, task) ||
        !build_read_traits(build, target->exec_info, task))
        return task_fail(build, task);
    task->traits.exclusive |= build->settings->exclusive_tests;
    task->traits.no_cluster |= build->settings->exclusive_tests;
    task->traits.no_cache |= task->traits.external;
    task->must_run = !may_reuse(build, task, TEST_PASSED);

    Spawn spawn = {0};
    StrList variables = fill_spawn(build, &task->job.arena, run, &spawn);
    const TestOptions *options = &build->request->options.test;
    Fingerprint checks = {options->check_sharding_support, options->check_premature_exit};
    task->shape = spawn_words_key(spawn_words_key(checks, spawn.argv), spawn.env);
    Contents inputs = {.missing = build->set_contents[target->wanted].missing};
    for (size_t i = 0; i < spawn.inputs.count; i++)
        keys_add_file(build, &inputs, spawn.inputs.items[i]);
    if (inputs.missing)
        return task_fail_missing(build, task, inputs.missing);
    task->inputs = inputs.contents;

    const ActionRecord *record =
        keys_current_record(build, task, entry_of(build, run, TEST_FILE_LOG), VIEW_SOURCE);
    if (!record) {
        task->cause =
            cause_find(build, task, last_record(build, task->id), spawn.inputs, variables);
        return STEP_SPAWN;
    }
    task->cause = (Cause){record->shape, CAUSE_NO_REUSE};
    RunOutcome outcome = {record->duration_ms, record->outcome & ((1 << OUTCOME_STATUS_BITS) - 1),
                          (uint16_t)(record->outcome >> OUTCOME_STATUS_BITS)};
    if (!may_reuse(build, task, outcome.status))
        return STEP_SPAWN;
    test_runs_add_cached(build->tests, run, outcome);
    stop_if_failed(build, outcome.status);
    return STEP_DONE;
}

static Str message_of(const Build *build, Arena *arena, const TestRun *run)
{
    const TestResult *test = test_of(build, run);
    Buf message = {.arena = arena};
    buf_add(&message, STR("Testing "));
    buf_add(&message, plan_str(build->plan, plan_target(build->plan, run->target)->label));
    if (test->shard_count > 1)
        buf_format(&message, " (shard %u of %u)", run->shard + 1, test->shard_count);
    if (test->run_count > 1)
        buf_format(&message, " (run %u of %u)", run->run + 1, test->run_count);
    return buf_str(&message);
}

static bool prepare(Build *build, Task *task)
{
    Job *job = &task->job;
    const TestRun *run = run_of(build, task->id);
    task->message = message_of(build, &job->arena, run);
    fill_spawn(build, &job->arena, run, &job->spawn);
    build->tests->streamed = 0;
    for (TestFile file = 0; file < TEST_FILE_COUNT; file++)
        if (!build_clear_output(build, entry_of(build, run, file), &job->err))
            return false;
    Str attempts = path_dirname(test_attempt_path(&job->arena, run, 0, "log"));
    return run->attempts.count ||
           fs_remove(site_path(&job->arena, build->site, attempts), &job->err);
}

/* Reads at most `most` bytes from `offset` on. A log that cannot be read seems empty. */
static Str read_log(Arena *arena, const char *path, uint64_t offset, size_t most)
{
    OsFile file;
    OsStat stat = {0};
    size_t got = 0;
    char *text = NULL;
    if (!os_open(OS_CWD, path, OS_OPEN_READ, &file) && !os_file_stat(file, &stat) &&
        stat.size > offset && !os_seek(file, offset)) {
        size_t wanted = MIN(stat.size - offset, most);
        text = arena_alloc_raw(arena, wanted);
        os_read(file, text, wanted, &got);
    }
    os_close(file);
    return (Str){text, got};
}

void test_stream_output(Build *build, uint32_t id)
{
    const ExecListener *listener = &build->request->listener;
    if (!build->request->options.test.streamed || !listener->test_output)
        return;
    ArenaMark scratch = scratch_begin(build->arena);
    const char *log = absolute_path(build, scratch.arena, run_of(build, id), TEST_FILE_LOG);
    Str text = read_log(scratch.arena, log, build->tests->streamed, SIZE_MAX);
    build->tests->streamed += text.len;
    if (text.len)
        listener->test_output(listener->context, text);
    arena_release(scratch);
}

static bool has_file(const Build *build, Task *task, TestFile file)
{
    OsStat stat;
    const char *path = absolute_path(build, &task->job.arena, run_of(build, task->id), file);
    return os_lstat(OS_CWD, path, &stat) == OS_OK;
}

/* Why the attempt failed, or an empty string. */
static Str fault_of(const Build *build, Task *task)
{
    const TestOptions *options = &build->request->options.test;
    Job *job = &task->job;
    if (job->result.timed_out)
        return str_format(&job->arena, "timed out after %u s", job->spawn.timeout_ms / 1000);
    if (job->result.exit_code != 0)
        return str_format(&job->arena, "exited with error code %d", job->result.exit_code);
    if (options->check_premature_exit && has_file(build, task, TEST_FILE_EXITED_PREMATURELY))
        return STR("exited prematurely: it did not remove TEST_PREMATURE_EXIT_FILE");
    if (test_of(build, run_of(build, task->id))->shard_count > 1 &&
        options->check_sharding_support && !has_file(build, task, TEST_FILE_SHARD))
        return STR("has shards, but did not touch TEST_SHARD_STATUS_FILE to show that it supports "
                   "them; remove shard_count, or use a framework that does");
    return STR("");
}

/* A plain exit code needs no explanation. */
static bool explain_in_log(const Build *build, Task *task, Str fault)
{
    Job *job = &task->job;
    if (fault.len == 0 ||
        (job->result.exit_code && !job->result.timed_out && !job->result.kept.len))
        return true;
    Buf text = {.arena = &job->arena};
    buf_format(&text, "-- Test " STR_FMT " --\n", STR_ARG(fault));
    if (job->result.kept.len)
        buf_format(&text, "-- Its sandbox is kept in " STR_FMT " --\n", STR_ARG(job->result.kept));
    const char *path = absolute_path(build, &job->arena, run_of(build, task->id), TEST_FILE_LOG);
    OsFile log;
    OsError error = os_open(OS_CWD, path, OS_OPEN_APPEND, &log);
    if (!error)
        error = os_write(log, text.ptr, text.len);
    os_close(log);
    return !error || fs_fail(&job->err, "write", str_from(path), error);
}

static bool supply_xml(const Build *build, Task *task, Str fault)
{
    if (has_file(build, task, TEST_FILE_XML))
        return true;
    Job *job = &task->job;
    const TestRun *run = run_of(build, task->id);
    Str name = spawn_env_get(job->spawn.env, STR("TEST_BINARY"));
    str_drop_prefix(&name, STR("./"));
    str_drop_prefix(&name, STR("../"));
    if (test_of(build, run)->shard_count > 1)
        name = str_format(&job->arena, STR_FMT "_shard_%u/%u", STR_ARG(name), run->shard + 1,
                          test_of(build, run)->shard_count);
    Str log = read_log(&job->arena, absolute_path(build, &job->arena, run, TEST_FILE_LOG), 0,
                       MOST_LOG_IN_XML);
    return fs_write(str_from(absolute_path(build, &job->arena, run, TEST_FILE_XML)),
                    test_xml(&job->arena, name, job->result.duration_ms, fault, log), 0644,
                    &job->err);
}

/* Removing a folder fails if the test has put something in it, which is then kept. */
static void drop_empty_folders(const Build *build, const Task *task)
{
    const Spawn *spawn = &task->job.spawn;
    for (size_t i = 0; i < spawn->outputs.count; i++)
        if (spawn->outputs.items[i].kind == OUTPUT_DIR)
            os_remove_dir(build->site->root_dir, spawn->outputs.items[i].path.ptr);
}

static bool set_aside(const Build *build, Task *task, TestFile file, const char *suffix)
{
    Job *job = &task->job;
    const TestRun *run = run_of(build, task->id);
    Str to = site_path(&job->arena, build->site,
                       test_attempt_path(&job->arena, run, run->attempts.count, suffix));
    if (!fs_make_dirs(path_dirname(to), &job->err))
        return false;
    OsError error = os_rename(absolute_path(build, &job->arena, run, file), to.ptr);
    return !error || fs_fail(&job->err, "write", to, error);
}

static uint32_t attempts_allowed(const Build *build, const TestRun *run)
{
    const PlanTarget *target = plan_target(build->plan, run->target);
    return count_for_label(build->settings->attempts, plan_str(build->plan, target->label),
                           target->flags & TARGET_FLAKY ? FLAKY_ATTEMPTS : 1);
}

static void record_run(Build *build, Task *task, TestStatus status)
{
    const TestRun *run = run_of(build, task->id);
    FileEntries files = {0};
    TestFile last =
        coverage_is_collected(build->plan, run->target) ? TEST_FILE_COVERAGE : TEST_FILE_OUTPUTS;
    for (TestFile file = 0; file <= last; file++) {
        FileEntry *entry = entry_of(build, run, file);
        entry->view = VIEW_OUTPUT;
        file_table_refresh(&build->table, entry);
        vec_push(&task->job.arena, &files, entry);
    }
    size_t output_count = files.count;
    discover_program(build, task, &files);
    staging_suits_host(build, task, files, output_count); /* its key had the program already */
    const FileEntry *too_new = discovered_files_observe(build, task, files, output_count);
    bool held = keys_inputs_held(build, task, task->job.spawn.inputs) &&
                discovered_files_held(build, task, files, output_count, too_new);

    /* Without a new record, an old pass could outlast a later failure with the same log. */
    if (!held)
        task->shape = (Fingerprint){0};
    keys_record(build, task, files, output_count,
                status | (uint32_t)run->attempts.count << OUTCOME_STATUS_BITS);
    task->recorded = held && status == TEST_PASSED;
    build->incomplete |= !may_reuse(build, task, status);
}

static Step conclude(Build *build, Task *task)
{
    const SpawnResult *result = &task->job.result;
    TestRun *run = run_of(build, task->id);
    Str fault = fault_of(build, task);
    TestStatus status = result->timed_out ? TEST_TIMEOUT : fault.len ? TEST_FAILED : TEST_PASSED;
    bool last = status == TEST_PASSED || run->attempts.count + 1 >= attempts_allowed(build, run);
    drop_empty_folders(build, task);
    if (!explain_in_log(build, task, fault) || !supply_xml(build, task, fault))
        return task_fail(build, task);
    test_stream_output(build, task->id);
    if (!last && !(set_aside(build, task, TEST_FILE_LOG, "log") &&
                   set_aside(build, task, TEST_FILE_XML, "xml")))
        return task_fail(build, task);

    TestAttempt attempt = {status, .duration_ms = result->duration_ms, .cached = result->is_cached};
    test_runs_add_attempt(build->tests, run, attempt, last);
    if (!last)
        return STEP_SPAWN;
    record_run(build, task, status);
    stop_if_failed(build, status);
    return STEP_DONE;
}

const TaskKind test_kind = {last_record, visit, prepare, conclude};
