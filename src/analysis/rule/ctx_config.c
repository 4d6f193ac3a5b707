/* The parts of `ctx` that show the configuration and the toolchains. */
#include "analysis/providers.h"
#include "analysis/rule/api.h"
#include "analysis/rule/ctx_value.h"
#include "analysis/rule/shell.h"
#include "load/label_value.h"

/* ---- ctx.configuration ---- */

Value ctx_make_bin_dir(RuleContext *ctx)
{
    return file_root_new(ctx->heap, config_bin_dir(ctx->in.config));
}

Value ctx_make_genfiles_dir(RuleContext *ctx)
{
    return file_root_new(ctx->heap, config_genfiles_dir(ctx->in.config));
}

static Value make_coverage_enabled(RuleContext *ctx)
{
    return value_bool(config_bool(ctx->in.config, FLAG_COLLECT_CODE_COVERAGE));
}

static Value make_default_shell_env(RuleContext *ctx)
{
    Value fixed = dict_new(ctx->heap);
    ValueSpan entries = sequence_items(config_action_env(ctx->in.config));
    for (size_t i = 0; i < entries.count; i++) {
        Str name, value;
        if (str_cut(string_str(entries.items[i]), '=', &name, &value))
            dict_set(ctx->heap, fixed, string_new(ctx->heap, name), string_new(ctx->heap, value));
    }
    return fixed;
}

static Value make_host_path_separator(RuleContext *ctx)
{
    return string_new(ctx->heap, ctx_runs_on_windows(ctx) ? STR(";") : STR(":"));
}

static Value make_short_id(RuleContext *ctx)
{
    return string_new(ctx->heap, str_prefix(config_checksum(ctx->in.config), 7));
}

static const Member configuration_members[] = {
    {"bin_dir", ctx_make_bin_dir},
    {"coverage_enabled", make_coverage_enabled},
    {"default_shell_env", make_default_shell_env},
    {"genfiles_dir", ctx_make_genfiles_dir},
    {"host_path_separator", make_host_path_separator},
    {"short_id", make_short_id},
    {0},
};

static bool configuration_get_attr(Eval *ev, Value self, Sym name, Value *result)
{
    return members_get(ev, self, configuration_members, name, result);
}

static void configuration_attr_names(Value self UNUSED, Arena *arena, StrList *names)
{
    members_names(configuration_members, arena, names);
}

static bool call_is_tool_configuration(Eval *ev, Value self, const Value *args UNUSED,
                                       Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    *result = value_bool(ctx && config_is_exec(ctx->in.config));
    return ctx != NULL;
}

static const Type configuration_type = {
    .name = "configuration",
    .methods = (const Builtin[]){{"is_tool_configuration", call_is_tool_configuration}, {0}},
    .get_attr = configuration_get_attr,
    .attr_names = configuration_attr_names,
};

Value ctx_make_configuration(RuleContext *ctx)
{
    return handle_new(ctx, &configuration_type, 0);
}

/* ---- ctx.fragments ---- */

static Value make_platform_fragment(RuleContext *ctx)
{
    Sym names[] = {SYM("host_platform"), SYM("platform")};
    Value values[] = {label_value(config_label(ctx->in.config, FLAG_HOST_PLATFORM)),
                      label_value(config_label(ctx->in.config, FLAG_PLATFORMS))};
    return struct_new(ctx->heap, VALUE_UNSET, names, values, ARRAY_LEN(names));
}

enum { MAX_FRAGMENTS = 8 };

static Member fragments[MAX_FRAGMENTS + 1] = {{"platform", make_platform_fragment}};

void rule_api_add_fragment(const char *name, FragmentMaker make)
{
    size_t i = 0;
    while (fragments[i].name && strcmp(fragments[i].name, name) != 0)
        i++;
    assert(i < MAX_FRAGMENTS);
    fragments[i] = (Member){name, make};
}

static bool fragments_get_attr(Eval *ev, Value self, Sym name, Value *result)
{
    return members_get(ev, self, fragments, name, result);
}

static void fragments_attr_names(Value self UNUSED, Arena *arena, StrList *names)
{
    members_names(fragments, arena, names);
}

static const Type fragments_type = {
    .name = "fragments",
    .get_attr = fragments_get_attr,
    .attr_names = fragments_attr_names,
};

Value ctx_make_fragments(RuleContext *ctx)
{
    return handle_new(ctx, &fragments_type, 0);
}

/* ---- ctx.toolchains: a handle's index is that of its group ---- */

static bool read_toolchain_type(Eval *ev, Value key, Label *type)
{
    if (provider_of(key) == &toolchain_type_info_provider)
        key = struct_get(key, SYM("type_label"));
    return eval_label(ev, key, type);
}

static const ResolvedGroup *group_of(const RuleContext *ctx, Value handle)
{
    static const ResolvedGroup no_group;
    return ctx->in.group_count ? &ctx->in.groups[handle_index(handle)] : &no_group;
}

static const ResolvedToolchain *find_toolchain(const ResolvedGroup *group, Label type)
{
    for (size_t i = 0; i < group->toolchains.count; i++) {
        if (label_equal(group->toolchains.items[i].type, type))
            return &group->toolchains.items[i];
    }
    return NULL;
}

static bool toolchains_index(Eval *ev, Value self, Value key, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    Label type;
    if (!ctx || !read_toolchain_type(ev, key, &type))
        return false;
    const ResolvedToolchain *found = find_toolchain(group_of(ctx, self), type);
    if (!found) {
        eval_fail(ev, "the toolchain type %s was not asked for", label_cstr(type));
        return diag_fix(eval_diag(ev), "add \"%s\" to the `toolchains` of the rule",
                        label_cstr(type));
    }
    *result = found->toolchain ? configured_provider(found->toolchain, &toolchain_info_provider)
                               : VALUE_UNSET;
    if (!value_is_set(*result))
        *result = VALUE_NONE;
    return true;
}

static bool toolchains_contains(Eval *ev, Value self, Value item, bool *result)
{
    RuleContext *ctx = handle_context(ev, self);
    Label type;
    if (!ctx || !read_toolchain_type(ev, item, &type))
        return false;
    *result = find_toolchain(group_of(ctx, self), type) != NULL; /* also if none was found for it */
    return true;
}

static const Type toolchains_type = {
    .name = "ToolchainContext",
    .index = toolchains_index,
    .contains = toolchains_contains,
};

Value ctx_make_toolchains(RuleContext *ctx)
{
    return handle_new(ctx, &toolchains_type, 0);
}

/* ---- ctx.exec_groups ---- */

static bool find_group(const RuleContext *ctx, Value name, size_t *index)
{
    for (*index = 1; value_is_string(name) && *index < ctx->in.group_count; ++*index) {
        if (str_equal(sym_str(ctx->in.groups[*index].name), string_str(name)))
            return true;
    }
    return false;
}

bool ctx_find_exec_group(RuleContext *ctx, Value name, size_t *index)
{
    if (find_group(ctx, name, index))
        return true;
    Buf text = {.arena = ctx->arena};
    value_str(name, &text);
    StrList names = {0};
    for (size_t i = 1; i < ctx->in.group_count; i++)
        vec_push(ctx->arena, &names, sym_str(ctx->in.groups[i].name));
    eval_fail(ctx->ev, "the rule has no exec group '%s'", buf_str(&text).ptr);
    return diag_suggest_nearest(eval_diag(ctx->ev), buf_str(&text), names);
}

static bool exec_groups_index(Eval *ev, Value self, Value key, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    size_t index;
    if (!ctx || !ctx_find_exec_group(ctx, key, &index))
        return false;
    Sym name = SYM("toolchains");
    Value toolchains = handle_new(ctx, &toolchains_type, index);
    *result = struct_new(ctx->heap, VALUE_UNSET, &name, &toolchains, 1);
    return true;
}

static bool exec_groups_contains(Eval *ev, Value self, Value item, bool *result)
{
    RuleContext *ctx = handle_context(ev, self);
    size_t index;
    *result = ctx && find_group(ctx, item, &index);
    return ctx != NULL;
}

static const Type exec_groups_type = {
    .name = "ExecGroupCollection",
    .index = exec_groups_index,
    .contains = exec_groups_contains,
};

Value ctx_make_exec_groups(RuleContext *ctx)
{
    return handle_new(ctx, &exec_groups_type, 0);
}
