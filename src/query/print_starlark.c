/* cquery --output=starlark: each target as the user's own Starlark formats it. */
#include "load/load.h"
#include "query/print.h"

static bool call_providers(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    const Configured *target = value_as(args[0], &configured_type);
    Heap *heap = eval_heap(ev);
    *result = dict_new(heap);
    for (size_t i = 0; i < target->provider_count; i++) {
        const char *name = provider_of(target->providers[i])->name;
        dict_set(heap, *result, string_new(heap, str_from(name)), target->providers[i]);
    }
    return true;
}

static const Builtin builtins[] = {
    {"providers", call_providers,
     (const Param[]){{"target", 0, P_REQUIRED, &configured_type}, {0}}},
    {0},
};

static bool read_source(Query *query, Source *source, Diag *err)
{
    Str file = query->options.starlark_file, expr = query->options.starlark_expr;
    if (file.len && expr.len)
        return diag_usage(err, "bad-flag-value", NO_LOC,
                          "--starlark:file and --starlark:expr exclude each other");
    source->file = file.len ? sym_intern(file) : SYM("--starlark:expr");
    if (file.len)
        return task_read_file(query->task, query->arena, file, &source->text, err);
    source->text = str_format(query->arena, "def format(target): return (" STR_FMT "\n)\n",
                              STR_ARG(expr.len ? expr : STR("str(target.label)")));
    return true;
}

static Value load_format(Query *query, EvalHost host, Diag *err)
{
    static const Dialect dialect = {"files for --output=starlark", .forbid_top_level_flow = true,
                                    .forbid_load = true};
    Scope *scope = scope_new();
    scope_define_builtins(scope, builtins);
    scope_define(scope, STR("struct"), struct_builtin());
    Source source = {.dialect = &dialect, .scope = scope, .arena = arena_forever()};
    const Program *program =
        read_source(query, &source, err) ? program_compile(&source, err) : NULL;
    if (!program)
        return VALUE_UNSET;

    Eval *ev = eval_begin(host);
    const Module *module;
    Value format = VALUE_UNSET;
    if (!eval_program(ev, program, NULL, NULL, &module))
        *err = *eval_diag(ev);
    else if (!value_is_set(format = module_get(module, STR("format"))))
        diag_usage(err, "bad-flag-value", (Loc){source.file},
                   "the file must define `format(target)`");
    eval_end(ev);
    return format;
}

bool print_with_starlark(Query *query, NodeList nodes, Buf *out, Diag *err)
{
    HostBase base = {query->task};
    EvalHost host = {builtins, &base};
    Value format = load_format(query, host, err);
    bool ok = value_is_set(format);
    for (size_t i = 0; ok && i < nodes.count; i++) {
        Eval *ev = eval_begin(host);
        Value target = value_object(nodes.items[i]->inspection->configured), text;
        if (eval_call_with(ev, format, &target, 1, &text)) {
            value_str(text, out);
            buf_add_char(out, '\n');
        } else {
            *err = *eval_diag(ev);
            diag_note(err, NO_LOC, "while formatting %s",
                      label_cstr(nodes.items[i]->target->label));
            ok = query_tolerate(query, err);
        }
        eval_end(ev);
    }
    return ok;
}
