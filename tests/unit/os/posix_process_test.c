#include "base/fs.h"
#include "os/process.h"
#include "os/thread.h"
#include "support/fixture.h"

static OsError start(Fixture *fx, const char *const *argv, OsProcess **process)
{
    OsFile out;
    assert_int_equal(os_open(OS_CWD, fixture_path(fx, "out").ptr, OS_OPEN_WRITE, &out), OS_OK);
    OsCommand command = {argv, (const char *[]){"PATH=/usr/bin:/bin", "WORD=a b", NULL},
                         str_cstr(fx->arena, fx->dir), out, out};
    OsError error = os_spawn(&command, process);
    os_close(out);
    return error;
}

static OsProcess *start_script(Fixture *fx, const char *script)
{
    OsProcess *process;
    assert_int_equal(start(fx, (const char *[]){"sh", "-c", script, NULL}, &process), OS_OK);
    return process;
}

static OsExit finish(OsProcess *process)
{
    OsExit end;
    assert_int_equal(os_wait(process, OS_FOREVER, &end), OS_OK);
    os_process_free(process);
    return end;
}

static void a_child_gets_its_folder_and_variables_and_no_input(void **state)
{
    Fixture *fx = *state;
    OsExit end = finish(start_script(fx, "cat; echo \"$WORD:$HOME\"; ls >&2; exit 7"));
    assert_int_equal(end.code, 7);
    assert_true(end.peak_memory > 0);
    assert_str_is(fixture_read(fx, "out"), "a b:\nout\n");
}

static void a_program_that_cannot_start_is_an_error(void **state)
{
    Fixture *fx = *state;
    OsProcess *process;
    assert_int_equal(start(fx, (const char *[]){"no-such-program", NULL}, &process), OS_NOT_FOUND);
    fixture_write(fx, "plain", STR("text"));
    assert_int_equal(start(fx, (const char *[]){"./plain", NULL}, &process), OS_DENIED);
    assert_int_equal(finish(start_script(fx, "true")).code, 0);
}

static void a_child_may_ignore_a_request_to_stop_but_not_a_kill(void **state)
{
    Fixture *fx = *state;
    OsProcess *process = start_script(fx, "exec sleep 100");
    os_ask_to_stop(process);
    assert_int_equal(finish(process).code, 128 + 15);

    process = start_script(fx, "trap '' TERM; : >ready; sleep 100");
    while (fs_kind(fixture_path(fx, "ready")) == OS_KIND_ABSENT)
        os_sleep_ms(1);
    os_ask_to_stop(process);
    OsExit end;
    assert_int_equal(os_wait(process, 50, &end), OS_TIMEOUT);
    os_kill_tree(process);
    assert_int_equal(finish(process).signal, 9);
}

static void a_late_kill_does_not_reach_the_next_child(void **state)
{
    OsProcess *process = start_script(*state, "true");
    OsExit end;
    assert_int_equal(os_wait(process, OS_FOREVER, &end), OS_OK);
    os_kill_tree(process);
    os_process_free(process);
    assert_int_equal(finish(start_script(*state, "sleep 0.05")).code, 0);
}

/* The descendants inherit a lock, so it is free only when all are gone. */
static void nothing_outlives_a_child_even_in_a_session_of_its_own(void **state)
{
    Fixture *fx = *state;
    OsExit end = finish(start_script(fx, "exec 9>lock; flock 9; sleep 100 &\n"
                                         "setsid sh -c 'setsid sleep 100 & : >ready; sleep 100' &\n"
                                         "until [ -e ready ]; do sleep 0.01; done"));
    assert_int_equal(end.code, 0);
    OsFile lock;
    assert_int_equal(os_open(OS_CWD, fixture_path(fx, "lock").ptr, OS_OPEN_UPDATE, &lock), OS_OK);
    assert_int_equal(os_lock(lock, false), OS_OK);
    os_close(lock);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_child_gets_its_folder_and_variables_and_no_input),
        FIXTURE_TEST(a_program_that_cannot_start_is_an_error),
        FIXTURE_TEST(a_child_may_ignore_a_request_to_stop_but_not_a_kill),
        FIXTURE_TEST(a_late_kill_does_not_reach_the_next_child),
        FIXTURE_TEST(nothing_outlives_a_child_even_in_a_session_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
