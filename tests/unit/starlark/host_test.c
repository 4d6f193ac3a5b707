/* What a host relies on: heaps, threads, its own types and the call stack. */
#include "os/thread.h"
#include "starlark/depset.h"
#include "starlark/harness.h"
#include "starlark/limits.h"

static void freezing_keeps_sharing_and_cycles(UNUSED void **state)
{
    const Module *module = harness_module("a = ['s' * 2]\na.append(a)\nb = {'k': a, 'f': 1.5 * 3}");
    Value a = module_get(module, STR("a")), b = module_get(module, STR("b"));
    assert_true(value_is_frozen(a) && value_same(sequence_items(a).items[1], a));
    assert_true(value_same(dict_get_str(b, STR("k")), a));
    assert_str_is(harness_repr(b), "{\"k\": [\"ss\", ...], \"f\": 4.5}");
}

static void a_snapshot_leaves_the_original_alive(UNUSED void **state)
{
    Eval *ev = eval_begin((EvalHost){0});
    Heap *heap = eval_heap(ev);
    Value inner = list_new(heap, NULL, 0);
    Value outer = tuple_new(heap, (Value[]){inner, inner}, 2);
    Value copy = heap_snapshot(outer);
    list_append(heap, inner, value_int(1));
    assert_str_is(harness_repr(outer), "([1], [1])");
    eval_end(ev);
    assert_str_is(harness_repr(copy), "([], [])");
    assert_true(value_same(sequence_items(copy).items[0], sequence_items(copy).items[1]));
}

static void a_very_deep_depset_freezes_and_flattens(void **state)
{
    enum { DEPTH = 200000 };
    Fixture *fx = *state;
    Eval *ev = eval_begin((EvalHost){0});
    Value set = VALUE_UNSET;
    for (int i = 0; i < DEPTH; i++)
        set = depset_new(eval_heap(ev), ORDER_POSTORDER, (Value[]){value_int(i)}, 1, &set, 1);
    set = heap_freeze(set);
    eval_end(ev);
    ValueList items = depset_flatten(fx->arena, set);
    assert_int_equal(items.count, DEPTH);
    for (int i = 0; i < DEPTH; i++)
        assert_true(value_same(items.items[i], value_int(i)));
}

static void values_outlive_a_program_in_a_passing_arena(void **state)
{
    Fixture *fx = *state;
    Arena arena = {0};
    Source source = harness_source(STR("x = ['a', ('b', 0.5), 0x10000000000000000]"));
    source.arena = &arena;
    const Program *program = program_compile(&source, &fx->err);
    const Module *modules[2];
    for (size_t i = 0; i < ARRAY_LEN(modules); i++) {
        Eval *ev = eval_begin((EvalHost){0});
        assert_ok(eval_program(ev, program, NULL, NULL, &modules[i]), eval_diag(ev));
        eval_end(ev);
    }
    arena_free(&arena);
    for (size_t i = 0; i < ARRAY_LEN(modules); i++)
        assert_str_is(harness_repr(module_get(modules[i], STR("x"))),
                      "[\"a\", (\"b\", 0.5), 18446744073709551616]");
}

/* Calls the module's `f` with 4 MiB of memory and a million steps, and returns the repr of the
 * result or the fault. */
static Str call_f(const Module *module)
{
    Eval *ev = eval_begin((EvalHost){0});
    eval_set_memory_limit(ev, 4 << 20);
    eval_set_step_limit(ev, 1000000);
    Value result;
    bool ok = eval_call_with(ev, module_get(module, STR("f")), NULL, 0, &result);
    Str outcome = ok ? harness_repr(result) : harness_describe(eval_diag(ev));
    eval_end(ev);
    return outcome;
}

static void an_evaluation_stops_at_its_memory_limit(UNUSED void **state)
{
    assert_str_has(call_f(harness_module("def f():\n  for i in range(1 << 30): [i]")),
                   "needs more than 4 MiB of memory [starlark-limit]");
}

static void an_evaluation_stops_at_its_step_limit(UNUSED void **state)
{
    assert_str_is(call_f(harness_module("def f():\n  for i in range(999990): pass")), "None");
    assert_str_has(call_f(harness_module("def f():\n  for i in range(1000000): pass")),
                   "more than 1000000 turns of loops and calls [starlark-limit]");

    /* No loop, and 2^40 calls. */
    Buf text = {.arena = arena_forever()};
    buf_add(&text, STR("def f(): g40()\ndef g0(): pass\n"));
    for (int i = 1; i <= 40; i++)
        buf_format(&text, "def g%d(): g%d(); g%d()\n", i, i - 1, i - 1);
    assert_str_has(call_f(harness_module(buf_str(&text).ptr)), "more than 1000000 turns");
}

/* Copying at each step would take 400 MB. */
static void a_string_grows_in_place(UNUSED void **state)
{
    assert_str_is(
        call_f(harness_module(
            "def f():\n  s = ''\n  for _ in range(9000): s += '0123456789'\n  return len(s)")),
        "90000");
}

typedef struct {
    const Module *module;
    Str outcome;
} Job;

static void run_job(void *argument)
{
    Job *job = argument;
    for (int i = 0; i < 50; i++)
        job->outcome = call_f(job->module);
}

static void threads_share_a_frozen_module(UNUSED void **state)
{
    const Module *module =
        harness_module("names = ['n%d' % i for i in range(100)]\n"
                       "def f(): return len(dict(**{n: n.upper() for n in names}))");
    Job jobs[4];
    OsThread threads[4];
    for (size_t i = 0; i < ARRAY_LEN(jobs); i++) {
        jobs[i] = (Job){module};
        assert_int_equal(os_thread_start(run_job, &jobs[i], &threads[i]), 0);
    }
    for (size_t i = 0; i < ARRAY_LEN(jobs); i++) {
        os_thread_join(threads[i]);
        assert_str_is(jobs[i].outcome, "100");
    }
}

/* ---- A host's type: it takes any operator, and remembers its first global name ---- */

typedef struct {
    Object object;
    Sym name;
} Thing;

static bool thing_name(UNUSED Eval *ev, Value self, Value *result)
{
    *result = string_of_sym(((const Thing *)value_to_object(self))->name);
    return true;
}

static bool thing_bind(UNUSED Eval *ev, Value self, Sym name)
{
    ((Thing *)value_to_object(self))->name = name;
    return true;
}

static bool thing_binary(Eval *ev, BinaryOp op, Value left, Value right, Value *result)
{
    if (op == OP_ADD || op == OP_OR)
        *result = tuple_new(eval_heap(ev), (Value[]){left, right}, 2);
    return true;
}

static bool call_thing(Eval *ev, UNUSED Value self, UNUSED const Value *args, Value *result)
{
    static const Field fields[] = {{"name", thing_name}, {0}};
    static const Type type = {"thing", fields, .binary = thing_binary, .bind_global = thing_bind};
    *result = value_object(heap_new(eval_heap(ev), &type, sizeof(Thing)));
    return true;
}

static void a_hosts_type_joins_operators_and_learns_its_name(UNUSED void **state)
{
    static const Builtin builtins[] = {{"thing", call_thing}, {0}};
    scope_define_builtins(harness_scope(), builtins);
    const Module *module = harness_module(
        "first = thing()\nsecond = first\n"
        "def f():\n  x = [1]\n  x += second\n  return x, {} | first, first + 'a', second.name");
    assert_str_is(call_f(module), "(([1], <thing>), ({}, <thing>), (<thing>, \"a\"), \"first\")");
    assert_str_has(harness_fault("thing() - 1"), "unsupported binary operation: thing - int");
}

static bool call_where(Eval *ev, UNUSED Value self, UNUSED const Value *args, Value *result)
{
    Buf text = {.arena = heap_arena(eval_heap(ev))};
    for (size_t i = 0; i < eval_depth(ev); i++) {
        Frame frame = eval_frame(ev, i);
        buf_format(&text, "%s %u:%u ", sym_cstr(frame.function), frame.loc.line, frame.loc.column);
    }
    buf_format(&text, "key %u name ", eval_argument_loc(ev, SYM("key")).column);
    value_repr(eval_frame_parameter(ev, 1, SYM("name")), &text);
    *result = string_new(eval_heap(ev), buf_str(&text));
    return true;
}

static void a_builtin_sees_the_calls_that_led_to_it(UNUSED void **state)
{
    static const Param params[] = {{"key"}, {0}};
    static const Builtin builtins[] = {{"where", call_where, params}, {0}};
    scope_define_builtins(harness_scope(), builtins);
    const Module *module =
        harness_module("def macro(name):\n  return where(key = lambda: name)\nx = macro(7)");
    assert_str_is(string_str(module_get(module, STR("x"))),
                  "<toplevel> 3:10 macro 2:15 key 16 name 7");
}

static void remember_report(void *context, Severity severity, const Diag *diag)
{
    assert_int_equal(severity, SEVERITY_DEBUG);
    *(Diag *)context = *diag;
}

static void print_is_reported_with_its_place(void **state)
{
    Fixture *fx = *state;
    report_set_handler(remember_report, &fx->err);
    harness_module("\nprint('a%s', ['b'], sep = '|')");
    report_set_handler(NULL, NULL);
    assert_str_is(fx->err.message, "a%s|[\"b\"]");
    assert_int_equal(fx->err.loc.line, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(freezing_keeps_sharing_and_cycles),
        FIXTURE_TEST(a_snapshot_leaves_the_original_alive),
        FIXTURE_TEST(a_very_deep_depset_freezes_and_flattens),
        FIXTURE_TEST(values_outlive_a_program_in_a_passing_arena),
        FIXTURE_TEST(an_evaluation_stops_at_its_memory_limit),
        FIXTURE_TEST(an_evaluation_stops_at_its_step_limit),
        FIXTURE_TEST(a_string_grows_in_place),
        FIXTURE_TEST(threads_share_a_frozen_module),
        FIXTURE_TEST(a_hosts_type_joins_operators_and_learns_its_name),
        FIXTURE_TEST(a_builtin_sees_the_calls_that_led_to_it),
        FIXTURE_TEST(print_is_reported_with_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
