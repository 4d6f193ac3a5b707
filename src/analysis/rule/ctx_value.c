#include "analysis/rule/ctx_value.h"

#include "analysis/rule/expand.h"
#include "analysis/rule/status.h"
#include "load/label_value.h"

static Value make_actions(RuleContext *ctx)
{
    return handle_new(ctx, &ctx_actions_type, 0);
}

static Value make_label(RuleContext *ctx)
{
    return label_value(ctx->label);
}

static Value make_workspace_name(RuleContext *ctx)
{
    Str name;
    if (!task_repo_hooks(ctx->in.task)->workspace_name(ctx->in.task, &name, eval_diag(ctx->ev)))
        return VALUE_UNSET;
    return string_new(ctx->heap, name);
}

static Value make_build_file_path(RuleContext *ctx)
{
    Label file = ctx->in.rule->package->build_file;
    Label in_main = label_make((PackageId){.path = label_package(file).path}, label_name(file));
    return string_new(ctx->heap, label_exec_path(ctx->arena, in_main));
}

static Value make_features(RuleContext *ctx)
{
    StrList enabled, disabled;
    ctx_features(ctx, &enabled, &disabled);
    return list_of_strings(ctx->heap, enabled);
}

static Value make_disabled_features(RuleContext *ctx)
{
    StrList enabled, disabled;
    ctx_features(ctx, &enabled, &disabled);
    return list_of_strings(ctx->heap, disabled);
}

static Value make_build_setting_value(RuleContext *ctx)
{
    if (!value_is_set(ctx->in.build_setting_value))
        eval_fail(ctx->ev, "only a rule with `build_setting` has a build_setting_value");
    return ctx->in.build_setting_value;
}

static void append_aspect_id(RuleContext *ctx, Value list, const Aspect *aspect)
{
    Str id = str_format(ctx->arena, "%s%%%s", label_cstr(aspect->file), sym_cstr(aspect->name));
    list_append(ctx->heap, list, string_new(ctx->heap, id));
}

static Value make_aspect_ids(RuleContext *ctx)
{
    Value ids = list_new(ctx->heap, NULL, 0);
    if (!ctx->in.aspect)
        return ids;
    const Configured *base = ctx->in.base;
    for (size_t i = 0; i < base->dep_count; i++) {
        if (base->deps[i]->aspect && label_equal(base->deps[i]->label, base->label))
            append_aspect_id(ctx, ids, base->deps[i]->aspect);
    }
    append_aspect_id(ctx, ids, ctx->in.aspect);
    return ids;
}

/* The most used come first. */
static const Member ctx_members[] = {
    {"actions", make_actions},
    {"attr", ctx_make_attr},
    {"files", ctx_make_files},
    {"label", make_label},
    {"file", ctx_make_file},
    {"outputs", ctx_make_outputs},
    {"executable", ctx_make_executable},
    {"rule", ctx_make_rule},
    {"aspect_ids", make_aspect_ids},
    {"bin_dir", ctx_make_bin_dir},
    {"build_file_path", make_build_file_path},
    {"build_setting_value", make_build_setting_value},
    {"configuration", ctx_make_configuration},
    {"disabled_features", make_disabled_features},
    {"exec_groups", ctx_make_exec_groups},
    {"features", make_features},
    {"fragments", ctx_make_fragments},
    {"genfiles_dir", ctx_make_genfiles_dir},
    {"info_file", ctx_stable_status},
    {"split_attr", ctx_make_split_attr},
    {"super", ctx_make_super},
    {"toolchains", ctx_make_toolchains},
    {"var", ctx_variables},
    {"version_file", ctx_volatile_status},
    {"workspace_name", make_workspace_name},
    {0},
};

static bool ctx_get_attr(Eval *ev, Value self, Sym name, Value *result)
{
    return members_get(ev, self, ctx_members, name, result);
}

static void ctx_attr_names(Value self UNUSED, Arena *arena, StrList *names)
{
    members_names(ctx_members, arena, names);
}

static void ctx_repr(Value self, Buf *out)
{
    const Handle *live = handle_if_live(self);
    if (live)
        buf_format(out, "<%s context for %s>", live->ctx->in.aspect ? "aspect" : "rule",
                   label_cstr(live->ctx->label));
    else
        buf_add(out, STR("<rule context>"));
}

static const Type ctx_type = {
    .name = "ctx",
    .fields = ctx_legacy_fields,
    .methods = ctx_methods,
    .repr = ctx_repr,
    .get_attr = ctx_get_attr,
    .attr_names = ctx_attr_names,
};

Value ctx_value_new(RuleContext *ctx)
{
    return handle_new(ctx, &ctx_type, 0);
}

RuleContext *value_as_rule_context(Value v)
{
    if (!value_is_set(v) || (!value_as(v, &ctx_type) && !value_as(v, &subrule_ctx_type) &&
                             !value_as(v, &ctx_actions_type)))
        return NULL;
    const Handle *live = handle_if_live(v);
    return live ? live->ctx : NULL;
}
