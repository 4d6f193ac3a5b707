/* Order, limits, strategies and failures. */
#include "base/fs.h"
#include "exec/strategy.h"
#include "rig.h"

/* Stands in for all commands. It ends its jobs only once the scheduler has stopped starting more,
 * which it learns from the next report of progress. */
typedef struct {
    Strategy strategy;
    Rig *rig;
    VEC(Job *) held;
    size_t most_at_once, saved;
    uint64_t peak_memory;
    bool declines;
} Fake;

static Fake fake;

static void fake_start(Strategy *strategy, Job *job)
{
    (void)strategy;
    if (fake.declines) {
        job_finish(job, SPAWN_DECLINED);
        return;
    }
    vec_push(fake.rig->fx->arena, &fake.held, job);
    fake.most_at_once = MAX(fake.most_at_once, fake.held.count);
}

static void fake_save(Strategy *strategy, Job *job)
{
    (void)strategy;
    fake.saved += job->result.exit_code == 0;
    job_finish(job, SPAWN_DONE);
}

/* A command is its own duration. */
static void end_held_jobs(void *context, const ExecProgress *progress)
{
    (void)context;
    (void)progress;
    while (fake.held.count) {
        Job *job = vec_pop(&fake.held);
        int64_t duration = 0;
        str_to_int(job->spawn.argv.items[0].text, &duration);
        job->result =
            (SpawnResult){.duration_ms = (uint32_t)duration, .peak_memory = fake.peak_memory};
        Str output = site_path(&job->arena, job->site, job->spawn.outputs.items[0].path);
        assert_true(fs_write(output, STR(""), 0555, &job->err));
        job_finish(job, SPAWN_DONE);
    }
}

static Rig *rig_with_fake(Fixture *fx)
{
    Rig *rig = rig_new(fx);
    fake = (Fake){{"fake", fake_start, .save = fake_save}, rig};
    rig->request.stand_in = &fake.strategy;
    rig->request.listener.progress = end_held_jobs;
    return rig;
}

static void add_fake(Rig *rig, const char *output, const char *inputs, const char *duration,
                     const char *tags)
{
    PlanAction action = {.outputs = rig_files(rig, output)};
    action.inputs = rig_files(rig, inputs);
    action.exec_info = rig_words(rig, tags);
    rig_action(rig, action, (const char *[]){duration, NULL});
}

static void the_longest_path_starts_first_by_the_last_times(void **state)
{
    Rig *rig = rig_with_fake(*state);
    rig_write(rig, "in", "1");
    add_fake(rig, "out/slow", "in", "500", "");
    add_fake(rig, "out/head", "in", "10", "");
    add_fake(rig, "out/tail", "in out/head", "20", "");
    rig_builds(rig, "head slow tail");
    assert_int_equal(rig->result.critical_path_ms, 500);
    rig_write(rig, "in", "2");
    rig_builds(rig, "slow head tail");
}

static size_t most_at_once(Rig *rig, const char *tags)
{
    static int version;
    rig_write(rig, "in", str_format(rig->fx->arena, "%d", version++).ptr);
    for (int i = 0; i < 4; i++)
        add_fake(rig, str_format(rig->fx->arena, "out/%d", i).ptr, "in", "1", tags);
    fake.most_at_once = 0;
    rig_builds(rig, "0 1 2 3");
    return fake.most_at_once;
}

static void jobs_and_each_resource_limit_what_runs_at_once(void **state)
{
    Rig *rig = rig_with_fake(*state);
    Str budget[] = {STR("cpu=4"), STR("memory=1000"), STR("gpu=2")};
    rig->request.options.local_resources = (StrList){budget, ARRAY_LEN(budget)};
    rig->request.options.jobs = STR("3");
    assert_int_equal(most_at_once(rig, ""), 3);
    assert_int_equal(most_at_once(rig, "cpu:2"), 2);
    assert_int_equal(most_at_once(rig, "cpu:64"), 1);
    fake.peak_memory = 600 << 20;
    assert_int_equal(most_at_once(rig, "resources:gpu:1"), 2);
    assert_int_equal(most_at_once(rig, ""), 1);

    add_fake(rig, "out/x", "", "1", "resources:tpu:1");
    rig_fails(rig, "--local_resources=tpu=");
}

static void a_cache_that_declines_is_shown_what_it_may_keep(void **state)
{
    Rig *rig = rig_with_fake(*state);
    Str places[] = {STR("sandboxed"), STR("local")};
    rig->request.options.spawn_strategy = (StrList){places, ARRAY_LEN(places)};
    fake.declines = true;
    rig->request.stand_in = NULL;
    rig->request.shared.caches[0] = &fake.strategy;
    rig_simple(rig, "out/a", "", "echo >out/a");
    PlanAction action = {.outputs = rig_files(rig, "out/b")};
    action.exec_info = rig_words(rig, "no-cache no-sandbox");
    rig_shell(rig, action, "echo >out/b");
    rig_builds(rig, "a b");
    assert_int_equal(fake.saved, 1);
    assert_int_equal(rig->result.ran[RAN_SANDBOXED], 1);
    assert_int_equal(rig->result.ran[RAN_LOCALLY], 1);
}

static void a_failure_stops_the_build_unless_it_is_to_keep_going(void **state)
{
    Rig *rig = rig_new(*state);
    rig_simple(rig, "out/bad", "", "echo half >out/bad; echo oops >&2; exit 3");
    rig_simple(rig, "out/after", "out/bad", "echo >out/after");
    rig_simple(rig, "out/apart", "", "echo >out/apart");
    rig_fails(rig, "exit code 3");
    assert_str_has(buf_str(&rig->errors), "oops");
    assert_str_is(buf_str(&rig->started), "bad ");
    assert_int_equal(fs_kind(rig_path(rig, "out/bad")), OS_KIND_ABSENT);

    rig->request.options.keep_going = true;
    rig_fails(rig, "exit code 3");
    assert_str_is(buf_str(&rig->started), "bad apart ");
    assert_memory_equal(rig->result.built, ((bool[]){false, false, true}), 3);
}

static void a_failure_ends_the_commands_that_are_running(void **state)
{
    Rig *rig = rig_new(*state);
    rig->request.options.jobs = rig->request.options.local_cpu_resources = STR("2");
    rig_simple(rig, "out/endless", "", "while :; do sleep 1; done");
    rig_simple(rig, "out/bad", "", "exit 1");
    rig_fails(rig, "exit code 1");
    assert_int_equal(rig->result.failed_actions, 1);
}

static void missing_inputs_and_outputs_are_named(void **state)
{
    Rig *rig = rig_new(*state);
    rig->request.options.keep_going = true;
    rig_write(rig, "colour.txt", "");
    rig_simple(rig, "out/a", "color.txt", "true");
    rig_simple(rig, "out/b", "color.txt", "true");
    rig_fails(rig, "missing input file 'color.txt'");
    assert_str_has(buf_str(&rig->errors), "'colour.txt'");
    assert_int_equal(rig->result.failed_actions, 1);

    rig_simple(rig, "out/a out/b", "", "echo >out/a");
    rig_fails(rig, "declared output 'bazel-out/b'");
}

static void actions_that_need_each_other_are_refused(void **state)
{
    Rig *rig = rig_new(*state);
    rig_simple(rig, "out/top", "out/a", "true");
    rig_simple(rig, "out/a", "out/b", "true");
    rig_simple(rig, "out/b", "out/a", "true");
    assert_false(rig_try(rig));
    const Diag *err = &rig->fx->err;
    assert_string_equal(err->name, "action-cycle");
    assert_true(err->notes && err->notes->previous && !err->notes->previous->previous);
}

static void a_sandbox_holds_nothing_of_the_command_before(void **state)
{
    Rig *rig = rig_new(*state);
    rig_write(rig, "d/a", "a");
    rig_write(rig, "d/b", "b");
    rig_simple(rig, "out/messy", "d/a d/b",
               "mkdir -p junk/x; echo >d/c; ln -sf b d/a; chmod a-w d junk; echo >out/messy");
    rig_write(rig, "e/f", "f");
    rig_simple(rig, "out/seen", "d/a e/f out/messy", "echo $(find . | sort) $(cat d/a) >out/seen");
    rig_builds(rig, "messy seen");
    Str seen =
        str_replace(rig->fx->arena, rig_read(rig, "out/seen"), STR(" ./bazel-out/seen"), STR(""));
    assert_str_is(seen, ". ./bazel-out ./bazel-out/messy ./d ./d/a ./e ./e/f a\n");
}

static void a_long_chain_needs_no_deep_stack(void **state)
{
    enum { LENGTH = 3000 };
    Rig *rig = rig_new(*state);
    for (int i = LENGTH; i > 0; i--) {
        PlanAction action = {ACTION_WRITE};
        action.outputs = rig_files(rig, str_format(rig->fx->arena, "out/%d", i).ptr);
        action.inputs =
            rig_files(rig, i > 1 ? str_format(rig->fx->arena, "out/%d", i - 1).ptr : "");
        rig_action(rig, action, (const char *[]){"text", NULL});
    }
    rig_builds(rig, "");
    assert_int_equal(rig->result.ran[RAN_INTERNALLY], LENGTH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_longest_path_starts_first_by_the_last_times),
        FIXTURE_TEST(jobs_and_each_resource_limit_what_runs_at_once),
        FIXTURE_TEST(a_cache_that_declines_is_shown_what_it_may_keep),
        FIXTURE_TEST(a_failure_stops_the_build_unless_it_is_to_keep_going),
        FIXTURE_TEST(a_failure_ends_the_commands_that_are_running),
        FIXTURE_TEST(missing_inputs_and_outputs_are_named),
        FIXTURE_TEST(actions_that_need_each_other_are_refused),
        POSIX_TEST(a_sandbox_holds_nothing_of_the_command_before, "ln -s"),
        FIXTURE_TEST(a_long_chain_needs_no_deep_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
