/* The output of /showIncludes. */
#include "exec/show_includes.h"
#include "support/fixture.h"

static bool is_file(UNUSED const void *context, Str path)
{
    return str_is(path, "C:/a b/first.h") || str_is(path, "lib/second.h");
}

static Str parse(Fixture *fx, const char *output, Str *shown)
{
    StrList names = {0};
    *shown =
        show_includes_parse(fx->arena, str_from(output), STR("x.cc"), (FileTest){is_file}, &names);
    return str_join(fx->arena, names, STR("|"));
}

static void headers_are_read_in_any_language(void **state)
{
    Fixture *fx = *state;
    static const char *const prefixes[] = {
        "Note: including file:",
        "Hinweis: Einlesen der Datei:",
        "Remarque\xff: inclusion du fichier\xff: ", /* code page 850 has its hard space there */
        "Nota: file incluso ",
        "Not: eklenen dosya:",
        "\xd7\xa2\xd2\xe2: \xb0\xfc\xba\xac\xce\xc4\xbc\xfe: ", /* GBK */
        "\x83\x81\x83\x82: \x83\x74\x83\x40\x83\x43\x83\x8b: ", /* code page 932 */
        "\xec\xb0\xb8\xea\xb3\xa0: \xed\x8f\xac\xed\x95\xa8 \xed\x8c\x8c\xec\x9d\xbc:", /* UTF-8 */
    };
    for (size_t i = 0; i < ARRAY_LEN(prefixes); i++) {
        const char *p = prefixes[i];
        Str shown, output = str_format(fx->arena,
                                       "x.cc\r\nx.cc(3): warning C4067: lib/second.h\r\n"
                                       "%s C:\\gone.h\r\n%s C:\\a b\\first.h\r\n%s   lib\\second.h",
                                       p, p, p);
        assert_str_is(parse(fx, output.ptr, &shown), "C:/gone.h|C:/a b/first.h|lib/second.h");
        assert_str_is(shown, "x.cc(3): warning C4067: lib/second.h\r\n");
    }
}

static void messages_that_end_in_a_file_are_no_headers(void **state)
{
    Fixture *fx = *state;
    static const char *const messages[] = {
        "cl : Command line warning D9024 : lib/second.h\n",
        "C:\\src\\x.cc(1): note: lib/second.h\n",
        "    case label: lib/second.h\n",
        "Built with lib/second.h\n",
        "",
    };
    for (size_t i = 0; i < ARRAY_LEN(messages); i++) {
        Str shown;
        assert_str_is(parse(fx, messages[i], &shown), "");
        assert_str_is(shown, messages[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(headers_are_read_in_any_language),
        FIXTURE_TEST(messages_that_end_in_a_file_are_no_headers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
