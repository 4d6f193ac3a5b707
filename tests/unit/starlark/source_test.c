/* Source text as people save it, and text of great size. */
#include "starlark/harness.h"

static const char *repeated(Fixture *fx, const char *head, const char *part, int count,
                            const char *tail)
{
    Buf text = {.arena = fx->arena};
    buf_add(&text, str_from(head));
    for (int i = 0; i < count; i++)
        buf_add(&text, str_from(part));
    buf_add(&text, str_from(tail));
    return buf_str(&text).ptr;
}

#define assert_x_is(text, repr) \
    assert_str_is(harness_repr(module_get(harness_module(text), STR("x"))), repr)

static void a_byte_order_mark_and_crlf_change_nothing(UNUSED void **state)
{
    assert_x_is("\xef\xbb\xbf# caf\xc3\xa9\r\ndef f():\r\n\r\n    return [1 + \\\r\n "
                "2,\t'a\\\r\nb']\r\nx = f()\r\n",
                "[3, \"ab\"]");
    assert_str_has(harness_fault("\xef\xbb\xbf"
                                 "x = y\r\n"),
                   "1:5: name 'y' is not defined");
    assert_str_has(harness_fault("x = 1\r\n\r\ny = 'a\r\n"), "3:5: this string is never closed");
}

static void a_long_string_keeps_its_line_ends_as_in_bazel(UNUSED void **state)
{
    assert_x_is("x = '''a\r\nb''', r'''a\\\r\nb'''", "(\"a\\r\\nb\", \"a\\\\\\nb\")");
}

static void a_file_may_end_anywhere_in_a_line(UNUSED void **state)
{
    assert_non_null(harness_module(""));
    assert_x_is("x = 1\ndef f():\n  pass", "1");
    assert_x_is("x = 1\n\t\n  # no line end", "1");
}

/* ASan would see a read past the end of the copy. */
static void every_prefix_of_a_file_compiles_or_has_a_placed_error(UNUSED void **state)
{
    Str whole = STR("load('a', b = 'c')\r\ndef f(p, *q, r = 0x1f, **s):\n  for i, j in p[1:2]:\n"
                    "    if not i in {1.5e3: r'\\'', '\\101': '''a\n'''}: i //= -~1\n"
                    "  return [lambda: k for k in q if k], \\\n b.c(*q)  # done\n");
    size_t compiled = 0;
    for (size_t len = 1; len <= whole.len; len++) {
        char *copy = memcpy(mem_alloc(len), whole.ptr, len);
        Source source = harness_source((Str){copy, len});
        Diag err = {0};
        if (program_compile(&source, &err))
            compiled = len;
        else
            assert_true(err.name && err.loc.line > 0 && err.loc.column > 0);
        mem_free(copy);
    }
    assert_int_equal(compiled, whole.len);
}

static void deep_nesting_is_refused(void **state)
{
    const char *parts[] = {"(", "[", "{1:", "-", "not ", "lambda:", "f(", "1 if 1 else "};
    for (size_t i = 0; i < ARRAY_LEN(parts); i++)
        assert_str_has(harness_fault(repeated(*state, "x = ", parts[i], 5000, "")),
                       "500 levels of nesting [starlark-limit]");
    assert_str_has(harness_fault(repeated(*state, "x = a", ".b", 5000, "")), "500 levels");
    assert_str_has(harness_fault(repeated(*state, "x = [1", " for a in b", 5000, "]")),
                   "500 levels");
}

static void length_is_no_nesting(void **state)
{
    assert_x_is(repeated(*state, "x = 0", " + 1", 40000, ""), "40000");
    assert_x_is(repeated(*state, "x = 0", " or 0", 5000, " or 7"), "7");
    assert_x_is(repeated(*state, "a = 1\nx = len((", "a, 'b', ", 35000, "))"), "70000");
    assert_x_is(repeated(*state, "def f():\n  if 0: pass\n", "  elif 0: pass\n", 5000,
                         "  else: return 7\nx = f()"),
                "7");
}

static void a_long_chain_of_calls_is_refused(void **state)
{
    Fixture *fx = *state;
    Buf text = {.arena = fx->arena};
    for (int i = 0; i < 1100; i++)
        buf_format(&text, "def f%d(): f%d()\n", i, i + 1);
    buf_add(&text, STR("def f1100(): pass\nf0()"));
    assert_str_has(harness_fault(buf_str(&text).ptr),
                   "nested more than 1000 deep [starlark-limit]");
}

static void a_fault_lists_its_callers_from_the_inside_out(UNUSED void **state)
{
    assert_str_is(harness_fault("def inner():\n  1 // 0\ndef outer():\n  inner()\nouter()\n"),
                  "2:5: division by zero [starlark-error]; 4:8: called from outer(); "
                  "5:6: called from the top level");
}

static void a_chunk_sees_the_names_of_the_one_before(void **state)
{
    Fixture *fx = *state;
    const Module *lib = harness_module("a = 1\nb = 20");
    Source source = harness_source(STR("x = [0]\nload('l', 'a')\nx = x + [a]\nload('l', "
                                       "'b')\nload('l', c = 'b')\nx = x + [a, b, c]\n"));
    source.dialect = &harness_build_dialect;
    const char *expected[] = {"[0]", "[0, 1]", "[0, 1, 1, 20, 20]"};
    for (source.chunk = 1; source.chunk <= 3; source.chunk++) {
        const Program *program = program_compile(&source, &fx->err);
        assert_int_equal(program_load_count(program), source.chunk - 1);
        assert_int_equal(program_is_last_chunk(program), source.chunk == 3);
        source.previous = harness_run(&source, lib, &fx->err);
        assert_str_is(harness_repr(module_get(source.previous, STR("x"))),
                      expected[source.chunk - 1]);
    }
    assert_false(value_is_set(module_get(source.previous, STR("a"))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_byte_order_mark_and_crlf_change_nothing),
        FIXTURE_TEST(a_long_string_keeps_its_line_ends_as_in_bazel),
        FIXTURE_TEST(a_file_may_end_anywhere_in_a_line),
        FIXTURE_TEST(every_prefix_of_a_file_compiles_or_has_a_placed_error),
        FIXTURE_TEST(deep_nesting_is_refused),
        FIXTURE_TEST(length_is_no_nesting),
        FIXTURE_TEST(a_long_chain_of_calls_is_refused),
        FIXTURE_TEST(a_fault_lists_its_callers_from_the_inside_out),
        FIXTURE_TEST(a_chunk_sees_the_names_of_the_one_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
