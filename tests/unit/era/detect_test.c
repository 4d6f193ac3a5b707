#include "base/fs.h"
#include "era/bounds.h"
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

static void with_no_pin_bounds_decide_and_then_what_the_files_imply(void **state)
{
    Fixture *fx = *state;
    const struct {
        const char *files[4], *choice;
    } samples[] = {
        {{"configure.py", "_TF_MIN_BAZEL_VERSION = '0.24.1'\r\n_TF_MAX_BAZEL_VERSION = '0.26.1'",
          "WORKSPACE", "check_bazel_version_at_least(\"0.19.0\")"},
         "0.26.1 configure.py:2 asks for at most 0.26.1"},
        {{"configure.py", "_TF_MAX_BAZEL_VERSION = '3.99.0'"}, "3.7.2 "},
        {{"configure.py", "def check_bazel_version(low):\n pass\ncheck_bazel_version('0.15.0')"},
         "0.15.2 configure.py:3 asks for at least 0.15.0"},
        {{"configure.py", "check_bazel_version('0.19.0',\n '0.25.1')"}, "0.25.1 configure.py:2"},
        {{"WORKSPACE", "check_bazel_version_at_least('3.0.0')"}, "3.7.2 WORKSPACE:1"},
        {{"WORKSPACE.bazel", "versions.check(maximum_bazel_version = '5.1.0', "
                             "minimum_bazel_version = '4.0.0')"},
         "5.1.0 WORKSPACE.bazel:1"},
        {{"WORKSPACE", "versions.check(minimum_bazel_version = '6.1.0', bazel_version = '1.0.0')"},
         "6.5.0 "},
        {{"WORKSPACE", "# versions.check('4.0.0')\nmy_versions.check('4.0.0')"}, "7.7.1 the def"},
        {{"WORKSPACE", "versions.check('0.5.4')"}, "7.7.1 the default"},
        {{"WORKSPACE", "versions.check('4.0.0')", "MODULE.bazel", ""}, "7.7.1 the default"},
        {{"MODULE.bazel", "module(bazel_compatibility = ['>=6.0.0', '-7.0.0'])"}, "7.7.1 the def"},
        {{"MODULE.bazel", "module(bazel_compatibility = ['>=8.1.0'])"}, "8.7.0 "},
        {{"MODULE.bazel", "module(bazel_compatibility = ['>8.7.0'])"}, "8.7.1 "},
        {{"MODULE.bazel", "module(bazel_compatibility = ['>=7.0.0', '<9.0.0'])"}, "8.7.0 "},
        {{"MODULE.bazel", "module(bazel_compatibility = ['<7.3.0'])"}, "7.2.0 "},
        {{"MODULE.bazel", "", "MODULE.bazel.lock", "{\"lockFileVersion\": 13, }"}, "7.7.1 "},
        {{"MODULE.bazel", "", "MODULE.bazel.lock", "{\"lockFileVersion\": 18, }"}, "8.7.0 "},
        {{"tools/bazel.rc", ""}, "0.18.1 "},
        {{"tools/bazel.rc", "", ".bazelrc", "import %workspace%/tools/bazel.rc"}, "7.7.1 "},
        {{"WORKSPACE", "\xef\xbb\xbfhttp_archive(name = 'a')"}, "0.19.2 "},
        {{"WORKSPACE", "load(':h.bzl',\n 'http_archive')\nhttp_archive(name = 'a')"}, "7.7.1 "},
        {{"WORKSPACE", "load(':h.bzl', 'http_archive')\nnew_http_archive(name = 'a')"}, "0.19.2 "},
        {{"WORKSPACE", "versions.check('"}, "7.7.1 "},
        {{"WORKSPACE", "versions.check('4.0.0')", ".bazelversion", "6.1.0"}, "6.1.0 from "},
    };
    for (size_t i = 0; i < ARRAY_LEN(samples); i++) {
        const char *const *files = samples[i].files;
        for (size_t at = 0; at < 4 && files[at]; at += 2)
            fixture_write(fx, files[at], str_from(files[at + 1]));
        assert_str_has(str_from(detect(fx, NULL, NULL)), samples[i].choice);
        for (size_t at = 0; at < 4 && files[at]; at += 2)
            assert_true(fs_remove(fixture_path(fx, files[at]), &fx->err));
    }
}

static void a_version_beyond_a_bound_is_told_which(void **state)
{
    Fixture *fx = *state;
    EraBounds bounds;
    fixture_write(fx, "MODULE.bazel", STR("module(bazel_compatibility = ['>=7.1.0', '<8.0.0'])"));
    assert_true(era_read_bounds(fx->dir, &bounds, &fx->err));
    assert_ptr_equal(era_broken_bound(&bounds, &(Era){7, 0, 2}), &bounds.lower);
    assert_null(era_broken_bound(&bounds, &(Era){7, 1, 0}));
    assert_ptr_equal(era_broken_bound(&bounds, &(Era){8, 0, 0}), &bounds.upper);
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
        FIXTURE_TEST(with_no_pin_bounds_decide_and_then_what_the_files_imply),
        FIXTURE_TEST(a_version_beyond_a_bound_is_told_which),
        cmocka_unit_test(a_feature_lasts_from_its_first_version_until_its_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
