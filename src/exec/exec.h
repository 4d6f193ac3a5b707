/* Running a plan: bringing the requested outputs up to date, and running the requested tests.
 * The caller holds the output base's lock. Nothing here prints. */
#ifndef THYME_EXEC_EXEC_H
#define THYME_EXEC_EXEC_H

#include "base/layout.h"
#include "exec/options.h"
#include "plan/plan.h"
#include "store/file_state.h"

typedef enum {
    TEST_PASSED,
    TEST_FLAKY,
    TEST_FAILED,
    TEST_TIMEOUT,
    TEST_NOT_BUILT,
    TEST_NOT_RUN,
} TestStatus;

/* One attempt at one shard of one run. */
typedef struct {
    TestStatus status;
    uint32_t shard, run, attempt; /* from 0 */
    uint32_t duration_ms;
    bool cached;
    Str log;      /* absolute path of its test.log */
    Str coverage; /* likewise of its coverage.dat, if it passed and has one */
} TestAttempt;

typedef struct {
    TargetId target;
    TestStatus status;
    uint32_t shard_count, run_count; /* at least 1 */
    VEC(TestAttempt) attempts;       /* by run, then shard, then attempt */
} TestResult;

typedef struct {
    size_t done, total; /* actions and test runs that need a visit */
    size_t tests_done, tests_total, tests_failed;
    struct RunningAction {
        Str message;
        const char *strategy;
        uint32_t elapsed_ms;
    } const *running; /* oldest first */
    size_t running_count;
} ExecProgress;

typedef struct {
    ActionId action; /* 0 for a test */
    TargetId owner;
    Str message; /* "Compiling a/b.cc"; may be empty if no program ran */
    StrList argv, env;
    Str dir;
    Str undeclared_source; /* that it seems to have failed for lack of, from the execution root */
} ExecCommand;

/* What gave a task its result. */
typedef enum {
    RAN_LOCALLY,
    RAN_SANDBOXED,
    RAN_REMOTELY,
    RAN_FROM_DISK_CACHE,
    RAN_FROM_REMOTE_CACHE,
    RAN_INTERNALLY,
    RUNNER_COUNT,
} Runner;

const char *runner_name(Runner runner); /* "remote cache hit" */

/* A command that has ended, well or not. */
typedef struct {
    const struct Job *job;
    ActionId action; /* 0 for a test */
    Str message;
    Runner runner;
    int64_t start_ns, end_ns; /* by os_steady_ns */
    TargetId owner;
} ExecRun;

/* All are called on the caller's thread, and any may be NULL. Arguments last for the call. */
typedef struct {
    void *context;
    void (*progress)(void *context, const ExecProgress *progress); /* some ten times a second */
    void (*started)(void *context, const ExecCommand *command);    /* for --subcommands */
    /* An action that printed something or failed, with all its output. `err` is NULL on success.
     * `argv` is empty if no program ran. */
    void (*finished)(void *context, const ExecCommand *command, Str output, const Diag *err);
    void (*ran)(void *context, const ExecRun *run);
    void (*test_finished)(void *context, const TestResult *result);
    void (*test_output)(void *context, Str output); /* as it comes, if TestOptions.streamed */
} ExecListener;

enum { SHARED_CACHE_COUNT = 2 };

/* The strategies that do not use this machine's cores. Any may be NULL. */
typedef struct {
    struct Strategy *caches[SHARED_CACHE_COUNT]; /* the nearer first */
    struct Strategy *cluster;
    struct Strategy *fetcher; /* is offered a job with remote inputs before it runs here */
    bool falls_back;          /* what the cluster declines runs here, whatever the flags allow */
} SharedStrategies;

/* Is shown each file that the build has read and not made, by its absolute path. */
typedef struct {
    void (*visit)(void *context, Str path, const FileState *state);
    void *context;
} SourceVisitor;

typedef struct {
    const Layout *layout;
    const Plan *plan; /* verified */
    ExecOptions options;
    bool run_tests;
    ExecListener listener;
    SharedStrategies shared;
    bool stages_inputs;        /* fills Spawn.staged, for the listener */
    struct Strategy *stand_in; /* for tests: takes the place of this machine */
    SourceVisitor sources;     /* may be empty */
} ExecRequest;

typedef struct {
    bool interrupted;
    size_t failed_actions;
    ExitCode failure; /* of the first action that failed */
    size_t ran[RUNNER_COUNT];
    size_t files_hashed;
    uint32_t critical_path_ms;
    const bool *built;     /* by position in plan_requested */
    VEC(TestResult) tests; /* one for each TARGET_RUN_TEST, in that order */
} ExecResult;

/* "linux-sandbox" if sandboxes have namespaces here, else "processwrapper-sandbox". */
const char *exec_sandbox_name(void);

/* Refuses what exec_run would refuse in the options, so that a typo need not wait for analysis. */
MUST_USE bool exec_check_options(const ExecOptions *options, Diag *err);

/* A failed action or test is a result. False means that the build could not be carried out. */
MUST_USE bool exec_run(Arena *arena, const ExecRequest *request, ExecResult *out, Diag *err);

/* How to start a built target for `thyme run`, before the user's own arguments: its runfiles tree
 * is made, and --run_under and a test's environment are applied. */
MUST_USE bool exec_run_command(Arena *arena, const ExecRequest *request, TargetId target,
                               ExecCommand *out, Diag *err);

#endif
