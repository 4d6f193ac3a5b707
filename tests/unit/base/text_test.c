/* Strings, paths, shell words, labels, regular expressions and messages. */
#include "base/label.h"
#include "base/path.h"
#include "base/regex.h"
#include "base/shell.h"
#include "support/fixture.h"

static void integers_parse_to_the_limits_and_no_further(UNUSED void **state)
{
    int64_t n;
    assert_true(str_to_int(STR("-9223372036854775808"), &n) && n == INT64_MIN);
    assert_true(str_to_int(STR("+9223372036854775807"), &n) && n == INT64_MAX);
    const char *bad[] = {"", "-", "1x", " 1", "--1", "9223372036854775808"};
    for (size_t i = 0; i < ARRAY_LEN(bad); i++)
        assert_false(str_to_int(str_from(bad[i]), &n));
}

static void searching_and_replacing_handle_both_ends(void **state)
{
    Fixture *fx = *state;
    assert_int_equal(str_find(STR("aab"), STR("ab")), 1);
    assert_int_equal(str_find(STR("aa"), STR("aaa")), STR_NPOS);
    assert_str_is(str_replace(fx->arena, STR("xxaxxx"), STR("xx"), STR("-")), "-a-x");
    assert_int_equal(str_format(fx->arena, "%2000d", 1).len, 2000);
}

static void paths_become_normal(void **state)
{
    Fixture *fx = *state;
    const char *rows[][2] = {
        {"a//b/./c/", "a/b/c"}, {"a/../../b", "../b"},   {"/../a/..", "/"}, {".", ""},
        {"C:/a/../b", "C:/b"},  {"../a/../..", "../.."},
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++)
        assert_str_is(path_normalize(fx->arena, str_from(rows[i][0])), rows[i][1]);
}

static void relative_paths_respect_whole_parts(void **state)
{
    Fixture *fx = *state;
    const char *rows[][3] = {
        {"a/b", "a/bc/d", "../bc/d"}, {"a", "a", ""},       {"", "x/y", "x/y"},
        {"/a/b", "/c", "../../c"},    {"a/b", "", "../.."},
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++)
        assert_str_is(path_relative(fx->arena, str_from(rows[i][0]), str_from(rows[i][1])),
                      rows[i][2]);
    assert_false(path_is_under(STR("/ab"), STR("/a"), NULL));
    assert_false(path_is_under(STR("/a"), STR(""), NULL));
}

static void a_quoted_word_splits_back_into_itself(void **state)
{
    Fixture *fx = *state;
    const char *words[] = {"plain", "", "two words", "it's", "\"", "\\", "$HOME", "~", "a\nb"};
    Buf line = {.arena = fx->arena};
    for (size_t i = 0; i < ARRAY_LEN(words); i++) {
        shell_quote(&line, str_from(words[i]));
        buf_add_char(&line, ' ');
    }
    StrList found = {0};
    assert_ok(shell_split(fx->arena, buf_str(&line), &found, &fx->err), &fx->err);
    assert_int_equal(found.count, ARRAY_LEN(words));
    for (size_t i = 0; i < found.count; i++)
        assert_str_is(found.items[i], words[i]);
    assert_false(shell_split(fx->arena, STR("a 'b"), &found, &fx->err));
    assert_false(shell_split(fx->arena, STR("a\\"), &found, &fx->err));
}

static void labels_split_into_their_parts(void **state)
{
    Fixture *fx = *state;
    const char *rows[][4] = {
        {"//a/b", "", "a/b", "b"},       {"@r", "r", "", "r"},     {"@@r~//:x", "r~", "", "x"},
        {":c/d e.h", "", "", "c/d e.h"}, {"@//p:n", "", "p", "n"}, {"x/y", "", "", "x/y"},
    };
    LabelParts parts;
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        assert_ok(label_split(str_from(rows[i][0]), &parts, &fx->err), &fx->err);
        assert_str_is(parts.repo, rows[i][1]);
        assert_str_is(parts.package, rows[i][2]);
        assert_str_is(parts.name, rows[i][3]);
    }
    const char *bad[] = {"",         "//",       "//a:",    "a:b",     "//a/:b", "//a//b",
                         "//a:../b", "@a b//:c", "//a:b:c", "//a/...", ":a\\b"};
    for (size_t i = 0; i < ARRAY_LEN(bad); i++)
        assert_false(label_split(str_from(bad[i]), &parts, &fx->err));

    Label label = label_from_literal("@r//p:n");
    assert_str_is(label_str(label), "@@r//p:n");
    assert_str_is(label_exec_path(fx->arena, label), "external/r/p/n");
}

static void a_filter_needs_an_inclusion_and_no_exclusion(void **state)
{
    Fixture *fx = *state;
    const RegexFilter *filter = regex_filter_compile(STR("^//a,+x\\,y,-_test$"), &fx->err);
    assert_true(regex_filter_passes(filter, STR("//a:b")));
    assert_true(regex_filter_passes(filter, STR("x,y")));
    assert_false(regex_filter_passes(filter, STR("//a:b_test")));
    assert_false(regex_filter_passes(filter, STR("//c")));
    assert_false(regex_matches(regex_compile(STR("a|ab"), true, &fx->err), STR("abc")));
    assert_true(regex_matches(regex_compile(STR("a|ab"), true, &fx->err), STR("ab")));
    assert_null(regex_compile(STR("("), false, &fx->err));
}

static void a_hint_is_the_nearest_name_or_none(UNUSED void **state)
{
    Str items[] = {STR("srcs"), STR("deps"), STR("hdrs"), STR("visibility")};
    StrList names = {items, ARRAY_LEN(items)};
    assert_str_is(nearest_name(STR("scrs"), names), "srcs");
    assert_str_is(nearest_name(STR("Visiblity"), names), "visibility");
    assert_str_is(nearest_name(STR("copts"), names), "");
}

static void a_message_shows_its_line_notes_and_fix(void **state)
{
    Fixture *fx = *state;
    Str path = fixture_write(fx, "BUILD", STR("one\r\n\xc3\xa9\ttwo\r\n"));
    diag_set(&fx->err, "some-fault", (Loc){sym_intern(path), 2, 4}, "bad %d", 7);
    diag_note(&fx->err, NO_LOC, "first");
    Diag copy = fx->err;
    diag_note(&copy, NO_LOC, "only on the copy");
    diag_note(&fx->err, NO_LOC, "second");
    diag_fix(&fx->err, "mend it");

    Buf out = {.arena = fx->arena};
    diag_render(&fx->err, SEVERITY_ERROR, false, &out);
    assert_str_is(str_replace(fx->arena, buf_str(&out), path, STR("BUILD")),
                  "ERROR: BUILD:2:4: bad 7 [some-fault]\n"
                  "    2 | \xc3\xa9 two\n"
                  "      |   ^\n"
                  "  first\n  second\n  Fix: mend it\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(integers_parse_to_the_limits_and_no_further),
        FIXTURE_TEST(searching_and_replacing_handle_both_ends),
        FIXTURE_TEST(paths_become_normal),
        FIXTURE_TEST(relative_paths_respect_whole_parts),
        FIXTURE_TEST(a_quoted_word_splits_back_into_itself),
        FIXTURE_TEST(labels_split_into_their_parts),
        FIXTURE_TEST(a_filter_needs_an_inclusion_and_no_exclusion),
        FIXTURE_TEST(a_hint_is_the_nearest_name_or_none),
        FIXTURE_TEST(a_message_shows_its_line_notes_and_fix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
