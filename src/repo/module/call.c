#include "repo/module/call.h"

RepoCall repo_call_builtin(const char *file, const char *rule, Loc loc)
{
    return (RepoCall){
        .rule_file = str_format(arena_forever(), "@@bazel_tools//tools/build_defs/repo:%s", file),
        .rule_name = sym_intern(str_from(rule)),
        .attrs = dict_new(heap_frozen()),
        .loc = loc,
    };
}

void repo_call_set(RepoCall *call, const char *name, Value value)
{
    dict_set(heap_frozen(), call->attrs, string_of_sym(sym_intern(str_from(name))), value);
}

void repo_call_set_str(RepoCall *call, const char *name, Str text)
{
    repo_call_set(call, name, string_new(heap_frozen(), text));
}

RepoCall repo_call_with(const RepoCall *call, Value attrs)
{
    RepoCall copy = *call;
    copy.attrs = dict_new(heap_frozen());
    Value key, value;
    for (size_t at = 0; dict_next(call->attrs, &at, &key, &value);)
        dict_set(heap_frozen(), copy.attrs, key, value);
    for (size_t at = 0; dict_next(attrs, &at, &key, &value);)
        dict_set(heap_frozen(), copy.attrs, key, value);
    return copy;
}

Str repo_call_name(const RepoCall *call)
{
    Value name = dict_get_str(call->attrs, STR("name"));
    return value_is_set(name) && value_is_string(name) ? string_str(name) : (Str){0};
}

Value keywords_snapshot(const CallArgs *args)
{
    Value dict = dict_new(heap_frozen());
    for (size_t i = 0; i < args->named_count; i++)
        dict_set(heap_frozen(), dict, string_of_sym(args->names[i]), heap_snapshot(args->named[i]));
    return dict;
}

CallArgs keywords_as_call(Arena *arena, Value dict)
{
    Sym *names = ARENA_ARRAY(arena, Sym, dict_count(dict));
    Value *values = ARENA_ARRAY(arena, Value, dict_count(dict));
    size_t count = 0;
    Value key, value;
    for (size_t at = 0; dict_next(dict, &at, &key, &value); count++) {
        names[count] = sym_intern(string_str(key));
        values[count] = value;
    }
    return (CallArgs){.names = names, .named = values, .named_count = count};
}

static const RepoRule *load_rule(Task *task, const RepoCall *call, const LabelReader *reader,
                                 Diag *err)
{
    Label label;
    const BzlFile *file =
        label_read(task, reader, call->rule_file, &label, err) ? load_bzl(task, label, err) : NULL;
    if (!file)
        return NULL;
    const RepoRule *rule =
        value_as(module_get(file->module, sym_str(call->rule_name)), &repo_rule_type);
    if (!rule)
        diag_set(err, "no-such-repository-rule", NO_LOC, "%s has no repository rule named '%s'",
                 label_cstr(label), sym_cstr(call->rule_name));
    return rule;
}

static bool bind_values(Task *task, const RepoCall *call, const RepoRule *rule,
                        const LabelReader *reader, Value *values, Diag *err)
{
    RepoHost host = {.base = {task}};
    Eval *ev = eval_begin((EvalHost){&repo_host_kind, &host});
    CallArgs args = keywords_as_call(task_arena(task), call->attrs);
    bool ok = attrs_bind(ev, sym_str(rule->name), rule->attrs, &args, reader, values);
    if (!ok)
        *err = *eval_diag(ev);
    eval_end(ev);
    if (!ok || !value_is_set(values[REPO_ATTR_MAPPING]) || !value_truth(values[REPO_ATTR_MAPPING]))
        return ok;
    diag_set(err, "repo-mapping-in-module", NO_LOC, "repo_mapping works only in WORKSPACE");
    return diag_fix(err, "remove it; override_repo() and inject_repo() do that for extensions");
}

const RepoDef *repo_call_define(Task *task, const RepoCall *call, Sym canonical,
                                const LabelReader *reader, Diag *err)
{
    RepoCall named = repo_call_with(call, VALUE_UNSET);
    if (!repo_call_name(call).len)
        repo_call_set(&named, "name", string_of_sym(canonical));
    const RepoRule *rule = load_rule(task, call, reader, err);
    Value *values = rule ? ARENA_ARRAY(arena_forever(), Value, rule->attrs.count) : NULL;
    if (!rule || !bind_values(task, &named, rule, reader, values, err)) {
        diag_locate(err, call->loc);
        return NULL;
    }
    RepoDef *def = ARENA_NEW(arena_forever(), RepoDef);
    *def = (RepoDef){.name = canonical,
                     .original_name = sym_intern(repo_call_name(&named)),
                     .rule = rule,
                     .values = values,
                     .loc = call->loc,
                     .origin = call->loc};
    return def;
}

/* ---- Stored calls: CALLS = [(rule file, rule name, file, line, column, attributes), ...] ---- */

enum { ROW_RULE_FILE, ROW_RULE_NAME, ROW_FILE, ROW_LINE, ROW_COLUMN, ROW_ATTRS, ROW_COUNT };

static void add_quoted(Buf *out, Str text)
{
    value_repr(string_of_sym(sym_intern(text)), out);
    buf_add(out, STR(", "));
}

Str repo_calls_encode(Arena *arena, RepoCallList calls)
{
    Buf out = {.arena = arena};
    buf_add(&out, STR("CALLS = [\n"));
    for (size_t i = 0; i < calls.count; i++) {
        const RepoCall *call = &calls.items[i];
        buf_add(&out, STR("    ("));
        add_quoted(&out, call->rule_file);
        add_quoted(&out, sym_str(call->rule_name));
        add_quoted(&out, sym_str(call->loc.file));
        buf_format(&out, "%u, %u, ", call->loc.line, call->loc.column);
        value_repr(call->attrs, &out);
        buf_add(&out, STR("),\n"));
    }
    buf_add(&out, STR("]\n"));
    return buf_str(&out);
}

static bool decode_row(Value tuple, RepoCall *call)
{
    static const uint32_t types[ROW_COUNT] = {T_STRING, T_STRING, T_STRING, T_INT, T_INT, T_DICT};
    if (!value_has_type(tuple, T_TUPLE) || sequence_items(tuple).count != ROW_COUNT)
        return false;
    const Value *row = sequence_items(tuple).items;
    for (size_t i = 0; i < ROW_COUNT; i++)
        if (!value_has_type(row[i], types[i]))
            return false;
    int64_t line = 0, column = 0;
    value_as_int(row[ROW_LINE], &line);
    value_as_int(row[ROW_COLUMN], &column);
    *call = (RepoCall){
        .rule_file = string_str(row[ROW_RULE_FILE]),
        .rule_name = sym_intern(string_str(row[ROW_RULE_NAME])),
        .attrs = row[ROW_ATTRS],
        .loc = {sym_intern(string_str(row[ROW_FILE])), (uint32_t)line, (uint32_t)column},
    };
    return true;
}

bool repo_calls_decode(Task *task, Str text, RepoCallList *calls)
{
    static const Dialect dialect = {"stored calls", .forbid_def = true, .forbid_load = true};
    Scope *scope = scope_new();
    scope_define(scope, STR("Label"), load_bzl_global(task, STR("Label")));
    Source source = {.text = text, .dialect = &dialect, .scope = scope, .arena = arena_forever()};
    const Program *program = program_compile(&source, &(Diag){0});
    if (!program)
        return false;

    RepoHost host = {.base = {task}};
    Eval *ev = eval_begin((EvalHost){&repo_host_kind, &host});
    const Module *globals;
    bool ok = eval_program(ev, program, NULL, NULL, &globals);
    eval_end(ev);
    Value rows = ok ? module_get(globals, STR("CALLS")) : VALUE_UNSET;
    if (!value_is_set(rows) || !value_has_type(rows, T_LIST))
        return false;

    RepoCallList found = {0};
    for (size_t i = 0; i < sequence_items(rows).count; i++) {
        RepoCall call;
        if (!decode_row(sequence_items(rows).items[i], &call))
            return false;
        vec_push(arena_forever(), &found, call);
    }
    *calls = found;
    return true;
}
