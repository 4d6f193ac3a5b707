/* The tests of a request, split into runs: one for each shard of each of --runs_per_test.
 * This is the bookkeeping of their results; test_task.h runs them. */
#ifndef THYME_EXEC_TEST_RUNS_H
#define THYME_EXEC_TEST_RUNS_H

#include "exec/exec.h"
#include "exec/settings.h"
#include "exec/site.h"
#include "exec/work_graph.h"

/* All that needs keeping of a finished run. */
typedef struct {
    uint32_t duration_ms; /* of the last attempt */
    uint16_t status;      /* TestStatus, of the last attempt */
    uint16_t attempts;
} RunOutcome;

typedef struct {
    TargetId target;
    uint32_t test; /* an index of ExecResult.tests */
    uint32_t shard, run;
    Str dir; /* of its test.log, from the execution root */
    VEC(TestAttempt) attempts;
    bool finished;
} TestRun;

typedef struct TestRuns {
    Arena *arena;
    const ExecRequest *request;
    const Site *site;
    ExecResult *result;
    VEC(TestRun) runs;               /* those of one test are together */
    uint32_t *first_run, *runs_left; /* by test */
    size_t finished, failed;         /* tests */
    uint64_t streamed;               /* bytes of the running test's log that have been shown */
} TestRuns;

/* Also fills result->tests, as not run. */
void test_runs_plan(Arena *arena, const ExecRequest *request, const Settings *settings,
                    const Site *site, ExecResult *result, TestRuns *out);

/* Where the log of an attempt goes when another follows. `suffix` is "log" or "xml". */
Str test_attempt_path(Arena *arena, const TestRun *run, size_t attempt, const char *suffix);

/* The run ends with its `last` attempt. A test is announced when all its runs have ended. */
void test_runs_add_attempt(TestRuns *tests, TestRun *run, TestAttempt attempt, bool last);
void test_runs_add_cached(TestRuns *tests, TestRun *run, RunOutcome outcome);

/* Announces the tests that have not ended. `graph` may be NULL if all runs have. */
void test_runs_close(TestRuns *tests, const WorkGraph *graph);

/* The outcomes of all runs as bytes, and back again as cached results. */
Str test_runs_save(Arena *arena, const TestRuns *tests);
bool test_runs_restore(TestRuns *tests, Str saved); /* false if it is of other runs */

/* Covers each option that a test's result depends on, but not the values of inherited variables. */
Fingerprint test_options_key(const ExecOptions *options);

#endif
