/* The methods of `ctx`. */
#include "analysis/instrumentation.h"
#include "analysis/providers.h"
#include "analysis/rule/ctx_value.h"
#include "analysis/rule/expand.h"
#include "analysis/rule/shell.h"
#include "analysis/rule/spawn.h"
#include "base/path.h"
#include "base/shell.h"
#include "load/label_value.h"

/* ---- Runfiles ---- */

enum {
    RUNFILES_FILES,
    RUNFILES_TRANSITIVE_FILES,
    RUNFILES_COLLECT_DATA,
    RUNFILES_COLLECT_DEFAULT,
    RUNFILES_SYMLINKS,
    RUNFILES_ROOT_SYMLINKS,
};

static const Param runfiles_params[] = {
    {"files", T_SEQUENCE},
    {"transitive_files", T_DEPSET | T_NONE},
    {"collect_data", T_BOOL},
    {"collect_default", T_BOOL},
    {"symlinks", T_DICT | T_DEPSET},
    {"root_symlinks", T_DICT | T_DEPSET},
    {"skip_conflict_checking", T_BOOL, P_NAMED},
    {0},
};

static bool add_link(RuleContext *ctx, RunfilesBuilder *builder, Value name, Value file,
                     bool at_root)
{
    if (!value_is_string(name) || !value_as_file(file))
        return eval_fail(ctx->ev, "symlinks must map strings to files, but map a %s to a %s",
                         value_type_name(name), value_type_name(file));
    Str path = path_normalize(ctx->arena, string_str(name)), from_top = path;
    if (!at_root)
        str_drop_prefix(&from_top, STR("../")); /* into another repository's folder */
    if (!path.len || path_is_absolute(path) || path_is_under(from_top, STR(".."), NULL))
        return eval_fail(ctx->ev, "the symlink '" STR_FMT "' does not lie within the runfiles tree",
                         STR_ARG(string_str(name)));
    Value link = runfiles_link_new(ctx->heap, string_new(ctx->heap, path), value_as_file(file));
    runfiles_add_link(builder, link, at_root);
    return true;
}

static bool add_links(RuleContext *ctx, RunfilesBuilder *builder, Value links, bool at_root)
{
    if (value_is_set(links) && value_is_depset(links)) {
        const Type *type = depset_item_type(links);
        if (type && type != &runfiles_link_type)
            return eval_fail(ctx->ev, "symlinks take a depset of SymlinkEntry, not of %s",
                             type->name);
        runfiles_add_links(builder, links, at_root);
        return true;
    }
    Value name, file;
    for (size_t at = 0; dict_next(links, &at, &name, &file);) {
        if (!add_link(ctx, builder, name, file, at_root))
            return false;
    }
    return true;
}

static void collect_runfiles(RuleContext *ctx, RunfilesBuilder *builder, bool as_data)
{
    const RuleClass *rule_class = ctx->in.rule->rule_class;
    ctx_add_data_runfiles(ctx, rule_class_find_attr(rule_class, SYM("data")), builder);
    Sym others[] = {SYM("srcs"), SYM("deps")};
    for (size_t i = 0; i < ARRAY_LEN(others); i++) {
        DepList deps = ctx_deps(ctx, rule_class_find_attr(rule_class, others[i]));
        for (size_t j = 0; j < deps.count; j++)
            runfiles_merge(builder, as_data ? deps.items[j]->data_runfiles
                                            : deps.items[j]->default_runfiles);
    }
}

static bool call_runfiles(Eval *ev, Value self, const Value *args, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    if (!ctx || !files_check(ev, args[RUNFILES_FILES], "files") ||
        !files_check(ev, args[RUNFILES_TRANSITIVE_FILES], "transitive_files"))
        return false;
    RunfilesBuilder builder = {.arena = ctx->arena};
    if (value_same(args[RUNFILES_COLLECT_DATA], VALUE_TRUE))
        collect_runfiles(ctx, &builder, true);
    if (value_same(args[RUNFILES_COLLECT_DEFAULT], VALUE_TRUE))
        collect_runfiles(ctx, &builder, false);
    ValueSpan files = sequence_items(args[RUNFILES_FILES]);
    for (size_t i = 0; i < files.count; i++)
        runfiles_add_file(&builder, value_as_file(files.items[i]));
    if (value_is_given(args[RUNFILES_TRANSITIVE_FILES]))
        runfiles_add_files(&builder, args[RUNFILES_TRANSITIVE_FILES]);
    if (!add_links(ctx, &builder, args[RUNFILES_SYMLINKS], false) ||
        !add_links(ctx, &builder, args[RUNFILES_ROOT_SYMLINKS], true))
        return false;
    *result = runfiles_value(runfiles_build(&builder, ctx->heap));
    return true;
}

/* ---- Expansion ---- */

static bool read_targets(RuleContext *ctx, Value sequence, const char *what, DepList *out)
{
    ValueSpan items = sequence_items(sequence);
    const Configured **targets = ARENA_ARRAY(ctx->arena, const Configured *, items.count);
    *out = (DepList){targets, items.count};
    for (size_t i = 0; i < items.count; i++) {
        targets[i] = value_as(items.items[i], &configured_type);
        if (!targets[i])
            return eval_fail(ctx->ev, "'%s' takes targets, but its item %zu is of type %s", what, i,
                             value_type_name(items.items[i]));
    }
    return true;
}

static bool expand_to_value(RuleContext *ctx, const Expansion *expansion, Value text, Value *result)
{
    Str expanded;
    if (!expand_text(ctx, expansion, string_str(text), &expanded, eval_diag(ctx->ev)))
        return false;
    *result = string_new(ctx->heap, expanded);
    return true;
}

static bool call_expand_location(Eval *ev, Value self, const Value *args, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    DepList targets;
    if (!ctx || !read_targets(ctx, args[1], "targets", &targets))
        return false;
    Locations extra = {0};
    for (size_t i = 0; i < targets.count; i++)
        locations_add_target(ctx->arena, &extra, targets.items[i], false);
    bool short_paths = value_same(args[2], VALUE_TRUE);
    Expansion expansion = {.how = EXPAND_LOCATIONS | (short_paths ? 0 : EXPAND_EXEC_PATHS),
                           .extra = &extra};
    return expand_to_value(ctx, &expansion, args[0], result);
}

static bool call_expand_make_variables(Eval *ev, Value self, const Value *args, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    Expansion expansion = {.how = EXPAND_VARIABLES, .variables = args[2]};
    return ctx && check_string_dict(ev, args[2], "additional_substitutions") &&
           expand_to_value(ctx, &expansion, args[1], result);
}

static bool call_tokenize(Eval *ev, Value self UNUSED, const Value *args, Value *result)
{
    StrList words = {0};
    if (!shell_split(heap_arena(eval_heap(ev)), string_str(args[0]), &words, eval_diag(ev)))
        return false;
    *result = list_of_strings(eval_heap(ev), words);
    return true;
}

/* ---- Tools ---- */

enum {
    RESOLVE_COMMAND,
    RESOLVE_ATTRIBUTE,
    RESOLVE_EXPAND_LOCATIONS,
    RESOLVE_MAKE_VARIABLES,
    RESOLVE_TOOLS,
    RESOLVE_LABEL_DICT,
};

static const Param resolve_command_params[] = {
    {"command", T_STRING, P_NAMED},
    {"attribute", T_STRING | T_NONE, P_NAMED},
    {"expand_locations", T_BOOL, P_NAMED},
    {"make_variables", T_DICT | T_NONE, P_NAMED},
    {"tools", T_SEQUENCE, P_NAMED},
    {"label_dict", T_DICT, P_NAMED},
    {"execution_requirements", T_DICT, P_NAMED},
    {0},
};

static bool add_label_dict(RuleContext *ctx, Locations *locations, Value dict)
{
    Value key, files;
    for (size_t at = 0; dict_next(dict, &at, &key, &files);) {
        Label label;
        if (!value_as_label(key, &label))
            return eval_fail(ctx->ev, "the keys of 'label_dict' must be labels, not of type %s",
                             value_type_name(key));
        if (!files_check(ctx->ev, files, "label_dict"))
            return false;
        locations_add(ctx->arena, locations, label, files);
    }
    return true;
}

static bool expand_command(RuleContext *ctx, const Value *args, DepList tools, Str *command)
{
    Locations extra = {0};
    for (size_t i = 0; i < tools.count; i++)
        locations_add_target(ctx->arena, &extra, tools.items[i], true);
    Value variables = args[RESOLVE_MAKE_VARIABLES];
    if (!add_label_dict(ctx, &extra, args[RESOLVE_LABEL_DICT]) ||
        !check_string_dict(ctx->ev, variables, "make_variables"))
        return false;

    Expansion expansion = {.how = EXPAND_EXEC_PATHS, .variables = variables, .extra = &extra};
    if (value_same(args[RESOLVE_EXPAND_LOCATIONS], VALUE_TRUE))
        expansion.how |= EXPAND_LOCATIONS;
    if (value_is_given(variables))
        expansion.how |= EXPAND_VARIABLES;
    Str text = value_is_set(args[RESOLVE_COMMAND]) ? string_str(args[RESOLVE_COMMAND]) : STR("");
    return expand_text(ctx, &expansion, text, command, eval_diag(ctx->ev));
}

static DepsetBuilder tool_inputs(RuleContext *ctx, DepList tools)
{
    DepsetBuilder inputs = {.arena = ctx->arena};
    for (size_t i = 0; i < tools.count; i++)
        spawn_add_tool(&inputs, tools.items[i]);
    return inputs;
}

/* The runfiles trees are among the inputs, so this and resolve_tools give no manifests. */
static bool call_resolve_command(Eval *ev, Value self, const Value *args, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    DepList tools;
    Str command;
    if (!ctx || !read_targets(ctx, args[RESOLVE_TOOLS], "tools", &tools) ||
        !expand_command(ctx, args, tools, &command))
        return false;
    DepsetBuilder inputs = tool_inputs(ctx, tools);
    StrList words = {0};
    if (!shell_words(ctx, SHELL_BASH, command, &words, &inputs, eval_diag(ev)))
        return false;
    ValueList flat = depset_flatten(ctx->arena, depset_build(&inputs, ctx->heap, ORDER_DEFAULT));
    Value parts[] = {list_new(ctx->heap, flat.items, flat.count), list_of_strings(ctx->heap, words),
                     list_new(ctx->heap, NULL, 0)};
    *result = tuple_new(ctx->heap, parts, ARRAY_LEN(parts));
    return true;
}

static bool call_resolve_tools(Eval *ev, Value self, const Value *args, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    DepList tools;
    if (!ctx || !read_targets(ctx, args[0], "tools", &tools))
        return false;
    DepsetBuilder inputs = tool_inputs(ctx, tools);
    Value parts[] = {depset_build(&inputs, ctx->heap, ORDER_DEFAULT), list_new(ctx->heap, NULL, 0)};
    *result = tuple_new(ctx->heap, parts, ARRAY_LEN(parts));
    return true;
}

/* ---- Questions ---- */

static bool call_has_constraint(Eval *ev, Value self, const Value *args, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    if (!ctx)
        return false;
    if (provider_of(args[0]) != &constraint_value_info_provider)
        return eval_fail(ev, "target_platform_has_constraint takes a ConstraintValueInfo, not %s",
                         value_type_name(args[0]));
    const Configured *platform = ctx->in.target_platform;
    *result = value_bool(platform && platform_satisfies(platform, args[0]));
    return true;
}

static bool call_coverage_instrumented(Eval *ev, Value self, const Value *args, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    if (!ctx)
        return false;
    const Configured *other = value_as(args[0], &configured_type);
    *result = value_bool(
        instrumentation_covers(ctx->in.task, ctx->in.config, other ? other->target : ctx->in.rule));
    return true;
}

static bool call_package_relative_label(Eval *ev, Value self, const Value *args, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    Label label;
    if (!ctx || (!value_as_label(args[0], &label) &&
                 !load_parse_label(ctx->in.task, string_str(args[0]), label_package(ctx->label),
                                   &label, eval_diag(ev))))
        return false;
    *result = label_value(label);
    return true;
}

const Builtin ctx_methods[] = {
    {"coverage_instrumented", call_coverage_instrumented,
     (const Param[]){{"target", T_NONE, 0, &configured_type}, {0}}},
    {"expand_location", call_expand_location,
     (const Param[]){{"input", T_STRING, P_REQUIRED},
                     {"targets", T_SEQUENCE},
                     {"short_paths", T_BOOL, P_NAMED},
                     {0}}},
    {"expand_make_variables", call_expand_make_variables,
     (const Param[]){{"attribute_name", T_STRING, P_REQUIRED},
                     {"command", T_STRING, P_REQUIRED},
                     {"additional_substitutions", T_DICT, P_REQUIRED},
                     {0}}},
    {"package_relative_label", call_package_relative_label,
     (const Param[]){{"input", T_STRING, P_REQUIRED, &label_type}, {0}}},
    {"resolve_command", call_resolve_command, resolve_command_params},
    {"resolve_tools", call_resolve_tools, (const Param[]){{"tools", T_SEQUENCE, P_NAMED}, {0}}},
    {"runfiles", call_runfiles, runfiles_params},
    {"target_platform_has_constraint", call_has_constraint,
     (const Param[]){{"constraintValue", 0, P_REQUIRED | P_POSITIONAL}, {0}}},
    {"tokenize", call_tokenize, (const Param[]){{"option", T_STRING, P_REQUIRED}, {0}}},
    {0},
};
