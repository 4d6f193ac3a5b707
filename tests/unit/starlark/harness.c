#include "starlark/harness.h"

static const Dialect bzl_dialect = {".bzl files", .forbid_top_level_flow = true};

const Dialect harness_build_dialect = {
    .file_kind = "BUILD files",
    .forbid_def = true,
    .forbid_top_level_flow = true,
    .is_build = true,
    .allow_rebinding = true,
    .allow_late_load = true,
};

Str harness_repr(Value v)
{
    Buf text = {.arena = arena_forever()};
    value_repr(v, &text);
    return buf_str(&text);
}

/* Both tests, so that neither a fault in equality nor one in repr can hide a difference. */
static bool call_eq(Eval *ev, UNUSED Value self, const Value *args, UNUSED Value *result)
{
    Str actual = harness_repr(args[0]), expected = harness_repr(args[1]);
    if (value_equal(args[0], args[1]) && str_equal(actual, expected))
        return true;
    return eval_fail(ev, "%s where it should be %s", actual.ptr, expected.ptr);
}

Scope *harness_scope(void)
{
    static const Param params[] = {{"actual", 0, P_REQUIRED}, {"expected", 0, P_REQUIRED}, {0}};
    static const Builtin builtins[] = {{"eq", call_eq, params}, {0}};
    static Scope *scope;
    if (!scope) {
        scope = scope_new();
        scope_define_builtins(scope, builtins);
        scope_define(scope, STR("struct"), struct_builtin());
    }
    return scope;
}

Source harness_source(Str text)
{
    return (Source){SYM("test.bzl"), text, &bzl_dialect, harness_scope(), .arena = arena_forever()};
}

const Module *harness_run(const Source *source, const Module *lib, Diag *err)
{
    const Program *program = program_compile(source, err);
    if (!program)
        return NULL;
    const Module **loads =
        ARENA_ARRAY(arena_forever(), const Module *, program_load_count(program));
    for (size_t i = 0; i < program_load_count(program); i++)
        loads[i] = lib;
    const Module *module = NULL;
    Eval *ev = eval_begin((EvalHost){0});
    if (!eval_program(ev, program, loads, NULL, &module))
        *err = *eval_diag(ev);
    eval_end(ev);
    return module;
}

const Module *harness_module(const char *text)
{
    Diag err = {0};
    Source source = harness_source(str_from(text));
    const Module *module = harness_run(&source, NULL, &err);
    if (!module)
        fail_msg("%s", harness_describe(&err).ptr);
    return module;
}

Str harness_fault(const char *text)
{
    Diag err = {0};
    Source source = harness_source(str_from(text));
    assert_null(harness_run(&source, NULL, &err));
    return harness_describe(&err);
}

Str harness_describe(const Diag *err)
{
    Arena *arena = arena_forever();
    Str notes = STR("");
    for (const Note *note = err->notes; note; note = note->previous)
        notes = str_format(arena, "; %u:%u: " STR_FMT STR_FMT, note->loc.line, note->loc.column,
                           STR_ARG(note->text), STR_ARG(notes));
    return str_format(arena, "%u:%u: " STR_FMT " [%s]" STR_FMT "%s" STR_FMT, err->loc.line,
                      err->loc.column, STR_ARG(err->message), err->name, STR_ARG(notes),
                      err->fix.len ? "; " : "", STR_ARG(err->fix));
}
