#include "era/detect.h"
#include "support/fixture.h"

static const char *detect(Fixture *fx, const char *flag, const char *variable)
{
    Era era;
    EraHints hints = {str_from(flag), NO_LOC, str_from(variable), fx->dir};
    if (!era_detect(&hints, &era, &fx->err))
        return fx->err.name;
    return str_format(fx->arena, "%s " STR_FMT, era_version(fx->arena, &era).ptr,
                      STR_ARG(era.reason))
        .ptr;
}

static void each_source_outranks_those_after_it(void **state)
{
    Fixture *fx = *state;
    assert_str_has(str_from(detect(fx, NULL, NULL)), "7.7.1 the default");
    fixture_write(fx, ".bazelversion", STR("5.3.1\n"));
    assert_string_equal(detect(fx, NULL, NULL), "5.3.1 from .bazelversion");
    fixture_write(fx, ".bazeliskrc", STR("BAZELISK_HOME=/x\n"));
    assert_string_equal(detect(fx, NULL, NULL), "5.3.1 from .bazelversion");
    fixture_write(fx, ".bazeliskrc", STR("# USE_BAZEL_VERSION=1.0\nUSE_BAZEL_VERSION = 6.1.0\n"));
    assert_string_equal(detect(fx, NULL, NULL), "6.1.0 from .bazeliskrc");
    assert_string_equal(detect(fx, NULL, "8.0.1"), "8.0.1 from USE_BAZEL_VERSION");
    assert_string_equal(detect(fx, "0.26", "8.0.1"), "0.26.0 from --era");
}

static void the_forms_of_bazelisk_are_read(void **state)
{
    Fixture *fx = *state;
    const char *forms[][2] = {
        {"7", "7.7.1 "},
        {"6.x", "6.5.0 "},
        {"5.*", "5.4.1 "},
        {"7.2.0rc1", "7.2.0 "},
        {"fork/4.2.1", "4.2.1 "},
        {"8.0.0-pre.20240101.1", "8.0.0 "},
        {"\xef\xbb\xbf# pinned\r\n\r\n 6.4.0 \r\n", "6.4.0 "},
        {"latest", "7.7.1 the default"},
        {"last_green", "7.7.1 the default"},
        {"", "7.7.1 the default"},
    };
    for (size_t i = 0; i < ARRAY_LEN(forms); i++) {
        fixture_write(fx, ".bazelversion", str_from(forms[i][0]));
        assert_str_has(str_from(detect(fx, NULL, NULL)), forms[i][1]);
    }
}

static void what_is_no_version_is_refused_with_its_place(void **state)
{
    Fixture *fx = *state;
    const char *texts[] = {"seven", "7.", "7.1.x.y", "0.14.0", "10.0.0", "7.99999", "7,1"};
    for (size_t i = 0; i < ARRAY_LEN(texts); i++) {
        Str path = fixture_write(fx, ".bazelversion", str_format(fx->arena, "\n%s\n", texts[i]));
        assert_string_equal(detect(fx, NULL, NULL), "bad-era");
        assert_str_is(sym_str(fx->err.loc.file), path.ptr);
        assert_int_equal(fx->err.loc.line, 2);
    }
    assert_string_equal(detect(fx, "latest", NULL), "bad-era");
}

static void a_feature_lasts_from_its_first_version_until_its_last(void **state UNUSED)
{
    assert_false(era_has(&(Era){6, 5, 0}, ERA_MODULES));
    assert_true(era_has(&(Era){7, 0, 0}, ERA_MODULES));
    assert_true(era_has(&(Era){7, 7, 1}, ERA_WORKSPACE));
    assert_false(era_has(&(Era){8, 0, 0}, ERA_WORKSPACE));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(each_source_outranks_those_after_it),
        FIXTURE_TEST(the_forms_of_bazelisk_are_read),
        FIXTURE_TEST(what_is_no_version_is_refused_with_its_place),
        cmocka_unit_test(a_feature_lasts_from_its_first_version_until_its_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
