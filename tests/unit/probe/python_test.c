#include "probe/python.h"

#include "base/fs.h"
#include "os/machine.h"
#include "support/fixture.h"

#define PATCHLEVEL                                                             \
    STR("#define PY_MAJOR_VERSION        3\r\n#define PY_MINOR_VERSION 13\r\n" \
        "#define PY_MICRO_VERSION        2\r\n")

static void write_program(Fixture *fx, const char *name, Str text)
{
    assert_ok(fs_write(fixture_path(fx, name), text, 0755, &fx->err), &fx->err);
}

static void what_is_assumed_of_a_python_is_what_it_says(void **state)
{
    Fixture *fx = *state;
    PythonFacts asked;
    Str program = python_find(fx->arena, STR(""), str_from(os_getenv("PATH")));
    assert_ok(python_probe(fx->arena, program, &asked, &fx->err), &fx->err);
    assert_true(asked.runs_here);
    assert_str_is(asked.cpu, os_cpu_name());

    PythonFacts assumed = python_assume(fx->arena, asked.major, asked.minor, asked.os, asked.cpu);
    assert_str_is(assumed.python_tag, asked.python_tag.ptr);
    assert_str_is(assumed.abi_tag, asked.abi_tag.ptr);
    assert_str_is(assumed.platform_tag, asked.platform_tag.ptr);
    assert_str_is(str_join(fx->arena, assumed.suffixes, STR(" ")),
                  str_join(fx->arena, asked.suffixes, STR(" ")).ptr);
}

static void a_windows_python_is_known_by_its_files(void **state)
{
    Fixture *fx = *state;
    fixture_write(fx, "python.exe", STR("MZ"));
    fixture_write(fx, "include/patchlevel.h", PATCHLEVEL);
    Str library = fixture_write(fx, "libs/python313.lib", STR(""));
    PythonFacts facts;
    assert_ok(python_probe(fx->arena, fx->dir, &facts, &fx->err), &fx->err);
    assert_false(facts.runs_here);
    assert_int_equal(facts.micro, 2);
    assert_str_is(facts.platform_tag, "win_amd64");
    assert_str_is(facts.import_library, library.ptr);
    assert_str_is(str_join(fx->arena, facts.suffixes, STR(" ")), ".cp313-win_amd64.pyd .pyd");
}

static void a_python_for_another_processor_is_known_by_its_files(void **state)
{
    Fixture *fx = *state;
    write_program(fx, "bin/python3", STR("\177ELF"));
    fixture_write(fx, "include/python3.13t/patchlevel.h", PATCHLEVEL);
    fixture_write(fx, "lib/python3.13t/config-3.13t-s390x-linux-gnu/Makefile", STR(""));
    PythonFacts facts;
    assert_ok(python_probe(fx->arena, fx->dir, &facts, &fx->err), &fx->err);
    assert_str_is(facts.abi_tag, "cp313t");
    assert_str_is(facts.platform_tag, "linux_s390x");
    assert_str_is(facts.suffixes.items[0], ".cpython-313t-s390x-linux-gnu.so");
}

static void a_program_that_is_no_python_is_refused_with_its_words(void **state)
{
    Fixture *fx = *state;
    write_program(fx, "bin/python3", STR("#!/bin/sh\necho no encodings >&2; exit 3\n"));
    PythonFacts facts;
    assert_false(python_probe(fx->arena, fx->dir, &facts, &fx->err));
    assert_string_equal(fx->err.name, "python-unusable");
    assert_str_is(fx->err.notes->text, "no encodings");
}

static void a_version_is_found_behind_its_shim(void **state)
{
    Fixture *fx = *state;
    write_program(fx, "shims/python3.1", STR(""));
    write_program(fx, "versions/3.1.4/bin/python", STR(""));
    write_program(fx, "versions/3.12.1/bin/python", STR(""));
    Str shims = fixture_path(fx, "shims");
    assert_str_is(python_find(fx->arena, STR("3.1.2"), shims),
                  fixture_path(fx, "versions/3.1.4/bin/python").ptr);
    assert_str_is(python_find(fx->arena, STR("3.9"), shims), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(what_is_assumed_of_a_python_is_what_it_says),
        POSIX_TEST(a_windows_python_is_known_by_its_files, "Windows would run it"),
        FIXTURE_TEST(a_python_for_another_processor_is_known_by_its_files),
        POSIX_TEST(a_program_that_is_no_python_is_refused_with_its_words, "a script as python3"),
        POSIX_TEST(a_version_is_found_behind_its_shim, "pyenv's layout"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
