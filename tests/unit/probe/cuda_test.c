#include "probe/cuda.h"

#include "support/fixture.h"

static void a_version_matches_by_whole_parts(UNUSED void **state)
{
    Release actual = release_parse(STR("2.18.3"));
    const char *matching[] = {"", "2", "2.18", "2.18.3"}, *others[] = {"2.1", "21", "2.18.3.1"};
    for (size_t i = 0; i < ARRAY_LEN(matching); i++)
        assert_true(release_starts_with(actual, release_parse(str_from(matching[i]))));
    for (size_t i = 0; i < ARRAY_LEN(others); i++)
        assert_false(release_starts_with(actual, release_parse(str_from(others[i]))));

    const char *wrong[] = {"2.", ".2", "2..1", "-2", "v2", "1.2.3.4.5", "99999999999"};
    for (size_t i = 0; i < ARRAY_LEN(wrong); i++)
        assert_int_equal(release_parse(str_from(wrong[i])).count, 0);
}

static void each_spelling_of_a_capability_is_read(void **state)
{
    Fixture *fx = *state;
    const char *rows[][3] = {{"7.5", "7.5", "compute_75"},
                             {"sm_75", "7.5", "sm_75"},
                             {"compute_120", "12.0", "compute_120"},
                             {"10.3", "10.3", "compute_103"},
                             {"sm_90a", "9.0a", "sm_90a"}};
    Capability read;
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        assert_true(capability_parse(str_from(rows[i][0]), &read));
        assert_str_is(capability_dotted(fx->arena, read), rows[i][1]);
        assert_str_is(capability_named(fx->arena, read), rows[i][2]);
    }
    const char *wrong[] = {"", "75", "7.50", "7.5.1", "sm_", "sm_7", "sm_7.5", "sm_90ab", "SM_75"};
    for (size_t i = 0; i < ARRAY_LEN(wrong); i++)
        assert_false(capability_parse(str_from(wrong[i]), &read));
}

static void a_macro_is_read_through_others_but_not_through_a_cycle(UNUSED void **state)
{
    Str text =
        STR("#define AB 1\r\n # define\tA (B) // 3\r\n#define B 27\n#define C D\n#define D C");
    int64_t number;
    assert_true(macro_number(text, "A", &number));
    assert_int_equal(number, 27);
    assert_false(macro_number(text, "C", &number));
    assert_false(macro_number(text, "E", &number));
}

static void the_bounds_are_those_that_the_toolkit_enforces(void **state)
{
    Fixture *fx = *state;
    fixture_write(fx, "crt/host_config.h",
                  STR("#if (__clang_major__ < 16) || (__clang_major__ > 19)\n"
                      "#error -- unsupported Grace clang version!\n"
                      "#if (__clang_major__ >= 20) || (__clang_major__ < 3) || "
                      "(__clang_major__ == 3 && __clang_minor__ < 3)\n"
                      "#error -- unsupported clang version!\n"
                      "#if _MSC_VER < 1910 || _MSC_VER >= 1950\r\n\r\n"
                      "#error -- unsupported Microsoft Visual Studio version!\r\n"));
    CudaToolkit toolkit = {.include_dir = fx->dir};
    HostBounds clang = cuda_host_bounds(&toolkit, COMPILER_CLANG);
    HostBounds msvc = cuda_host_bounds(&toolkit, COMPILER_MSVC);
    assert_true(clang.oldest == 3 && clang.newest == 19 && clang.stated_at.line == 3);
    assert_true(msvc.oldest == 1910 && msvc.newest == 1949);
    assert_int_equal(cuda_host_bounds(&toolkit, COMPILER_GCC).newest, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_version_matches_by_whole_parts),
        FIXTURE_TEST(each_spelling_of_a_capability_is_read),
        cmocka_unit_test(a_macro_is_read_through_others_but_not_through_a_cycle),
        FIXTURE_TEST(the_bounds_are_those_that_the_toolkit_enforces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
