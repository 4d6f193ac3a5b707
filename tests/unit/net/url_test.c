#include "net/checksum.h"
#include "net/url.h"
#include "net/url_rules.h"
#include "support/fixture.h"

static void shown_urls_tell_no_credential(void **state)
{
    static const char *const cases[][2] = {
        {"https://h/a.zip", "https://h/a.zip"},
        {"https://me:p@ss@h:8/a@b", "https://***@h:8/a@b"},
        {"https://h/a?ref=v1&Private_Token=x&b", "https://h/a?ref=v1&Private_Token=***&b"},
        {"git@h:a/b.git", "git@h:a/b.git"},
    };
    Fixture *fx = *state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_str_is(url_shown(fx->arena, str_from(cases[i][0])), cases[i][1]);
}

static void an_origin_is_scheme_host_and_port(UNUSED void **state)
{
    assert_true(url_same_origin(STR("https://me@h/a"), STR("https://h?b")));
    assert_true(url_same_origin(STR("http://[::1]/a"), STR("http://[::1]/b")));
    assert_false(url_same_origin(STR("https://h/a"), STR("http://h/a")));
    assert_false(url_same_origin(STR("https://h/a"), STR("https://h:8/a")));
    assert_false(url_same_origin(STR("https://h/a"), STR("https://h@other/a")));
}

static void file_urls_have_several_spellings(void **state)
{
    static const char *const cases[][2] = {
        {"file:///a%20b/%C3%A9", "/a b/é"},
        {"file:/a b", "/a b"},
        {"file://localhost/a%2", "/a%2"},
        {"file:///C:/a", "C:/a"},
        {"file://host/a", NULL},
        {"http://localhost/a", NULL},
    };
    Fixture *fx = *state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        Str path;
        assert_int_equal(url_file_path(fx->arena, str_from(cases[i][0]), &path), !!cases[i][1]);
        if (cases[i][1])
            assert_str_is(path, cases[i][1]);
    }
}

static void rules_rewrite_first_and_then_block(void **state)
{
    static const char *const cases[][2] = {
        {"https://a.test/x/y", "https://one.test/y/x http://two.test/y"},
        {"https://a.test/x", "https://a.test/x"},
        {"http://sub.bad.test/x", ""},
        {"http://notbad.test/x", "http://notbad.test/x"},
        {"http://good.bad.test/x", "http://good.bad.test/x"},
        {"https://b.test/x", ""},
        {"file:///bad.test", "file:///bad.test"},
    };
    Fixture *fx = *state;
    const UrlRules *rules = url_rules_parse(SYM("/config"),
                                            STR("rewrite a.test/(.*)/(.*) one.test/$2/$1\n"
                                                "rewrite\ta.test/.*/(.*)  http://two.test/$1\n"
                                                "rewrite b.test/(.*) bad.test/$1\n"
                                                "block bad.test\nallow good.bad.test\n"),
                                            &fx->err);
    assert_ok(rules, &fx->err);
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        StrList urls = {0};
        url_rules_apply(rules, fx->arena, str_from(cases[i][0]), &urls);
        assert_str_is(str_join(fx->arena, urls, STR(" ")), cases[i][1]);
    }
    assert_null(url_rules_parse(SYM("/config"), STR("\nrewrite (a) $2"), &fx->err));
    assert_int_equal(fx->err.loc.line, 2);
}

/* The hashes of "abc" in FIPS 180. */
static void each_integrity_reads_back(void **state)
{
    static const char *const cases[] = {
        "sha1-qZk+NkcGgWq6PiVxeFDCbJzQ2J0=",
        "sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=",
        "sha384-ywB1P0WjXou1oD1pmsZQBycsMqsO3tFjGotgWkP/W+2AhgcroefMI1i67KE0yCWn",
        ("sha512-3a81oZNherrMQXNJriBBMRLm+k6JqX6iCp7u5ktV05ohkpkqJ0/BqDa6PCOj/"
         "uu9RU1EI2Q86A4qmslPpUyknw=="),
    };
    Fixture *fx = *state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        Checksum parsed;
        Str text = str_from(cases[i]);
        assert_ok(checksum_parse_integrity(text, &parsed, &fx->err), &fx->err);
        Checksum actual = checksum_of(parsed.kind, STR("abc"));
        assert_true(checksum_equal(&parsed, &actual));
        assert_str_is(checksum_integrity(fx->arena, &actual), cases[i]);
        assert_false(checksum_parse_integrity(str_prefix(text, text.len - 1), &parsed, &fx->err));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(shown_urls_tell_no_credential),
        FIXTURE_TEST(an_origin_is_scheme_host_and_port),
        FIXTURE_TEST(file_urls_have_several_spellings),
        FIXTURE_TEST(rules_rewrite_first_and_then_block),
        FIXTURE_TEST(each_integrity_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
