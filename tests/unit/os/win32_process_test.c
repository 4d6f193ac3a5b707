/* The children are this same program, which acts on its first argument. */
#include "base/fs.h"
#include "base/path.h"
#include "os/link.h"
#include "os/machine.h"
#include "os/process.h"
#include "os/thread.h"
#include "support/fixture.h"

#include <stdio.h>

static char self[OS_PATH_MAX];

static OsError start(Fixture *fx, const char *const *argv, OsProcess **process)
{
    OsFile out;
    assert_int_equal(os_open(OS_CWD, fixture_path(fx, "out").ptr, OS_OPEN_WRITE, &out), OS_OK);
    Str path = str_format(fx->arena, "Path=\"tools\";%s",
                          str_cstr(fx->arena, path_dirname(str_from(self))));
    OsCommand command = {argv, (const char *[]){"word=a é", path.ptr, NULL},
                         str_cstr(fx->arena, fx->dir), out, out};
    OsError error = os_spawn(&command, process);
    os_close(out);
    return error;
}

static OsExit finish(OsProcess *process)
{
    OsExit end;
    assert_int_equal(os_wait(process, OS_FOREVER, &end), OS_OK);
    os_process_free(process);
    return end;
}

static OsExit run(Fixture *fx, const char *const *argv)
{
    OsProcess *process;
    assert_int_equal(start(fx, argv, &process), OS_OK);
    return finish(process);
}

static void wait_for_file(const char *path)
{
    while (fs_kind(str_from(path)) == OS_KIND_ABSENT)
        os_sleep_ms(1);
}

static int be_child(char **argv)
{
    char cwd[OS_PATH_MAX], byte;
    size_t got;
    OsFile file;
    OsProcess *process;
    if (strcmp(argv[1], "echo") == 0) {
        for (argv += 2; *argv; argv++)
            printf("[%s]", *argv);
        return 0;
    }
    if (strcmp(argv[1], "tell") == 0) {
        if (os_get_cwd(cwd) || os_read(os_stdin(), &byte, 1, &got) || !os_getenv("SystemRoot"))
            return 1;
        fprintf(stderr, "%s:%zu:%s", os_getenv("WORD"), got, cwd);
        return 7;
    }
    if (strcmp(argv[1], "leave") == 0) {
        OsCommand command = {(const char *[]){argv[0], "hold", NULL}, os_environment(), NULL,
                             os_stdout(), os_stderr()};
        if (os_spawn(&command, &process))
            return 1;
        wait_for_file("ready");
        return 0;
    }
    os_catch_interrupts();
    if (os_open(OS_CWD, "lock", OS_OPEN_UPDATE, &file) || os_lock(file, false) ||
        os_open(OS_CWD, "ready", OS_OPEN_NEW, &file))
        return 1;
    os_sleep_ms(100000);
    return 0;
}

static OsError try_lock(Fixture *fx)
{
    OsFile lock;
    assert_int_equal(os_open(OS_CWD, fixture_path(fx, "lock").ptr, OS_OPEN_UPDATE, &lock), OS_OK);
    OsError error = os_lock(lock, false);
    os_close(lock);
    return error;
}

static void a_child_gets_its_folder_and_variables_and_no_input(void **state)
{
    Fixture *fx = *state;
    assert_int_equal(run(fx, (const char *[]){self, "tell", NULL}).code, 7);
    assert_str_is(fixture_read(fx, "out"), str_concat(fx->arena, STR("a é:0:"), fx->dir).ptr);
}

/* Every word of up to three of the characters that quoting is about, and some others. */
static void arguments_arrive_as_they_were(void **state)
{
    Fixture *fx = *state;
    static const char *const pieces[] = {"", "\\", "\"", " ", "a", "*", "é😀", "%word%"};
    enum { KINDS = ARRAY_LEN(pieces), WORDS = KINDS * KINDS * KINDS };
    const char *argv[WORDS + 3] = {self, "echo"};
    Buf expected = {.arena = fx->arena};
    for (size_t i = 0; i < WORDS; i++) {
        argv[i + 2] = str_format(fx->arena, "%s%s%s", pieces[i % KINDS], pieces[i / KINDS % KINDS],
                                 pieces[i / KINDS / KINDS])
                          .ptr;
        buf_format(&expected, "[%s]", argv[i + 2]);
    }
    assert_int_equal(run(fx, argv).code, 0);
    assert_str_is(fixture_read(fx, "out"), buf_str(&expected).ptr);
}

static void a_line_past_the_limit_is_refused(void **state)
{
    Fixture *fx = *state;
    char *word = memset(arena_alloc(fx->arena, 32768), 'x', 32767);
    OsProcess *process;
    assert_int_equal(start(fx, (const char *[]){self, "echo", word, NULL}, &process), OS_TOO_LONG);
    word[32000] = '\0';
    assert_int_equal(run(fx, (const char *[]){self, "echo", word, NULL}).code, 0);
    assert_int_equal(fixture_read(fx, "out").len, 32002);
}

static void a_bare_name_is_sought_on_the_childs_path_and_not_in_its_folder(void **state)
{
    Fixture *fx = *state;
    OsProcess *process;
    assert_ok(fs_link(str_from(self), fixture_path(fx, "here.exe"), false, &fx->err), &fx->err);
    assert_int_equal(start(fx, (const char *[]){"here", NULL}, &process), OS_NOT_FOUND);
    assert_int_equal(run(fx, (const char *[]){".\\here", "tell", NULL}).code, 7);

    assert_ok(fs_link(str_from(self), fixture_path(fx, "tools/g++-4.9.exe"), false, &fx->err),
              &fx->err);
    assert_int_equal(run(fx, (const char *[]){"G++-4.9", "tell", NULL}).code, 7);
}

static void cmd_gets_its_command_unescaped(void **state)
{
    Fixture *fx = *state;
    const char *argv[] = {"cmd.exe", "/S", "/D", "/c", "echo \"a & b\"& exit 3", NULL};
    assert_int_equal(run(fx, argv).code, 3);
    assert_str_is(fixture_read(fx, "out"), "\"a & b\"\r\n");
}

static void a_script_runs_by_the_interpreter_that_it_names(void **state)
{
    Fixture *fx = *state;
    Str line =
        str_format(fx->arena, "#!/usr/bin/env %s echo\r\n", path_basename(str_from(self)).ptr);
    Str script = fixture_write(fx, "my script", line);
    assert_int_equal(run(fx, (const char *[]){"./my script", "a", NULL}).code, 0);
    assert_str_is(fixture_read(fx, "out"), str_format(fx->arena, "[%s][a]", script.ptr).ptr);

    OsProcess *process;
    fixture_write(fx, "my script", STR("#!/bin/absent\n"));
    assert_int_equal(start(fx, (const char *[]){"./my script", NULL}, &process), OS_BAD_PROGRAM);
}

static void the_arguments_of_a_batch_file_are_not_run(void **state)
{
    Fixture *fx = *state;
    fixture_write(fx, "tools/my script.bat", STR("@echo %1 %2\r\n"));
    assert_int_equal(run(fx, (const char *[]){"my script", "a&exit", ">file", NULL}).code, 0);
    assert_str_is(fixture_read(fx, "out"), "\"a&exit\" \">file\"\r\n");
    OsProcess *process;
    assert_int_equal(start(fx, (const char *[]){"my script", "a\nb", NULL}, &process), OS_INVALID);
}

static void a_running_program_can_be_replaced_and_killed(void **state)
{
    Fixture *fx = *state;
    OsProcess *process;
    OsExit end;
    assert_ok(fs_link(str_from(self), fixture_path(fx, "bin/tool.exe"), false, &fx->err), &fx->err);
    assert_int_equal(start(fx, (const char *[]){"bin/tool.exe", "hold", NULL}, &process), OS_OK);
    wait_for_file(fixture_path(fx, "ready").ptr);
    assert_int_equal(try_lock(fx), OS_BUSY);

    fixture_write(fx, "bin/tool.exe", STR("new"));
    assert_str_is(fixture_read(fx, "bin/tool.exe"), "new");
    assert_ok(fs_remove(fixture_path(fx, "bin"), &fx->err), &fx->err);

    assert_int_equal(os_wait(process, 20, &end), OS_TIMEOUT);
    os_kill_tree(process);
    assert_int_equal(finish(process).signal, 9);
    assert_int_equal(try_lock(fx), OS_OK);
}

static void nothing_outlives_a_child(void **state)
{
    Fixture *fx = *state;
    assert_int_equal(run(fx, (const char *[]){self, "leave", NULL}).code, 0);
    assert_int_equal(try_lock(fx), OS_OK);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return be_child(argv);
    if (os_program_path(self))
        return 1;
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_child_gets_its_folder_and_variables_and_no_input),
        FIXTURE_TEST(arguments_arrive_as_they_were),
        FIXTURE_TEST(a_line_past_the_limit_is_refused),
        FIXTURE_TEST(a_bare_name_is_sought_on_the_childs_path_and_not_in_its_folder),
        FIXTURE_TEST(cmd_gets_its_command_unescaped),
        FIXTURE_TEST(a_script_runs_by_the_interpreter_that_it_names),
        FIXTURE_TEST(the_arguments_of_a_batch_file_are_not_run),
        FIXTURE_TEST(a_running_program_can_be_replaced_and_killed),
        FIXTURE_TEST(nothing_outlives_a_child),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
