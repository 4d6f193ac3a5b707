#include "cli/exec_options.h"

#include "options/parse.h"
#include "os/traits.h"

static CacheTests read_cache_tests(const Options *options)
{
    Str value = options_string(options, FLAG_CACHE_TEST_RESULTS);
    if (str_is(value, "auto"))
        return CACHE_TESTS_AUTO;
    return str_is(value, "yes") ? CACHE_TESTS_YES : CACHE_TESTS_NO;
}

static RunfilesTrees read_runfiles_trees(const Options *options)
{
    Str value = options_string(options, FLAG_ENABLE_RUNFILES);
    if (str_is(value, "auto"))
        return os_traits.copies_files ? TREES_FOR_PYTHON : TREES_ALWAYS;
    return str_is(value, "yes") ? TREES_ALWAYS : TREES_NEVER;
}

static TestOptions read_test_options(const Options *options)
{
    return (TestOptions){
        .args = options_list(options, FLAG_TEST_ARG),
        .env = options_list(options, FLAG_TEST_ENV),
        .filter = options_string(options, FLAG_TEST_FILTER),
        .tmpdir = options_string(options, FLAG_TEST_TMPDIR),
        .strategy = options_string(options, FLAG_TEST_STRATEGY),
        .sharding_strategy = options_string(options, FLAG_TEST_SHARDING_STRATEGY),
        .timeout = options_list(options, FLAG_TEST_TIMEOUT),
        .runs_per_test = options_list(options, FLAG_RUNS_PER_TEST),
        .flaky_attempts = options_list(options, FLAG_FLAKY_TEST_ATTEMPTS),
        .cache_results = read_cache_tests(options),
        .keep_going = options_bool(options, FLAG_TEST_KEEP_GOING),
        .runner_fail_fast = options_bool(options, FLAG_TEST_RUNNER_FAIL_FAST),
        .runs_detect_flakes = options_bool(options, FLAG_RUNS_PER_TEST_DETECTS_FLAKES),
        .check_sharding_support = options_era_has(options, ERA_CHECK_SHARDING_SUPPORT),
        .check_premature_exit = options_era_has(options, ERA_CHECK_PREMATURE_EXIT),
        .streamed = str_is(options_string(options, FLAG_TEST_OUTPUT), "streamed"),
    };
}

/* Other commands go on to use what they have built. */
static Downloads read_downloads(const Options *options)
{
    Str command = str_from(options_command(options));
    Str value = options_string(options, FLAG_REMOTE_DOWNLOAD_OUTPUTS);
    bool has_server = options_string(options, FLAG_REMOTE_CACHE).len ||
                      options_string(options, FLAG_REMOTE_EXECUTOR).len;
    bool only_builds =
        str_is(command, "build") || str_is(command, "test") || str_is(command, "coverage");
    if (!has_server || str_is(value, "all") || !(only_builds || str_is(command, "run")))
        return DOWNLOAD_ALL;
    return only_builds && str_is(value, "minimal") ? DOWNLOAD_MINIMAL : DOWNLOAD_TOPLEVEL;
}

/* `exec` names the flag at fault in its message, but cannot know where that was given. */
static bool locate_flag(const Options *options, Diag *err)
{
    size_t at = str_find(err->message, STR("--"));
    if (at == STR_NPOS)
        return false;
    const char *name = err->message.ptr + at + 2;
    FlagId id;
    if (flag_find((Str){name, strspn(name, "abcdefghijklmnopqrstuvwxyz_")}, &id))
        diag_locate(err, options_loc(options, id));
    return false;
}

bool exec_options_read(const Options *options, ExecOptions *out, Diag *err)
{
    *out = (ExecOptions){
        .jobs = options_string(options, FLAG_JOBS),
        .local_cpu_resources = options_string(options, FLAG_LOCAL_CPU_RESOURCES),
        .local_ram_resources = options_string(options, FLAG_LOCAL_RAM_RESOURCES),
        .local_test_jobs = options_string(options, FLAG_LOCAL_TEST_JOBS),
        .local_resources = options_list(options, FLAG_LOCAL_RESOURCES),
        .local_extra_resources = options_list(options, FLAG_LOCAL_EXTRA_RESOURCES),
        .spawn_strategy = options_list(options, FLAG_SPAWN_STRATEGY),
        .genrule_strategy = options_list(options, FLAG_GENRULE_STRATEGY),
        .strategy = options_list(options, FLAG_STRATEGY),
        .strategy_regexp = options_list(options, FLAG_STRATEGY_REGEXP),
        .run_under = options_string(options, FLAG_RUN_UNDER),
        .termination_grace_seconds = options_int(options, FLAG_TERMINATION_GRACE),
        .keep_going = options_bool(options, FLAG_KEEP_GOING),
        .sandbox_debug = options_bool(options, FLAG_SANDBOX_DEBUG),
        .build_runfile_links = options_bool(options, FLAG_BUILD_RUNFILE_LINKS),
        .runfiles_trees = read_runfiles_trees(options),
        .legacy_external_runfiles = options_era_has(options, ERA_LEGACY_EXTERNAL_RUNFILES),
        .sandbox_writable_paths = options_list(options, FLAG_SANDBOX_WRITABLE_PATH),
        .sandbox_falls_back = options_era_has(options, ERA_LOCAL_FALLBACK),
        .sandbox_blocks_network = !options_bool(options, FLAG_SANDBOX_DEFAULT_ALLOW_NETWORK),
        .has_cluster = options_string(options, FLAG_REMOTE_EXECUTOR).len > 0,
        .downloads = read_downloads(options),
        .download_regexes = options_list(options, FLAG_REMOTE_DOWNLOAD_REGEX),
        .stamp = options_bool(options, FLAG_STAMP),
        .workspace_status_command = options_string(options, FLAG_WORKSPACE_STATUS_COMMAND),
        .embed_label = options_string(options, FLAG_EMBED_LABEL),
        .test = read_test_options(options),
    };
    return exec_check_options(out, err) || locate_flag(options, err);
}
