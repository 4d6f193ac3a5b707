#include "cc/toolchain/spawn.h"

#include "cc/support/strings.h"

/* How the toolchain names a link's parameter file, as an Arg's format. Empty if it does not. */
static Str linker_param_format(const Recipe *recipe)
{
    for (size_t i = 0; i < recipe->groups.count; i++) {
        const FlagGroup *group = recipe->groups.items[i];
        const Template *flag = group->flags.items;
        if (group->flags.count == 1 && str_is(flag->sole_variable, "linker_param_file"))
            return flag->format.len ? flag->format : STR("%s");
    }
    return STR("");
}

/* Microsoft's compiler reads no other kind, and toolchains that are written for it do not say so.
 */
static ParamStyle param_style(const CcFeatures *features, CcAction action)
{
    if (cc_feature_enabled(features, "gcc_quoting_for_param_files"))
        return PARAMS_GCC;
    bool is_cl = action <= CC_ASSEMBLE && cc_feature_enabled(features, "parse_showincludes");
    return is_cl || cc_feature_enabled(features, "windows_quoting_for_param_files") ? PARAMS_WINDOWS
                                                                                    : PARAMS_LINES;
}

/* False if the action can have no parameter file. */
static bool param_file_arg(Arena *arena, const CcFeatures *features, const CcSpawn *spawn, Arg *arg)
{
    *arg = (Arg){.op = ARG_PARAM_FILE};
    if (spawn->action <= CC_ASSEMBLE) {
        if (cc_feature_enabled(features, "compiler_param_file"))
            arg->flags = ARG_ALWAYS;
        else if (!cc_feature_enabled(features, "compiler_param_file_on_demand"))
            return false;
        arg->format = STR("@%s");
    } else {
        arg->format = linker_param_format(&features->recipes[spawn->action]);
        if (!arg->format.len || !features->toolchain->supports.param_files ||
            (spawn->action == CC_ARCHIVE && !cc_feature_enabled(features, "archive_param_file")))
            return false;
    }
    Str suffix = spawn->action <= CC_ASSEMBLE ? STR(".params") : STR("-2.params");
    arg->name = str_concat(arena, file_path(spawn->spec.outputs.items[0]), suffix);
    arg->style = param_style(features, spawn->action);
    return true;
}

static bool is_split(const CcFeatures *features, CcAction action)
{
    return starlark_era_has(ERA_SPLIT_LINK_COMMAND) && action >= CC_LINK_EXECUTABLE &&
           action <= CC_LINK_NODEPS_DYNAMIC && !cc_feature_enabled(features, "targets_windows") &&
           !str_list_has(features->requested, STR("do_not_split_linking_cmdline"));
}

static bool make_command(Arena *arena, const CcFeatures *features, CcSpawn *spawn, Diag *err)
{
    const Recipe *recipe = &features->recipes[spawn->action];
    Command *command = &spawn->spec.command;
    *command = (Command){.arena = arena};
    command_add(command, recipe->tool);

    Arg param_file;
    bool has_param_file = param_file_arg(arena, features, spawn, &param_file);
    WordFilter filter = {.dropped = spawn->nocopts};
    if (has_param_file && is_split(features, spawn->action)) {
        filter.part = WORDS_FOR_DRIVER;
        if (!expand_to_command(recipe->groups, spawn->variables, filter, command, err))
            return false;
        filter.part = WORDS_FOR_LINKER;
        param_file.flags = ARG_ALWAYS;
        param_file.format = STR("-Wl,@%s");
    }
    if (has_param_file)
        command_add_arg(command, param_file);
    size_t first = command->args.count;
    if (!expand_to_command(recipe->groups, spawn->variables, filter, command, err))
        return false;
    if (has_param_file)
        command->args.items[first - 1].count = (uint32_t)(command->args.count - first);
    return true;
}

static bool make_env(Arena *arena, const CcFeatures *features, CcSpawn *spawn, Diag *err)
{
    StrList env = {0};
    if (!expand_env(arena, features->recipes[spawn->action].env, spawn->variables, &env, err))
        return false;
    /* Compilers write $PWD into debug information; this keeps the sandbox's path out of it. */
    if (spawn->action != CC_STRIP && !str_is(features->toolchain->config->libc, "macosx"))
        vec_push(arena, &env, STR("PWD=/proc/self/cwd"));
    spawn->spec.env = shared_list(env);
    spawn->spec.use_default_env = true;
    return true;
}

bool cc_spawn(RuleContext *ctx, const CcFeatures *features, CcSpawn spawn, Diag *err)
{
    const Recipe *recipe = &features->recipes[spawn.action];
    if (!cc_recipe_check_tool(features, recipe, err) ||
        !make_command(ctx->arena, features, &spawn, err) ||
        !make_env(ctx->arena, features, &spawn, err)) {
        diag_note(err, NO_LOC, "in the action '" STR_FMT "' of the toolchain %s",
                  STR_ARG(recipe->name), label_cstr(features->toolchain->label));
        return diag_locate(err, ctx->in.rule->loc);
    }
    const Value sets[] = {spawn.input_set, features->tool_inputs[spawn.action]};
    spawn.spec.kind = ACTION_SPAWN;
    spawn.spec.inputs = set_of_files(ctx->heap, spawn.inputs, sets, ARRAY_LEN(sets));
    spawn.spec.exec_info = shared_list(recipe->requirements);
    return ctx_register(ctx, &spawn.spec, err);
}

bool cc_symlink(RuleContext *ctx, const char *mnemonic, const File *link, const File *target,
                Diag *err)
{
    Value input = value_object(target);
    ActionSpec spec = {
        .kind = ACTION_SYMLINK,
        .mnemonic = str_from(mnemonic),
        .message = STR("Symlinking %{output}"),
        .inputs = tuple_new(ctx->heap, &input, 1),
        .outputs = {&link, 1, 1},
    };
    return ctx_register(ctx, &spec, err);
}
