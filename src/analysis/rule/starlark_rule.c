#include "analysis/rule/starlark_rule.h"

#include "analysis/rule/ctx_value.h"
#include "analysis/rule/default_info.h"
#include "analysis/rule/providers.h"
#include "load/host.h"

typedef struct {
    RuleContext *ctx;
    Diag *err;
    const DefaultInfo *default_info;
    VEC(const Provider *) seen;
} Returned;

static bool has_seen(const Returned *returned, const Provider *provider)
{
    for (size_t i = 0; i < returned->seen.count; i++) {
        if (returned->seen.items[i] == provider)
            return true;
    }
    return false;
}

static bool take_instance(Returned *returned, Value instance)
{
    RuleContext *ctx = returned->ctx;
    const Provider *provider = provider_of(instance);
    if (!provider)
        return ctx_fail(ctx, NO_ATTR, returned->err,
                        "the implementation must return a list of provider instances, but "
                        "returned a value of type %s",
                        value_type_name(instance));
    if (!provider->name)
        return ctx_fail(ctx, NO_ATTR, returned->err,
                        "the implementation returned an instance of a provider that has no name; "
                        "bind the result of provider() to a global of its .bzl file");
    if (has_seen(returned, provider))
        return ctx_fail(ctx, NO_ATTR, returned->err, "the implementation returned %s twice",
                        provider->name);
    vec_push(ctx->arena, &returned->seen, provider);
    if (provider == &default_info_provider)
        returned->default_info = value_as(instance, &default_info_type);
    else
        ctx_provide(ctx, instance);
    return true;
}

static bool take_instances(Returned *returned, Value value)
{
    bool is_many = value_has_type(value, T_SEQUENCE | T_NONE);
    ValueSpan items = is_many ? sequence_items(value) : (ValueSpan){&value, 1};
    for (size_t i = 0; i < items.count; i++) {
        if (!take_instance(returned, items.items[i]))
            return false;
    }
    return true;
}

/* ---- A struct in the old style ---- */

typedef struct {
    VEC(Sym) names;
    ValueList values;
} Keywords;

static void keywords_add(Arena *arena, Keywords *keywords, Sym name, Value value)
{
    vec_push(arena, &keywords->names, name);
    vec_push(arena, &keywords->values, value);
}

static bool take_constructed(Returned *returned, const Provider *provider, const Keywords *keywords)
{
    if (!keywords->names.count)
        return true;
    Eval *ev = returned->ctx->ev;
    CallArgs args = {.names = keywords->names.items,
                     .named = keywords->values.items,
                     .named_count = keywords->names.count};
    Value instance;
    if (eval_call(ev, value_object(provider), &args, &instance))
        return take_instance(returned, instance);
    return ctx_fail(returned->ctx, NO_ATTR, returned->err, "in the returned struct: " STR_FMT,
                    STR_ARG(eval_diag(ev)->message));
}

static bool take_group_dict(Returned *returned, Value dict)
{
    Keywords groups = {0};
    Value name, files;
    for (size_t at = 0; dict_next(dict, &at, &name, &files);) {
        if (!value_is_string(name))
            return ctx_fail(returned->ctx, NO_ATTR, returned->err,
                            "the names in 'output_groups' must be strings");
        keywords_add(returned->ctx->arena, &groups, sym_intern(string_str(name)), files);
    }
    return take_constructed(returned, &output_group_info_provider, &groups);
}

static bool is_default_part(Sym name)
{
    for (const Param *param = default_info_provider.construct->params; param->name; param++) {
        if (str_is(sym_str(name), param->name))
            return true;
    }
    return false;
}

/* The Python rules read PyInfo, where they once read the field `py`. */
static bool take_python_field(Returned *returned, Value field)
{
    Value py_info = load_bzl_global(returned->ctx->in.task, STR("PyInfo"));
    const Provider *provider = value_as(py_info, &provider_type);
    if (!value_is_set(field) || !value_is_struct(field) || has_seen(returned, provider) ||
        !starlark_era_has(ERA_LEGACY_PY_PROVIDER))
        return true;
    Keywords fields = {0};
    for (const Param *param = provider->construct->params; param->name; param++) {
        Sym name = sym_intern(str_from(param->name));
        if (value_is_set(struct_get(field, name)))
            keywords_add(returned->ctx->arena, &fields, name, struct_get(field, name));
    }
    return take_constructed(returned, provider, &fields);
}

static bool take_legacy_struct(Returned *returned, Value legacy)
{
    RuleContext *ctx = returned->ctx;
    if (!starlark_era_has(ERA_STRUCT_PROVIDERS)) {
        ctx_fail(ctx, NO_ATTR, returned->err, "the implementation returned a struct");
        diag_fix(returned->err, "return a list of providers, such as [DefaultInfo(files = ...)]");
        return starlark_era_explain(ERA_STRUCT_PROVIDERS, returned->err);
    }
    Keywords parts = {0}, others = {0};
    Sym name;
    Value value;
    for (size_t at = 0; struct_next(legacy, &at, &name, &value);) {
        bool ok = true;
        if (str_is(sym_str(name), "providers"))
            ok = take_instances(returned, value);
        else if (str_is(sym_str(name), "output_groups") && value_has_type(value, T_DICT))
            ok = take_group_dict(returned, value);
        else
            keywords_add(ctx->arena, is_default_part(name) ? &parts : &others, name, value);
        if (!ok)
            return false;
    }
    if (others.names.count)
        ctx_provide(ctx, struct_new(ctx->heap, VALUE_UNSET, others.names.items, others.values.items,
                                    others.names.count));
    return take_python_field(returned, struct_get(legacy, SYM("py"))) &&
           take_constructed(returned, &default_info_provider, &parts);
}

/* ---- DefaultInfo ---- */

static bool settle_executable(RuleContext *ctx, Value given, Diag *err)
{
    const File *implicit = ctx->state->default_executable;
    ctx->executable = value_is_given(given) ? value_as_file(given) : implicit;
    if (!ctx->executable) {
        if (!(ctx->in.rule->rule_class->flags & (RULE_EXECUTABLE | RULE_TEST)))
            return true;
        ctx_fail(ctx, NO_ATTR, err, "the rule is executable, but gives no executable");
        return diag_fix(err, "return DefaultInfo(executable = FILE)");
    }
    if (!ctx_find_declared(ctx, ctx->executable)) {
        ctx_fail(ctx, NO_ATTR, err, "its executable '%s' is not made by the rule itself",
                 file_path(ctx->executable).ptr);
        return diag_fix(err, "declare a file, and link it there with ctx.actions.symlink");
    }
    if (implicit && implicit != ctx->executable)
        return ctx_fail(ctx, NO_ATTR, err,
                        "it uses ctx.outputs.executable, but gives another executable, '%s'",
                        file_path(ctx->executable).ptr);
    return true;
}

static Value predeclared_files(RuleContext *ctx)
{
    DepsetBuilder files = {.arena = ctx->arena};
    for (size_t i = 0; i < ctx->in.rule->outputs.count; i++)
        depset_add(&files, value_object(ctx->state->declared.items[i].file));
    if (ctx->executable)
        depset_add(&files, value_object(ctx->executable));
    return depset_build(&files, ctx->heap, ORDER_DEFAULT);
}

static void settle_runfiles(RuleContext *ctx, const Value *parts)
{
    Value for_default = parts[DEFAULT_DEFAULT_RUNFILES], for_data = parts[DEFAULT_DATA_RUNFILES];
    if (value_is_given(for_default) || value_is_given(for_data)) {
        ctx->default_runfiles = value_as_runfiles(for_default);
        ctx->data_runfiles = value_as_runfiles(for_data);
        return;
    }
    RunfilesBuilder both = {.arena = ctx->arena};
    if (ctx->executable)
        runfiles_add_file(&both, ctx->executable);
    runfiles_merge(&both, value_as_runfiles(parts[DEFAULT_RUNFILES]));
    ctx->default_runfiles = ctx->data_runfiles = runfiles_build(&both, ctx->heap);
}

static bool settle_default_info(RuleContext *ctx, const DefaultInfo *info, Diag *err)
{
    static const DefaultInfo nothing;
    const Value *parts = (info ? info : &nothing)->parts;
    if (value_is_given(parts[DEFAULT_FILES]))
        ctx->files = parts[DEFAULT_FILES];
    if (ctx->in.aspect)
        return true;
    if (!settle_executable(ctx, parts[DEFAULT_EXECUTABLE], err))
        return false;
    if (!value_is_set(ctx->files))
        ctx->files = predeclared_files(ctx);
    settle_runfiles(ctx, parts);
    return true;
}

static bool check_provides(const Returned *returned)
{
    const RuleInputs *in = &returned->ctx->in;
    ProviderSet promised = in->aspect ? in->aspect->provides : in->rule->rule_class->provides;
    for (size_t i = 0; i < promised.count; i++) {
        const Provider *provider = promised.providers[i];
        if (provider != &default_info_provider && !has_seen(returned, provider))
            return ctx_fail(returned->ctx, NO_ATTR, returned->err,
                            "`provides` lists %s, but the implementation did not return it",
                            provider->name);
    }
    return true;
}

static bool call_implementation(RuleContext *ctx, Value *result, Diag *err)
{
    const Aspect *aspect = ctx->in.aspect;
    const Target *rule = ctx->in.rule;
    Value args[] = {value_object(ctx->in.base), ctx_value_new(ctx)};
    if (aspect ? eval_call_with(ctx->ev, aspect->implementation, args, 2, result)
               : eval_call_with(ctx->ev, rule->rule_class->implementation, args + 1, 1, result))
        return true;
    *err = *eval_diag(ctx->ev);
    diag_locate(err, rule->loc);
    return diag_note(err, rule->loc, "in %s%s%s%s rule %s", aspect ? "aspect " : "",
                     aspect ? sym_cstr(aspect->name) : "", aspect ? " on " : "",
                     sym_cstr(rule->rule_class->name), label_cstr(ctx->label));
}

bool starlark_rule_analyse(RuleContext *ctx, Diag *err)
{
    Value result;
    if (!call_implementation(ctx, &result, err))
        return false;
    Returned returned = {ctx, err};
    bool is_legacy = value_is_struct(result) && !provider_of(result);
    return (is_legacy ? take_legacy_struct(&returned, result)
                      : take_instances(&returned, result)) &&
           check_provides(&returned) && settle_default_info(ctx, returned.default_info, err);
}
