/* What the user asks of execution. Each field is the flag of that name in options/flags/exec.def,
 * as it was typed; exec parses and checks the text. An empty string or list is the default. */
#ifndef THYME_EXEC_OPTIONS_H
#define THYME_EXEC_OPTIONS_H

#include "base/str.h"

typedef enum { CACHE_TESTS_AUTO, CACHE_TESTS_YES, CACHE_TESTS_NO } CacheTests;

/* Which programs get a runfiles tree, and not only its manifest. Python imports only from folders.
 */
typedef enum { TREES_ALWAYS, TREES_FOR_PYTHON, TREES_NEVER } RunfilesTrees;

typedef struct {
    StrList args, env; /* --test_arg, --test_env */
    Str filter, tmpdir, strategy, sharding_strategy;
    StrList timeout, runs_per_test, flaky_attempts;
    CacheTests cache_results;
    bool keep_going, runner_fail_fast, runs_detect_flakes, check_sharding_support;
    bool check_premature_exit; /* by the era alone */
    bool streamed;             /* --test_output=streamed: one test at a time, unsharded */
} TestOptions;

/* Which outputs of remote actions come to this machine, besides those that it needs. */
typedef enum { DOWNLOAD_ALL, DOWNLOAD_TOPLEVEL, DOWNLOAD_MINIMAL } Downloads;

typedef struct {
    Str jobs, local_cpu_resources, local_ram_resources, local_test_jobs;
    StrList local_resources, local_extra_resources;
    StrList spawn_strategy, genrule_strategy, strategy, strategy_regexp;
    Str run_under; /* whole; if its first word is a label, the plan holds that target */
    int64_t termination_grace_seconds;
    bool keep_going, sandbox_debug, build_runfile_links, legacy_external_runfiles;
    RunfilesTrees runfiles_trees; /* --enable_runfiles */
    StrList sandbox_writable_paths;
    bool sandbox_falls_back;     /* to running locally */
    bool sandbox_blocks_network; /* --nosandbox_default_allow_network */
    bool has_cluster;            /* --remote_executor */
    Downloads downloads;
    StrList download_regexes;
    bool stamp;
    Str workspace_status_command, embed_label;
    TestOptions test;
} ExecOptions;

#endif
