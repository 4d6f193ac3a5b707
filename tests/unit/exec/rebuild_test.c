/* What runs again, and what does not. */
#include "base/fs.h"
#include "os/machine.h"
#include "os/thread.h"
#include "rig.h"

#include <stdlib.h>

static void assert_nothing_to_do(Rig *rig)
{
    rig_builds(rig, "");
    assert_int_equal(rig->result.files_hashed + rig->result.ran[RAN_INTERNALLY], 0);

    /* Only a build that has work to do opens the journal, which would make it anew. */
    Str journal = fixture_path(rig->fx, "base/state/journal");
    Str aside = fixture_path(rig->fx, "aside");
    assert_int_equal(os_rename(journal.ptr, aside.ptr), OS_OK);
    rig_builds(rig, "");
    assert_int_equal(fs_kind(journal), OS_KIND_ABSENT);
    assert_int_equal(os_rename(aside.ptr, journal.ptr), OS_OK);
}

static void an_output_with_the_same_bytes_stops_the_rebuild(void **state)
{
    Rig *rig = rig_new(*state);
    rig_write(rig, "in", "a\nb\n");
    rig_simple(rig, "out/first", "in", "head -1 in >out/first");
    rig_simple(rig, "out/last", "out/first", "cat out/first out/first >out/last");
    rig_builds(rig, "first last");
    assert_nothing_to_do(rig);

    rig_write(rig, "in", "a\nb\n");
    rig_builds(rig, "");
    rig_write(rig, "in", "a\nc\n");
    rig_builds(rig, "first");
    assert_nothing_to_do(rig);
    rig_write(rig, "in", "z\n");
    rig_builds(rig, "first last");
    assert_str_is(rig_read(rig, "out/last"), "z\nz\n");

    OsStat stat;
    fs_stat(rig_path(rig, "out/last"), &stat);
    assert_int_equal(stat.mode, 0555);
}

static void going_back_to_an_earlier_plan_restores_its_outputs(void **state)
{
    Rig *rig = rig_new(*state);
    for (int i = 0; i < 4; i++) {
        rig_simple(rig, "out/x", "", i % 2 ? "echo b >out/x" : "echo a >out/x");
        rig_builds(rig, "x");
        assert_str_is(rig_read(rig, "out/x"), i % 2 ? "b\n" : "a\n");
    }
}

static void an_inherited_variable_is_an_input(void **state)
{
    Rig *rig = rig_new(*state);
    PlanAction action = {.outputs = rig_files(rig, "out/x")};
    action.env = rig_words(rig, "WORD");
    rig_shell(rig, action, "echo ${WORD-unset}$OTHER >out/x");
    rig_builds(rig, "x");
    os_setenv("OTHER", "other");
    assert_nothing_to_do(rig);
    os_setenv("WORD", "");
    rig_builds(rig, "x");
    assert_str_is(rig_read(rig, "out/x"), "\n");
    os_setenv("WORD", NULL);
    rig_builds(rig, "x");
    assert_str_is(rig_read(rig, "out/x"), "unset\n");
}

static void install(Fixture *fx, const char *name, const char *word)
{
    Str text = str_format(fx->arena, "#!/bin/sh\necho %s >$1", word);
    assert_ok(fs_write(fixture_path(fx, name), text, 0755, &fx->err), &fx->err);
    os_sleep_ms(15); /* so that its time is plainly before the build's */
}

static void the_program_is_an_input_and_so_is_the_search_for_it(void **state)
{
    Fixture *fx = *state;
    Rig *rig = rig_new(fx);
    PlanAction action = {.outputs = rig_files(rig, "out/x")};
    action.env = rig_words(
        rig, str_format(fx->arena, "PATH=%s/early:%s/late", fx->dir.ptr, fx->dir.ptr).ptr);
    rig_action(rig, action, (const char *[]){"tool", "out/x", NULL});
    rig_fails(rig, "cannot run 'tool'");

    static const char *const steps[][2] = {
        {"late/tool", "1"}, {"late/tool", "2"}, {"early/tool", "3"}};
    for (size_t i = 0; i < ARRAY_LEN(steps); i++) {
        install(fx, steps[i][0], steps[i][1]);
        rig_builds(rig, "x");
        assert_str_is(str_trim(rig_read(rig, "out/x")), steps[i][1]);
        assert_nothing_to_do(rig);
    }
}

/* Its source holds the names that it includes. */
static void add_compile_then(Rig *rig, const char *headers, const char *more)
{
    PlanAction action = {.outputs = rig_files(rig, "out/o out/d")};
    action.inputs = rig_files(rig, "src");
    action.prunable = rig_files(rig, headers);
    action.system_dirs = rig_words(rig, fixture_path(rig->fx, "system").ptr);
    action.depfile = plan_add_file(rig->writer, STR("bazel-out/d"), 10, FILE_OUTPUT);
    /* Under Wine the shell is the host's, which knows no drives. */
    const char *compile = "echo o: src $(cat src) >out/d; h=$(sed 's/Z[:]//' src); cat $h >out/o";
    rig_shell(rig, action, str_format(rig->fx->arena, "%s; %s", compile, more).ptr);
}

static void add_compile(Rig *rig, const char *headers)
{
    add_compile_then(rig, headers, "");
}

static void only_the_headers_that_were_read_count(void **state)
{
    Fixture *fx = *state;
    Rig *rig = rig_new(fx);
    Str system = fixture_write(fx, "system/s.h", STR("s"));
    rig_write(rig, "src", str_format(fx->arena, "d/../d/used.h %s", system.ptr).ptr);
    rig_write(rig, "d/used.h", "u");
    rig_write(rig, "unused.h", "x");
    add_compile(rig, "d/used.h unused.h");
    os_sleep_ms(15);
    rig_builds(rig, "o");

    rig_write(rig, "unused.h", "y");
    rig_builds(rig, "");
    rig_write(rig, "d/used.h", "U");
    rig_builds(rig, "o");
    fixture_write(fx, "system/s.h", STR("S"));
    rig_builds(rig, "o");
    assert_str_is(rig_read(rig, "out/o"), "US");
    assert_nothing_to_do(rig);

    rig_write(rig, "src", fixture_write(fx, "elsewhere/e.h", STR("")).ptr);
    rig_fails(rig, "elsewhere/e.h");
    assert_str_has(buf_str(&rig->errors), "[undeclared-inclusion]");
    assert_int_equal(fs_kind(rig_path(rig, "out/o")), OS_KIND_ABSENT);
}

/* The command stands for a user who saves the header just after the compiler has read it. */
static Rig *rig_that_saves_its_header(Fixture *fx, const char *save)
{
    Rig *rig = rig_new(fx);
    vec_push(fx->arena, &rig->request.options.spawn_strategy, STR("local"));
    rig_write(rig, "src", fixture_write(fx, "system/s.h", STR("old")).ptr);
    add_compile_then(rig, "", save);
    return rig;
}

static void a_header_that_is_new_to_the_build_and_just_saved_is_read_again(void **state)
{
    Rig *rig = rig_that_saves_its_header(*state, "grep -q new $h || printf new >$h");
    rig_builds(rig, "o o");
    assert_str_is(rig_read(rig, "out/o"), "new");
    assert_nothing_to_do(rig);
}

static void a_header_that_never_rests_is_left_to_the_next_build(void **state)
{
    Rig *rig = rig_that_saves_its_header(*state, "printf + >>$h");
    rig_builds(rig, "o o");
    assert_str_is(rig_read(rig, "out/o"), "old+");
    rig_builds(rig, "o o");
    assert_str_is(rig_read(rig, "out/o"), "old+++");
}

static void a_leftover_link_is_removed_and_not_the_sources_behind_it(void **state)
{
    Fixture *fx = *state;
    Rig *rig = rig_new(fx);
    Str local = STR("local");
    rig->request.options.spawn_strategy = (StrList){&local, 1};
    rig_write(rig, "dir/h", "h");
    rig_write(rig, "src", "bazel-out/link/h");
    PlanAction link = {ACTION_SYMLINK, .outputs = rig_files(rig, "out/link")};
    link.inputs = rig_files(rig, "dir");
    rig_action(rig, link, NULL);
    rig_builds(rig, "");

    add_compile(rig, "");
    os_sleep_ms(15);
    rig_fails(rig, "link/h");
    assert_str_is(buf_str(&rig->started), "o o ");
    assert_str_is(rig_read(rig, "dir/h"), "h");
}

static void a_link_to_a_file_that_is_made_again_disturbs_nothing(void **state)
{
    Rig *rig = rig_new(*state);
    rig_write(rig, "in", "1");
    rig_write(rig, "other", "1");
    rig_simple(rig, "out/made", "in", "echo same >out/made");
    PlanAction link = {ACTION_SYMLINK, .outputs = rig_files(rig, "out/link")};
    link.inputs = rig_files(rig, "out/made");
    rig_action(rig, link, NULL);
    rig_simple(rig, "out/user", "out/link other", "cat out/link other >out/user");
    rig_builds(rig, "made user");

    rig_write(rig, "in", "2");
    rig_write(rig, "other", "2");
    rig_builds(rig, "made user");
    assert_nothing_to_do(rig);
}

static void a_tree_is_rebuilt_when_anything_in_it_is_disturbed(void **state)
{
    Fixture *fx = *state;
    Rig *rig = rig_new(fx);
    rig_write(rig, "in", "in");
    rig_simple(rig, "out/t/", "in", "mkdir out/t/sub; echo a >out/t/sub/a; ln -s $PWD/in out/t/b");
    rig_simple(rig, "out/list", "out/t/", "cat $(find out/t ! -type d | sort) >out/list");
    rig_builds(rig, "t list");
    assert_str_is(rig_read(rig, "out/list"), "ina\n");
    assert_nothing_to_do(rig);

    os_set_mode(OS_CWD, rig_path(rig, "out/t/sub").ptr, 0755);
    fixture_write(fx, rig_path(rig, "out/t/sub/stray").ptr, STR("x"));
    rig_builds(rig, "t");
    assert_int_equal(fs_kind(rig_path(rig, "out/t/sub/stray")), OS_KIND_ABSENT);
    assert_nothing_to_do(rig);
}

static void a_file_and_a_folder_may_take_each_others_place(void **state)
{
    Rig *rig = rig_new(*state);
    for (int i = 0; i < 2; i++) {
        rig_simple(rig, "out/x", "", "echo >out/x");
        rig_builds(rig, "x");
        rig_simple(rig, "out/x/y/z", "", "echo >out/x/y/z");
        rig_builds(rig, "z");
    }
}

static void a_runfiles_tree_is_mended_and_its_users_follow_its_files(void **state)
{
    Fixture *fx = *state;
    Rig *rig = rig_new(fx);
    rig_write(rig, "p/the\\data", "1");
    fixture_write(fx, "base/external/r/m.py", STR("m"));
    rig->request.options.legacy_external_runfiles = true;
    PlanAction tree = {ACTION_RUNFILES, ACTION_INIT_PY};
    tree.outputs = rig_files(rig, "out/x.runfiles");
    tree.inputs = rig_files(rig, "p/the\\data external/r/m.py");
    rig_action(rig, tree, NULL);
    rig_simple(rig, "out/user", "out/x.runfiles", "cat out/x.runfiles/main/p/* >out/user");
    rig_builds(rig, "user");
    assert_str_is(
        str_replace(fx->arena, rig_read(rig, "out/x.runfiles/MANIFEST"), fx->dir, STR("")),
        "__init__.py \n"
        "main/external/__init__.py \n"
        "main/external/r/__init__.py \n"
        "main/external/r/m.py /base/external/r/m.py\n"
        "main/p/the\\data /ws/p/the\\data\n"
        "r/__init__.py \n"
        "r/m.py /base/external/r/m.py\n");
    assert_nothing_to_do(rig);

    rig_write(rig, "p/the\\data", "2");
    rig_builds(rig, "user");
    assert_int_equal(rig->result.ran[RAN_INTERNALLY], 0);
    assert_str_is(rig_read(rig, "out/user"), "2");

    os_sleep_ms(15);
    assert_ok(fs_remove(rig_path(rig, "out/x.runfiles/r/m.py"), &fx->err), &fx->err);
    rig_builds(rig, "");
    assert_str_is(rig_read(rig, "out/x.runfiles/r/m.py"), "m");
    assert_nothing_to_do(rig);
}

static void damage_to_the_journal_at_worst_builds_again(void **state)
{
    Fixture *fx = *state;
    Rig *rig = rig_new(fx);
    PlanAction action = {ACTION_TEMPLATE, .outputs = rig_files(rig, "out/x")};
    action.inputs = rig_files(rig, "in");
    rig_action(rig, action, (const char *[]){"{a}", "{b}", "{b}", "c", NULL});
    for (size_t i = 0; i < 40; i++) {
        rig_write(rig, "in", i % 2 ? "{a}1" : "{b}0");
        rig_builds(rig, "");
        assert_str_is(rig_read(rig, "out/x"), i % 2 ? "c1" : "c0");
        Str journal = fixture_read(fx, "base/state/journal");
        fixture_write(fx, "base/state/journal", str_prefix(journal, journal.len * (i + 1) / 41));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(an_output_with_the_same_bytes_stops_the_rebuild),
        FIXTURE_TEST(going_back_to_an_earlier_plan_restores_its_outputs),
        FIXTURE_TEST(an_inherited_variable_is_an_input),
        POSIX_TEST(the_program_is_an_input_and_so_is_the_search_for_it, "scripts on PATH"),
        FIXTURE_TEST(only_the_headers_that_were_read_count),
        FIXTURE_TEST(a_header_that_is_new_to_the_build_and_just_saved_is_read_again),
        FIXTURE_TEST(a_header_that_never_rests_is_left_to_the_next_build),
        POSIX_TEST(a_leftover_link_is_removed_and_not_the_sources_behind_it,
                   "a shell follows the link"),
        FIXTURE_TEST(a_link_to_a_file_that_is_made_again_disturbs_nothing),
        POSIX_TEST(a_tree_is_rebuilt_when_anything_in_it_is_disturbed, "ln -s"),
        FIXTURE_TEST(a_file_and_a_folder_may_take_each_others_place),
        POSIX_TEST(a_runfiles_tree_is_mended_and_its_users_follow_its_files,
                   "a backslash in a name"),
        FIXTURE_TEST(damage_to_the_journal_at_worst_builds_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
