/* Starlark, from its text to its frozen module, and the JSON that it reads. */
#include "fuzz.h"
#include "starlark/lib/encodings.h"
#include "starlark/values/compare.h"

enum { STEPS = 2000, MEMORY_BYTES = 1 << 19 };

static Eval *begin_bounded(void)
{
    Eval *ev = eval_begin((EvalHost){0});
    eval_set_step_limit(ev, STEPS);
    eval_set_memory_limit(ev, MEMORY_BYTES);
    return ev;
}

/* The statements of tests/starlark are seeds, and call this. Equal values must hash alike. */
static bool call_eq(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    bool equal;
    if (!eval_equal(ev, args[0], args[1], &equal))
        return false;
    assert(!equal || value_hash_content(args[0]) == value_hash_content(args[1]));
    *result = args[0];
    return true;
}

static const Scope *shared_scope(void)
{
    static const Param params[] = {{"a", 0, P_REQUIRED}, {"b", 0, P_REQUIRED}, {0}};
    static const Builtin builtins[] = {{"eq", call_eq, params}, {0}};
    static Scope *scope;
    if (!scope) {
        scope = scope_new();
        scope_define_builtins(scope, builtins);
        scope_define(scope, STR("struct"), struct_builtin());
    }
    return scope;
}

/* Each load gets `library`. */
static const Module *run(Arena *arena, const Source *source, const Module *library)
{
    Diag err = {0};
    const Program *program = program_compile(source, &err);
    if (!fuzz_check(arena, program, &err))
        return NULL;
    const Module **loads = ARENA_ARRAY(arena, const Module *, program_load_count(program));
    for (size_t i = 0; i < program_load_count(program); i++)
        loads[i] = library;
    const Module *module = NULL;
    Eval *ev = begin_bounded();
    fuzz_check(arena, eval_program(ev, program, loads, NULL, &module), eval_diag(ev));
    eval_end(ev);
    return module;
}

/* The heap that the globals came from is gone by now. */
static void use_frozen(const Module *module)
{
    Eval *ev = begin_bounded();
    Sym name;
    Value value, result;
    FunctionInfo info;
    for (size_t at = 0; module_next(module, &at, &name, &value);) {
        (void)value_hash_content(value);
        if (function_info(value, &info))
            (void)!eval_call_with(ev, value, NULL, 0, &result);
    }
    eval_end(ev);
}

/* A first line that starts with #0 or #9 chooses the oldest or the newest era, and #B or #W the
 * rules of a BUILD or WORKSPACE file. */
void fuzz_starlark(Arena *arena, Str input)
{
    static const Era oldest = {0, 15, 0}, usual = {7, 7, 1}, newest = {9, 0, 0};
    static const Dialect any = {".bzl files", .allow_rebinding = true, .allow_late_load = true};
    static const Dialect build = {"BUILD files", true, true, true};
    static const Module *library;
    if (!library) {
        Str text = STR("items = [1, 'a', {2: (3.5,)}]\ndef twice(x, n = 2): return x * n");
        Source source = {SYM("lib.bzl"), text, &any, shared_scope(), .arena = arena_forever()};
        library = run(arena, &source, NULL);
        assert(library);
    }
    int kind = input.len > 1 && input.ptr[0] == '#' ? input.ptr[1] : 0;
    starlark_set_era(kind == '0' ? &oldest : kind == '9' ? &newest : &usual);
    Source source = {SYM("fuzz.bzl"), input,          kind == 'B' ? &build : &any,
                     shared_scope(),  .arena = arena, .chunk = kind == 'W'};
    source.previous = run(arena, &source, library);
    if (source.previous)
        use_frozen(source.previous);
    if (source.previous && source.chunk++)
        run(arena, &source, library);
}

/* Indenting keeps the value. */
void fuzz_json(Arena *arena, Str input)
{
    Eval *ev = eval_begin((EvalHost){0});
    Value value, again;
    Buf indented = {.arena = arena};
    bool is_indented = json_indent_text(ev, input, STR(""), STR(" "), &indented);
    if (fuzz_check(arena, json_decode_text(ev, input, &value), eval_diag(ev))) {
        bool is_same = is_indented && json_decode_text(ev, buf_str(&indented), &again) &&
                       value_equal(value, again);
        assert(is_same);
    }
    eval_end(ev);
}
