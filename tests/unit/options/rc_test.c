#include "options/rc.h"
#include "os/traits.h"
#include "support/fixture.h"

static bool read_rc(Fixture *fx, Str text, Rc *rc)
{
    *rc = (Rc){fx->dir, fx->dir};
    return rc_read(rc, fixture_write(fx, "rc", text), false, &fx->err);
}

/* Lines are joined by ";" and their words by "|". */
static const char *words_of(Fixture *fx, const char *text)
{
    Rc rc;
    assert_ok(read_rc(fx, str_from(text), &rc), &fx->err);
    Buf out = {.arena = fx->arena};
    for (size_t i = 0; i < rc.lines.count; i++) {
        const RcLine *line = rc.lines.items[i];
        buf_format(&out, "%s%s", i ? ";" : "", line->section.text.ptr);
        for (size_t j = 0; j < line->words.count; j++)
            buf_format(&out, "|%s", line->words.items[j].text.ptr);
    }
    return buf_str(&out).ptr;
}

static void words_split_as_in_bazel(void **state)
{
    const char *samples[][2] = {
        {"build a\t b", "build|a|b"},
        {"build jo'in'\"ed\" 'a \"b\"'", "build|joined|a \"b\""},
        {"build 'a\\'b' C:\\Tools a\\ b",
         os_traits.takes_backslashes ? "build|a'b|C:\\Tools|a b" : "build|a'b|C:Tools|a b"},
        {"build C:\\\\a\\\\b \\(x", "build|C:\\a\\b|(x"},
        {"build a#b c\nrun \"a#b\"", "build|a;run|a#b"},
        {"build '' a \"\"", "build|a"},
        {"build a\\\nb \\\r\n c", "build|ab|c"},
        {"# note \\\nbuild lost\nrun", "run"},
        {"build 'open quote\nrun", "build|open quote;run"},
        {"build a\\", "build|a"},
        {"\xef\xbb\xbf"
         "build é\r\nrun\rtest",
         "build|é;run;test"},
        {"\n \n", ""},
    };
    for (size_t i = 0; i < ARRAY_LEN(samples); i++)
        assert_string_equal(words_of(*state, samples[i][0]), samples[i][1]);
}

static void a_word_knows_its_place_past_a_continuation(void **state)
{
    Rc rc;
    assert_true(read_rc(*state, STR("\r\nbuild a \\\r\n    b\r\n"), &rc));
    RcWords words = rc_section(&rc, STR("build")).items[0]->words;
    assert_int_equal(words.items[0].loc.line, 2);
    assert_int_equal(words.items[0].loc.column, 7);
    assert_int_equal(words.items[1].loc.line, 3);
    assert_int_equal(words.items[1].loc.column, 5);
}

static void imports_stand_in_place(void **state)
{
    Fixture *fx = *state;
    fixture_write(fx, "sub/more rc", STR("build b"));
    assert_string_equal(words_of(fx, "build a\nimport '%workspace%/sub/more rc'\ntry-import gone\n"
                                     "try-import sub\nimport sub/more\\ rc\nbuild c"),
                        "build|a;build|b;build|b;build|c");
}

static void bad_files_are_refused_by_name(void **state)
{
    Fixture *fx = *state;
    fixture_write(fx, "back", STR("import %workspace%/./rc"));
    for (int i = 0; i < 20; i++)
        fixture_write(fx, str_format(fx->arena, "wide%d", i).ptr,
                      str_format(fx->arena, "try-import wide%d\ntry-import wide%d", i + 1, i + 1));
    const struct {
        Str text;
        const char *name;
    } samples[] = {
        {STR("import"), "bad-import"},          {STR("import a b"), "bad-import"},
        {STR("import back"), "import-cycle"},   {STR("import wide0"), "too-many-imports"},
        {STR("\xff\xfeq\0u\0"), "rc-not-text"},
    };
    for (size_t i = 0; i < ARRAY_LEN(samples); i++) {
        Rc rc;
        assert_false(read_rc(fx, samples[i].text, &rc));
        assert_string_equal(fx->err.name, samples[i].name);
        assert_int_equal(fx->err.exit_code, EXIT_USAGE);
        assert_true(fx->err.loc.file.id);
    }
}

static uint32_t next_random(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 16;
}

static void any_word_survives_being_escaped(void **state)
{
    Fixture *fx = *state;
    const char alphabet[] = "ab \t#'\"\\=$";
    uint32_t seed = 1;
    for (int round = 0; round < 200; round++) {
        Buf line = {.arena = fx->arena}, expected = {.arena = fx->arena};
        buf_add(&line, STR("build "));
        buf_add(&expected, STR("build|"));
        for (uint32_t left = 1 + next_random(&seed) % 12; left > 0; left--) {
            char c = alphabet[next_random(&seed) % (sizeof alphabet - 1)];
            const char *quote = (const char *[]){"", "'", "\""}[next_random(&seed) % 3];
            bool starts_a_name = os_traits.takes_backslashes && (c == 'a' || c == 'b');
            buf_format(&line, "%s%s%c%s", quote, starts_a_name ? "" : "\\", c, quote);
            buf_add_char(&expected, c);
        }
        assert_string_equal(words_of(fx, buf_str(&line).ptr), buf_str(&expected).ptr);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(words_split_as_in_bazel),
        FIXTURE_TEST(a_word_knows_its_place_past_a_continuation),
        FIXTURE_TEST(imports_stand_in_place),
        FIXTURE_TEST(bad_files_are_refused_by_name),
        FIXTURE_TEST(any_word_survives_being_escaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
