#include "base/fs.h"
#include "repo/patch.h"
#include "support/fixture.h"

#define HEAD "--- a/f\n+++ b/f\n"

static bool apply(Fixture *fx, const char *text, unsigned strip)
{
    Diff diff = {0};
    return diff_parse(fx->arena, SYM("/p"), str_from(text), &diff, &fx->err) &&
           patch_apply(&diff, strip, fixture_path(fx, "repo"), &fx->err);
}

static void hunks_change_what_they_say(void **state)
{
    static const struct {
        const char *before, *patch, *after;
    } cases[] = {
        {"a\nb\n", HEAD "@@ -0,0 +1 @@\n+top\n", "top\na\nb\n"},
        {"a\nb\n", HEAD "@@ -1,0 +2 @@\n+mid\n", "a\nmid\nb\n"},
        {"x\nx\nx\n", HEAD "@@ -2 +2 @@ heading\n-x\n+y\n", "x\ny\nx\n"},
        {"1\n2\na\n", HEAD "@@ -900 +900 @@\n-a\n+b\n", "1\n2\nb\n"},
        {"a", HEAD "@@ -1 +1,2 @@\n-a\n\\ No newline at end of file\n+a\n+b\n", "a\nb\n"},
        {"a\n", HEAD "@@ -1 +1 @@\n-a\n+b\n\\ No newline at end of file\n", "b"},
        {"a", HEAD "@@ -1 +1,2 @@\n a\n+b\n", "a\nb\n"},
        {"a\r\nb\r\n", HEAD "@@ -1,2 +1,2 @@\n a\n-b\n+c\n", "a\r\nc\r\n"},
        {"a\nb\n", "\xef\xbb\xbf--- a/f\r\n+++ b/f\r\n@@ -1,2 +1,2 @@\r\n a\r\n-b\r\n+c\r\n",
         "a\nc\n"},
        {"a\n\nb\n\n", HEAD "@@ -1,4 +1,4 @@\n a\n\n-b\n+c\n", "a\n\nc\n\n"},
        {"-- a\n", HEAD "@@ -1 +1 @@\n--- a\n+++ b\n", "++ b\n"},
        {"moved\nb\nc\n", HEAD "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n", "moved\nB\nc\n"},
        {"a\n", "--- a/f.orig\t2020-01-01\n+++ b/f\t2020-01-02\n@@ -1 +1 @@\n-a\n+b\n", "b\n"},
        {"a\n", "--- \"a/\\146\"\n+++ \"b/\\146\"\n@@ -1 +1 @@\n-a\n+b\n-- \n2.39\n", "b\n"},
        {"a\n", "\n", "a\n"},
    };
    Fixture *fx = *state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        fixture_write(fx, "repo/f", str_from(cases[i].before));
        assert_ok(apply(fx, cases[i].patch, 1), &fx->err);
        assert_str_is(fixture_read(fx, "repo/f"), cases[i].after);
    }
}

static void a_fault_names_its_line_and_changes_nothing(void **state)
{
    static const struct {
        const char *patch, *name;
        uint32_t line;
    } cases[] = {
        {HEAD "@@ -1 +1 @@\n-other\n+b\n", "patch-does-not-apply", 3},
        {HEAD "@@ -1 +1 @@\n-a\n+b\n@@ -1 +1 @@\n-a\n+c\n", "patch-does-not-apply", 6},
        {"--- a/g\n+++ b/g\n@@ -1 +1 @@\n-a\n+b\n", "patch-does-not-apply", 1},
        {"--- f\n+++ f\n@@ -1 +1 @@\n-a\n+b\n", "patch-does-not-apply", 1},
        {HEAD "@@ -1 +1,2 @@\n-a\n+b\n", "bad-patch", 5},
        {HEAD "@@ -1 +1 @@\n-a\n-a\n+b\n", "bad-patch", 5},
        {HEAD "@@ -1 +1 @@\n-a\n+b\n+lost\n", "bad-patch", 6},
        {HEAD "@@ -x +1 @@\n", "bad-patch", 3},
        {"@@ -1 +1 @@\n-a\n+b\n", "bad-patch", 1},
        {"1c1\n< a\n---\n> b\n", "bad-patch", 1},
        {"diff --git a/f b/f\nGIT binary patch\n", "bad-patch", 2},
        {"--- /dev/null\n+++ b/../outside/g\n@@ -0,0 +1 @@\n+b\n", "unsafe-patch", 1},
        {"--- /dev/null\n+++ b/link/g\n@@ -0,0 +1 @@\n+b\n", "unsafe-patch", 1},
    };
    Fixture *fx = *state;
    fixture_write(fx, "repo/f", STR("a\n"));
    fixture_write(fx, "outside/f", STR(""));
    assert_ok(fs_link(fixture_path(fx, "outside"), fixture_path(fx, "repo/link"), true, &fx->err),
              &fx->err);
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        assert_false(apply(fx, cases[i].patch, 1));
        assert_string_equal(fx->err.name, cases[i].name);
        assert_int_equal(fx->err.loc.line, cases[i].line);
        assert_str_is(fixture_read(fx, "repo/f"), "a\n");
        assert_int_equal(fs_kind(fixture_path(fx, "outside/g")), OS_KIND_ABSENT);
    }
}

static void a_wrong_strip_count_gets_the_right_one(void **state)
{
    Fixture *fx = *state;
    fixture_write(fx, "repo/f", STR("a\n"));
    assert_false(apply(fx, HEAD "@@ -1 +1 @@\n-a\n+b\n", 0));
    assert_str_has(fx->err.fix, "\"-p1\"");
}

static void a_patch_cut_at_any_byte_is_applied_or_refused(void **state)
{
    Fixture *fx = *state;
    Str whole = STR("diff --git \"a/\\146\" \"b/g\"\nold mode 100644\nnew mode 100755\n"
                    "rename from f\nrename to g\n--- a/f\n+++ b/g\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"
                    "\\ No newline at end of file\n");
    for (size_t cut = 0; cut <= whole.len; cut++) {
        fixture_write(fx, "repo/f", STR("a\nb\n"));
        fx->err = (Diag){0};
        bool ok = apply(fx, str_cstr(fx->arena, str_prefix(whole, cut)), 1);
        assert_true(ok || fx->err.loc.line > 0);
    }
    assert_str_is(fixture_read(fx, "repo/g"), "a\nc");
    assert_int_equal(fs_kind(fixture_path(fx, "repo/f")), OS_KIND_ABSENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(hunks_change_what_they_say),
        FIXTURE_TEST(a_fault_names_its_line_and_changes_nothing),
        FIXTURE_TEST(a_wrong_strip_count_gets_the_right_one),
        FIXTURE_TEST(a_patch_cut_at_any_byte_is_applied_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
