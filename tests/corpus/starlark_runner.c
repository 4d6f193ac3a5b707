/* Runs Starlark programs for test_starlark_conformance.py:
 *
 *     starlark_runner run|resolve|parse PRELUDE FILE...
 *
 * The globals of PRELUDE are predeclared in each FILE, and are what any load gets. For each
 * FILE it prints one line: "ok", or the lines that a fault passed through, a tab and the message.
 * `resolve` only compiles, and `parse` also overlooks what is wrong beyond the grammar. */
#include "base/fs.h"
#include "starlark/eval.h"
#include "starlark/syntax/tree.h"
#include "starlark/vm/scope.h"

#include <stdio.h>

/* Returns whether the function fails. */
static bool call_catch(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Value ignored;
    *result = value_bool(!eval_call_with(ev, args[0], NULL, 0, &ignored));
    return true;
}

/* In place, which is sound only because nothing outlives the evaluation. */
static void mark_frozen(Visitor *visitor, Value *slot)
{
    if (value_is_frozen(*slot))
        return;
    Object *object = value_to_object(*slot);
    object->flags |= OBJECT_FROZEN;
    if (object->type->visit)
        object->type->visit(object, visitor);
}

static bool call_freeze(UNUSED Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    *result = args[0];
    mark_frozen(&(Visitor){mark_frozen}, result);
    return true;
}

/* A maker of structs, as a provider is. */
typedef struct {
    Object object;
    Sym name;
} Symbol;

static void symbol_repr(Value self, Buf *out)
{
    buf_add(out, sym_str(((const Symbol *)value_to_object(self))->name));
}

static bool symbol_call(Eval *ev, Value self, const CallArgs *args, Value *result)
{
    *result = struct_new(eval_heap(ev), self, args->names, args->named, args->named_count);
    return true;
}

static bool call_gensym(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    static const Type type = {"symbol", .repr = symbol_repr, .call = symbol_call};
    Symbol *symbol = heap_new(eval_heap(ev), &type, sizeof *symbol);
    symbol->name = sym_intern(string_str(args[0]));
    *result = value_object(symbol);
    return true;
}

static const Builtin builtins[] = {
    {"catch", call_catch, (const Param[]){{"f", T_CALLABLE, P_REQUIRED}, {0}}},
    {"gensym", call_gensym, (const Param[]){{"name", T_STRING, P_REQUIRED}, {0}}},
    {"freeze", call_freeze, (const Param[]){{"x", 0, P_REQUIRED}, {0}}},
    {0},
};

/* The rules of a .bzl file, less those that the file's options lift. */
static const Dialect *dialect_of(Str text)
{
    Dialect *dialect = ARENA_NEW(arena_forever(), Dialect);
    *dialect = (Dialect){
        .file_kind = "tests",
        .forbid_top_level_flow = str_find(text, STR("option:toplevelcontrol")) == STR_NPOS,
        .allow_rebinding = str_find(text, STR("option:globalreassign")) != STR_NPOS,
        .allow_late_load = true,
    };
    return dialect;
}

static bool read_source(const char *path, const Scope *scope, Source *source, Diag *err)
{
    *source = (Source){sym_intern(str_from(path)), .scope = scope, .arena = arena_forever()};
    if (!fs_read(source->arena, str_from(path), &source->text, err))
        return false;
    source->dialect = dialect_of(source->text);
    return true;
}

static bool parse(const Source *source, Diag *err)
{
    Unit unit = {source, source->arena, {source->arena}, err};
    if (setjmp(unit.abandon))
        return false;
    syntax_parse(&unit);
    return true;
}

static bool run(const Source *source, const Module *prelude, const Module **out, Diag *err)
{
    const Program *program = program_compile(source, err);
    if (!program)
        return false;
    const Module **loads = ARENA_ARRAY(source->arena, const Module *, program_load_count(program));
    for (size_t i = 0; i < program_load_count(program); i++)
        loads[i] = prelude;
    Eval *ev = eval_begin((EvalHost){0});
    bool ok = eval_program(ev, program, loads, NULL, out);
    *err = *eval_diag(ev);
    eval_end(ev);
    return ok;
}

static void print_fault(const Diag *err, Sym file)
{
    if (sym_equal(err->loc.file, file))
        printf("%u ", err->loc.line);
    for (const Note *note = err->notes; note; note = note->previous) {
        if (sym_equal(note->loc.file, file) && str_starts_with(note->text, STR("called from")))
            printf("%u ", note->loc.line);
    }
    Str message = str_replace(arena_forever(), err->message, STR("\n"), STR(" "));
    printf("\t" STR_FMT "\n", STR_ARG(message));
}

/* What the prelude passes on under the same name, and so cannot name directly. */
static Value host_names(const Scope *scope)
{
    const Sym names[] = {SYM("freeze"), SYM("json")};
    const Value values[] = {scope_lookup(scope, names[0]), scope_lookup(scope, names[1])};
    return struct_new(heap_frozen(), VALUE_UNSET, names, values, ARRAY_LEN(names));
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_USAGE;
    Scope *scope = scope_new();
    scope_define_builtins(scope, builtins);
    scope_define(scope, STR("struct"), struct_builtin());
    scope_define(scope, STR("host"), host_names(scope));
    Diag err = {0};
    Source source;
    const Module *prelude;
    if (!read_source(argv[2], scope, &source, &err) || !run(&source, NULL, &prelude, &err)) {
        print_fault(&err, source.file);
        return EXIT_USAGE;
    }
    Sym name;
    Value value;
    for (size_t at = 0; module_next(prelude, &at, &name, &value);)
        scope_define(scope, sym_str(name), value);

    for (int i = 3; i < argc; i++) {
        bool ok = read_source(argv[i], scope, &source, &err);
        if (strcmp(argv[1], "parse") == 0)
            ok = ok && parse(&source, &err);
        else if (strcmp(argv[1], "resolve") == 0)
            ok = ok && program_compile(&source, &err);
        else
            ok = ok && run(&source, prelude, NULL, &err);
        if (ok)
            puts("ok");
        else
            print_fault(&err, source.file);
    }
    return EXIT_OK;
}
