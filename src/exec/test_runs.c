#include "exec/test_runs.h"

#include "base/path.h"
#include "exec/coverage.h"
#include "exec/test_spawn.h"

static Str dir_of_run(Arena *arena, Str log_dir, const TestResult *test, uint32_t shard,
                      uint32_t run)
{
    Buf name = {.arena = arena};
    if (test->shard_count > 1)
        buf_format(&name, "shard_%u_of_%u", shard + 1, test->shard_count);
    if (test->run_count > 1)
        buf_format(&name, "%srun_%u_of_%u", name.len ? "_" : "", run + 1, test->run_count);
    return name.len ? path_join(arena, log_dir, buf_str(&name)) : log_dir;
}

static void plan_test(TestRuns *tests, const Settings *settings, TargetId id)
{
    const Plan *plan = tests->request->plan;
    const PlanTarget *target = plan_target(plan, id);
    TestResult test = {
        .target = id,
        .status = TEST_NOT_RUN,
        .shard_count =
            settings->forced_shards ? settings->forced_shards : MAX(target->shard_count, 1),
        .run_count = count_for_label(settings->runs, plan_str(plan, target->label), 1),
    };
    uint32_t index = (uint32_t)tests->result->tests.count;
    vec_push(tests->arena, &tests->result->tests, test);
    tests->first_run[index] = (uint32_t)tests->runs.count;
    tests->runs_left[index] = test.shard_count * test.run_count;
    if (target->flags & (TARGET_FAILED | TARGET_SKIPPED))
        return;
    for (uint32_t run = 0; run < test.run_count; run++) {
        for (uint32_t shard = 0; shard < test.shard_count; shard++) {
            Str dir = dir_of_run(tests->arena, plan_str(plan, target->log_dir), &test, shard, run);
            vec_push(tests->arena, &tests->runs, (TestRun){id, index, shard, run, dir});
        }
    }
}

void test_runs_plan(Arena *arena, const ExecRequest *request, const Settings *settings,
                    const Site *site, ExecResult *result, TestRuns *out)
{
    *out = (TestRuns){arena, request, site, result};
    if (!request->run_tests)
        return;
    IdSpan requested = plan_requested(request->plan);
    out->first_run = ARENA_ARRAY(arena, uint32_t, requested.count + 1);
    out->runs_left = ARENA_ARRAY(arena, uint32_t, requested.count + 1);
    for (size_t i = 0; i < requested.count; i++)
        if (plan_target(request->plan, requested.items[i])->flags & TARGET_RUN_TEST)
            plan_test(out, settings, requested.items[i]);
}

Str test_attempt_path(Arena *arena, const TestRun *run, size_t attempt, const char *suffix)
{
    return str_format(arena, STR_FMT "/test_attempts/attempt_%zu.%s", STR_ARG(run->dir),
                      attempt + 1, suffix);
}

static TestStatus status_of_run(const TestRun *run)
{
    TestStatus last = vec_last(&run->attempts).status;
    return last == TEST_PASSED && run->attempts.count > 1 ? TEST_FLAKY : last;
}

static TestStatus worse(TestStatus a, TestStatus b)
{
    return a == TEST_FAILED || b == TEST_FAILED ? TEST_FAILED : MAX(a, b);
}

static TestStatus status_of_shard(const TestRuns *tests, const TestResult *test,
                                  const TestRun *first)
{
    TestStatus status = TEST_PASSED;
    bool passed_once = false;
    for (size_t run = 0; run < test->run_count; run++) {
        TestStatus one = status_of_run(first + run * test->shard_count);
        passed_once |= one <= TEST_FLAKY;
        status = worse(status, one);
    }
    bool forgiven = passed_once && tests->request->options.test.runs_detect_flakes;
    return forgiven ? MIN(status, TEST_FLAKY) : status;
}

static void announce(TestRuns *tests, uint32_t index, TestStatus status)
{
    TestResult *test = &tests->result->tests.items[index];
    for (size_t i = tests->first_run[index]; i < tests->runs.count; i++) {
        const TestRun *run = &tests->runs.items[i];
        if (run->test != index)
            break;
        for (size_t j = 0; j < run->attempts.count; j++)
            vec_push(tests->arena, &test->attempts, run->attempts.items[j]);
    }
    test->status = status;
    tests->runs_left[index] = 0;
    tests->finished++;
    tests->failed += status > TEST_FLAKY;
    const ExecListener *listener = &tests->request->listener;
    if (listener->test_finished)
        listener->test_finished(listener->context, test);
}

void test_runs_add_attempt(TestRuns *tests, TestRun *run, TestAttempt attempt, bool last)
{
    attempt.shard = run->shard;
    attempt.run = run->run;
    attempt.attempt = (uint32_t)run->attempts.count;
    attempt.log = site_path(tests->arena, tests->site,
                            last ? path_join(tests->arena, run->dir, STR("test.log"))
                                 : test_attempt_path(tests->arena, run, attempt.attempt, "log"));
    if (attempt.status == TEST_PASSED && coverage_is_collected(tests->site->plan, run->target))
        attempt.coverage = site_path(tests->arena, tests->site,
                                     test_file_path(tests->arena, run, TEST_FILE_COVERAGE));
    vec_push(tests->arena, &run->attempts, attempt);
    run->finished = last;
    if (!last || --tests->runs_left[run->test] > 0)
        return;

    const TestResult *test = &tests->result->tests.items[run->test];
    const TestRun *first = &tests->runs.items[tests->first_run[run->test]];
    TestStatus status = TEST_PASSED;
    for (size_t shard = 0; shard < test->shard_count; shard++)
        status = worse(status, status_of_shard(tests, test, first + shard));
    announce(tests, run->test, status);
}

void test_runs_add_cached(TestRuns *tests, TestRun *run, RunOutcome outcome)
{
    for (size_t i = 1; i < outcome.attempts; i++)
        test_runs_add_attempt(tests, run, (TestAttempt){TEST_FAILED, .cached = true}, false);
    TestAttempt last = {outcome.status, .duration_ms = outcome.duration_ms, .cached = true};
    test_runs_add_attempt(tests, run, last, true);
}

/* A test whose other runs were cut off has failed all the same if one has. */
static TestStatus status_so_far(const TestRuns *tests, uint32_t index)
{
    for (size_t i = tests->first_run[index]; i < tests->runs.count; i++) {
        const TestRun *run = &tests->runs.items[i];
        if (run->test != index)
            break;
        if (run->finished && status_of_run(run) > TEST_FLAKY)
            return status_of_run(run);
    }
    return TEST_NOT_RUN;
}

void test_runs_close(TestRuns *tests, const WorkGraph *graph)
{
    for (uint32_t i = 0; i < tests->result->tests.count; i++) {
        if (tests->runs_left[i] == 0)
            continue;
        uint32_t flags =
            plan_target(tests->request->plan, tests->result->tests.items[i].target)->flags;
        if (flags & (TARGET_FAILED | TARGET_SKIPPED))
            announce(tests, i, flags & TARGET_FAILED ? TEST_NOT_BUILT : TEST_NOT_RUN);
        else if (graph->nodes[graph->first_test + tests->first_run[i]].flags & NODE_FAILED)
            announce(tests, i, TEST_NOT_BUILT);
        else
            announce(tests, i, status_so_far(tests, i));
    }
}

Str test_runs_save(Arena *arena, const TestRuns *tests)
{
    Buf saved = {.arena = arena};
    for (size_t i = 0; i < tests->runs.count; i++) {
        const TestRun *run = &tests->runs.items[i];
        const TestAttempt *last = &vec_last(&run->attempts);
        RunOutcome outcome = {last->duration_ms, (uint16_t)last->status,
                              (uint16_t)run->attempts.count};
        buf_add_bytes(&saved, &outcome, sizeof outcome);
    }
    return buf_str(&saved);
}

bool test_runs_restore(TestRuns *tests, Str saved)
{
    if (saved.len != tests->runs.count * sizeof(RunOutcome))
        return false;
    for (size_t i = 0; i < tests->runs.count; i++) {
        RunOutcome outcome;
        memcpy(&outcome, saved.ptr + i * sizeof outcome, sizeof outcome);
        test_runs_add_cached(tests, &tests->runs.items[i], outcome);
    }
    return true;
}

Fingerprint test_options_key(const ExecOptions *options)
{
    const TestOptions *test = &options->test;
    const StrList lists[] = {test->args, test->env, test->timeout, test->runs_per_test};
    const Str texts[] = {test->filter, test->tmpdir, test->sharding_strategy, options->run_under};
    const uint8_t choices[] = {(uint8_t)test->cache_results, test->runner_fail_fast, test->streamed,
                               test->check_sharding_support, test->check_premature_exit};
    Fingerprint key = fingerprint_of((Str){(const char *)choices, sizeof choices});
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        key = fingerprint_add_str(key, texts[i]);
    for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
        key = fingerprint_add(key, &lists[i].count, sizeof lists[i].count);
        for (size_t j = 0; j < lists[i].count; j++)
            key = fingerprint_add_str(key, lists[i].items[j]);
    }
    return key;
}
