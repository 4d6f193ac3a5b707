/* Running a plan: bringing the requested outputs up to date, and running the requested tests.
 * The caller holds the output base's lock. Nothing here prints. */
#ifndef THYME_EXEC_EXEC_H
#define THYME_EXEC_EXEC_H

#include "base/layout.h"
#include "exec/options.h"
#include "plan/plan.h"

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
    Str log; /* absolute path of its test.log */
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
} ExecCommand;

/* All are called on the caller's thread, and any may be NULL. Arguments last for the call. */
typedef struct {
    void *context;
    void (*progress)(void *context, const ExecProgress *progress); /* some ten times a second */
    void (*started)(void *context, const ExecCommand *command);    /* for --subcommands */
    /* An action that printed something or failed, with all its output. `err` is NULL on success.
     * `argv` is empty if no program ran. */
    void (*finished)(void *context, const ExecCommand *command, Str output, const Diag *err);
    void (*test_finished)(void *context, const TestResult *result);
    void (*test_output)(void *context, Str output); /* as it comes, if TestOptions.streamed */
} ExecListener;

typedef struct {
    const Layout *layout;
    const Plan *plan; /* verified */
    ExecOptions options;
    bool run_tests;
    ExecListener listener;
    struct Strategy *cache; /* is offered each cacheable spawn first; may be NULL */
} ExecRequest;

typedef struct {
    bool interrupted;
    size_t failed_actions;
    size_t ran_internal, ran_sandboxed, ran_local;
    size_t files_hashed;
    uint32_t critical_path_ms;
    const bool *built;     /* by position in plan_requested */
    VEC(TestResult) tests; /* one for each TARGET_RUN_TEST, in that order */
} ExecResult;

/* Refuses what exec_run would refuse in the options, so that a typo need not wait for analysis. */
MUST_USE bool exec_check_options(const ExecOptions *options, Diag *err);

/* A failed action or test is a result. False means that the build could not be carried out. */
MUST_USE bool exec_run(Arena *arena, const ExecRequest *request, ExecResult *out, Diag *err);

/* How to start a built target for `thyme run`, before the user's own arguments: its runfiles tree
 * is made, and --run_under and a test's environment are applied. */
MUST_USE bool exec_run_command(Arena *arena, const ExecRequest *request, TargetId target,
                               ExecCommand *out, Diag *err);

#endif
