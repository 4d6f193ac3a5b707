#include "exec/test_spawn.h"

#include "base/path.h"
#include "exec/coverage.h"
#include "exec/runfiles.h"
#include "os/machine.h"
#include "os/traits.h"
#include "plan/expand.h"

static const struct {
    const char *name;
    OutputKind kind;
    const char *variable, *below; /* the variable names the file, or one below it */
} test_files[TEST_FILE_COUNT] = {
    [TEST_FILE_LOG] = {"test.log", OUTPUT_FILE},
    [TEST_FILE_XML] = {"test.xml", OUTPUT_FILE, "XML_OUTPUT_FILE="},
    [TEST_FILE_OUTPUTS] = {"test.outputs", OUTPUT_DIR, "TEST_UNDECLARED_OUTPUTS_DIR="},
    [TEST_FILE_COVERAGE] = {"coverage.dat", OUTPUT_FILE, "COVERAGE_OUTPUT_FILE="},
    [TEST_FILE_OUTPUTS_MANIFEST] = {"test.outputs_manifest", OUTPUT_DIR,
                                    "TEST_UNDECLARED_OUTPUTS_ANNOTATIONS_DIR="},
    [TEST_FILE_EXITED_PREMATURELY] = {"test.exited_prematurely", OUTPUT_FILE,
                                      "TEST_PREMATURE_EXIT_FILE="},
    [TEST_FILE_SHARD] = {"test.shard", OUTPUT_FILE},
    [TEST_FILE_WARNINGS] = {"test.warnings", OUTPUT_FILE, "TEST_WARNINGS_OUTPUT_FILE="},
    [TEST_FILE_INFRASTRUCTURE_FAILURE] = {"test.infrastructure_failure", OUTPUT_FILE,
                                          "TEST_INFRASTRUCTURE_FAILURE_FILE="},
    [TEST_FILE_UNUSED_RUNFILES] = {"test.unused_runfiles_log", OUTPUT_FILE,
                                   "TEST_UNUSED_RUNFILES_LOG_FILE="},
    [TEST_FILE_RAW_SPLITLOGS] = {"test.raw_splitlogs", OUTPUT_DIR,
                                 "TEST_LOGSPLITTER_OUTPUT_FILE=", "test.splitlogs"},
};

/* Bash makes a function of this. Scripts under Bazel call it without loading a runfiles library. */
static const char rlocation_function[] =
    "BASH_FUNC_rlocation%%=() { if [[ $1 == /* ]]; then printf '%s\\n' \"$1\"; "
    "elif [[ -e $TEST_SRCDIR/$1 ]]; then printf '%s\\n' \"$TEST_SRCDIR/$1\"; "
    "elif [[ -e ${RUNFILES_MANIFEST_FILE-} ]]; then local name path; while read -r name path; do "
    "[[ $name != \"$1\" ]] || printf '%s\\n' \"$path\"; done <\"$RUNFILES_MANIFEST_FILE\"; fi; }";

typedef struct {
    Arena *arena;
    const TestSpec *spec;
    const Plan *plan;
    const PlanTarget *target;
    Spawn *spawn;
} Filler;

Str test_file_path(Arena *arena, const TestRun *run, TestFile file)
{
    return path_join(arena, run->dir, str_from(test_files[file].name));
}

static PRINTF_LIKE(2) void set_text(const Filler *fill, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Str text = str_vformat(fill->arena, format, arguments);
    va_end(arguments);
    spawn_env_set(fill->arena, &fill->spawn->env, (SpawnWord){text});
}

static void set_path(const Filler *fill, const char *start, Str path)
{
    spawn_env_set(fill->arena, &fill->spawn->env, (SpawnWord){str_from(start), path});
}

/* A folder of this run's own, under a short name. */
static Str add_scratch(const Filler *fill, Str parent, const char *suffix)
{
    Fingerprint id = fingerprint_of(fill->spec->run->dir);
    Str name = hex_encode(fill->arena, &id.lo, sizeof id.lo);
    Str dir = path_join(fill->arena, parent,
                        str_format(fill->arena, "_tmp/" STR_FMT "%s", STR_ARG(name), suffix));
    vec_push(fill->arena, &fill->spawn->outputs, (SpawnOutput){dir, OUTPUT_SCRATCH});
    return dir;
}

static Str add_tmpdir(const Filler *fill)
{
    Str parent = fill->spec->options->test.tmpdir;
    if (parent.len)
        parent = path_join(fill->arena, fill->spec->site->layout->workspace, parent);
    return add_scratch(fill, parent, "");
}

/* Those that the rule and the user may override. */
static void set_defaults(const Filler *fill, Str runfiles, Str tmpdir)
{
    set_text(fill, "TZ=UTC");
    set_text(fill, "RUN_UNDER_RUNFILES=1");
    Str user = str_format(fill->arena, "USER=%s", os_user_name());
    spawn_env_set(fill->arena, &fill->spawn->env, (SpawnWord){user, .is_of_host = true});
    set_path(fill, "TEST_SRCDIR=", runfiles);
    set_path(fill, "RUNFILES_DIR=", runfiles);
    set_path(fill, "JAVA_RUNFILES=", runfiles);
    set_path(fill, "PYTHON_RUNFILES=", runfiles);
    set_path(fill, "TEST_TMPDIR=", tmpdir);
    set_path(fill, "GTEST_TMP_DIR=", tmpdir);
    set_path(fill, "HOME=", tmpdir);
    if (os_traits.shell)
        set_text(fill, "%s", rlocation_function);
}

static void set_identity(const Filler *fill)
{
    const TestSpec *spec = fill->spec;
    const TestOptions *options = &spec->options->test;
    const PlanTarget *target = fill->target;
    set_text(fill, "BAZEL_TEST=1");
    set_text(fill, "TEST_TARGET=%s", plan_str(fill->plan, target->label).ptr);
    set_text(fill, "TEST_SIZE=%s", plan_str(fill->plan, target->size).ptr);
    set_text(fill, "TEST_TIMEOUT=%u", fill->spawn->timeout_ms / 1000);
    set_text(fill, "TEST_WORKSPACE=" STR_FMT, STR_ARG(spec->site->workspace_name));
    Str binary = plan_file_short_path(fill->arena, fill->plan, target->executable);
    bool at_top = str_find_char(binary, '/') == STR_NPOS;
    set_text(fill, "TEST_BINARY=%s" STR_FMT, at_top ? "./" : "", STR_ARG(binary));
    if (options->filter.len)
        set_text(fill, "TESTBRIDGE_TEST_ONLY=" STR_FMT, STR_ARG(options->filter));
    if (options->runner_fail_fast)
        set_text(fill, "TESTBRIDGE_TEST_RUNNER_FAIL_FAST=1");
    if (spec->run_count > 1) {
        if (!spawn_env_get(fill->spawn->env, STR("TEST_RANDOM_SEED")).ptr)
            set_text(fill, "TEST_RANDOM_SEED=%u", spec->run->run + 1);
        set_text(fill, "TEST_RUN_NUMBER=%u", spec->run->run + 1);
    }
}

static void set_shard(const Filler *fill)
{
    const TestRun *run = fill->spec->run;
    Str status_file = test_file_path(fill->arena, run, TEST_FILE_SHARD);
    set_text(fill, "TEST_SHARD_INDEX=%u", run->shard);
    set_text(fill, "GTEST_SHARD_INDEX=%u", run->shard);
    set_text(fill, "TEST_TOTAL_SHARDS=%u", fill->spec->shard_count);
    set_text(fill, "GTEST_TOTAL_SHARDS=%u", fill->spec->shard_count);
    set_path(fill, "TEST_SHARD_STATUS_FILE=", status_file);
    set_path(fill, "GTEST_SHARD_STATUS_FILE=", status_file);
}

static void add_files(const Filler *fill)
{
    const TestRun *run = fill->spec->run;
    fill->spawn->log = test_file_path(fill->arena, run, TEST_FILE_LOG);
    for (TestFile file = TEST_FILE_XML; file < TEST_FILE_COUNT; file++) {
        if (file == TEST_FILE_COVERAGE && !coverage_is_collected(fill->plan, run->target))
            continue;
        Str path = test_file_path(fill->arena, run, file);
        vec_push(fill->arena, &fill->spawn->outputs, (SpawnOutput){path, test_files[file].kind});
        if (test_files[file].variable)
            set_path(fill, test_files[file].variable,
                     path_join(fill->arena, path, str_from(test_files[file].below)));
    }
}

static void add_environment(const Filler *fill, Str runfiles, StrList *variables)
{
    const TestOptions *options = &fill->spec->options->test;
    set_defaults(fill, runfiles, add_tmpdir(fill));

    plan_flatten_strings(fill->arena, fill->plan, fill->target->shell_env, variables);
    for (size_t i = 0; i < options->env.count; i++)
        vec_push(fill->arena, variables, options->env.items[i]);
    plan_flatten_strings(fill->arena, fill->plan, fill->target->env, variables);
    spawn_env_add(fill->arena, &fill->spawn->env, *variables);

    Str path = spawn_env_get(fill->spawn->env, STR("PATH"));
    set_text(fill, "PATH=.%c" STR_FMT, os_path_list_separator(),
             STR_ARG(path.ptr ? path : str_from(os_traits.default_path)));
    set_identity(fill);
    if (fill->spec->shard_count > 1)
        set_shard(fill);
    add_files(fill);
}

void run_under_words(Arena *arena, const Plan *plan, const Settings *settings, SpawnWords *argv)
{
    FileId program = plan_target(plan, plan_info(plan)->run_under)->executable;
    for (size_t i = 0; i < settings->run_under.count; i++) {
        SpawnWord word = {settings->run_under.items[i]};
        if (i == 0 && program)
            word = (SpawnWord){.path = plan_file_path(plan, program)};
        vec_push(arena, argv, word);
    }
}

static void add_program_inputs(const Filler *fill, const PlanTarget *target)
{
    if (target->executable)
        vec_push(fill->arena, &fill->spawn->inputs, target->executable);
    if (target->runfiles)
        vec_push(fill->arena, &fill->spawn->inputs, target->runfiles);
}

static Str path_in_tree(const Filler *fill, const PlanTarget *target)
{
    return path_join(fill->arena, plan_file_path(fill->plan, target->runfiles),
                     runfiles_path(fill->arena, fill->spec->site, target->executable));
}

/* A launcher needs its script beside it. Where a sandbox is made of copies, only the tree has both.
 */
static void add_run_under(const Filler *fill)
{
    const PlanTarget *wrapper = plan_target(fill->plan, plan_info(fill->plan)->run_under);
    SpawnWords *argv = &fill->spawn->argv;
    size_t first = argv->count;
    run_under_words(fill->arena, fill->plan, fill->spec->settings, argv);
    if (os_traits.copies_files && wrapper->runfiles &&
        runfiles_have_tree(fill->spec->site, wrapper->runfiles))
        argv->items[first].path = path_in_tree(fill, wrapper);
}

/* As gcov counts: a drive is a level too. */
static size_t depth_of(Str path)
{
    size_t depth = 1;
    for (size_t i = 1; i < path.len; i++)
        depth += path.ptr[i] == '/';
    return depth;
}

/* gcov writes its counts below COVERAGE_DIR, under the whole path that each object once had. On
 * Linux that starts with /proc/self/cwd; on Windows it is the real one, and too long. */
static void wrap_for_coverage(const Filler *fill)
{
    Arena *arena = fill->arena;
    const Plan *plan = fill->plan;
    Spawn *spawn = fill->spawn;
    plan_flatten(arena, plan, fill->target->coverage_inputs, &spawn->inputs);
    plan_flatten(arena, plan, plan_info(plan)->coverage_tools, &spawn->inputs);

    set_text(fill, "COVERAGE=1");
    set_path(fill, "COVERAGE_DIR=", add_scratch(fill, STR(""), "-c"));
    if (os_traits.needs_short_paths)
        set_text(fill, "GCOV_PREFIX_STRIP=%zu", depth_of(fill->spec->site->root));
    set_path(fill, "COVERAGE_MANIFEST=", plan_file_path(plan, fill->target->coverage_manifest));

    vec_push(arena, &spawn->argv,
             (SpawnWord){.path = coverage_tool_path(arena, plan, "collect_coverage.sh")});
    vec_push(arena, &spawn->argv, (SpawnWord){str_from(os_traits.python)});
}

void test_spawn_fill(Arena *arena, const TestSpec *spec, Spawn *spawn, StrList *variables)
{
    const Plan *plan = spec->site->plan;
    const PlanTarget *target = plan_target(plan, spec->run->target);
    const Filler fill = {arena, spec, plan, target, spawn};
    assert(target->executable && target->runfiles);
    Str runfiles = plan_file_path(plan, target->runfiles);

    spawn->mnemonic = STR("TestRunner");
    spawn->dir = path_join(arena, runfiles, spec->site->workspace_name);
    spawn->timeout_ms =
        settings_timeout_seconds(spec->settings, plan_str(plan, target->timeout)) * 1000;
    spawn->grace_ms = (uint32_t)MIN(MAX(spec->options->termination_grace_seconds, 0), 3600) * 1000;
    add_program_inputs(&fill, target);
    add_program_inputs(&fill, plan_target(plan, plan_info(plan)->run_under));
    add_environment(&fill, runfiles, variables);

    if (coverage_is_collected(plan, spec->run->target))
        wrap_for_coverage(&fill);
    add_run_under(&fill);
    Str program = path_in_tree(&fill, target);
    if (!runfiles_have_tree(spec->site, target->runfiles)) {
        program = plan_file_path(plan, target->executable);
        set_text(&fill, "RUNFILES_MANIFEST_ONLY=1");
        set_path(&fill, "RUNFILES_MANIFEST_FILE=", path_join(arena, runfiles, STR("MANIFEST")));
    }
    vec_push(arena, &spawn->argv, (SpawnWord){.path = program});
    StrList args = {0};
    plan_flatten_strings(arena, plan, target->args, &args);
    for (size_t i = 0; i < args.count; i++)
        vec_push(arena, &spawn->argv, (SpawnWord){args.items[i]});
    for (size_t i = 0; i < spec->options->test.args.count; i++)
        vec_push(arena, &spawn->argv, (SpawnWord){spec->options->test.args.items[i]});
}
