/* ctx.actions.run and ctx.actions.run_shell. */
#include "action/args.h"
#include "analysis/rule/ctx_value.h"
#include "analysis/rule/default_info.h"
#include "analysis/rule/locations.h"
#include "analysis/rule/shell.h"
#include "analysis/rule/spawn.h"

enum {
    RUN_OUTPUTS,
    RUN_INPUTS,
    RUN_TOOLS,
    RUN_ARGUMENTS,
    RUN_MNEMONIC,
    RUN_MESSAGE,
    RUN_USE_DEFAULT_ENV,
    RUN_ENV,
    RUN_REQUIREMENTS,
    RUN_INPUT_MANIFESTS,
    RUN_EXEC_GROUP,
    RUN_SHADOWED_ACTION,
    RUN_RESOURCE_SET,
    RUN_TOOLCHAIN,
    RUN_PROGRAM, /* `executable` or `command` */
    RUN_UNUSED_INPUTS,
    RUN_DEPENDENCY_FILE,
    RUN_HEADERS,
    RUN_SYSTEM_INCLUDE_DIRS,
};

/* Some change no output here. Runfiles come with the inputs, so `input_manifests` is empty; all
 * execution platforms are this machine; and the scheduler measures what `resource_set` estimates.
 */
#define SPAWN_PARAMS                                                                           \
    {"outputs", T_SEQUENCE, P_REQUIRED | P_NAMED}, {"inputs", T_SEQUENCE | T_DEPSET, P_NAMED}, \
        {"tools", T_SEQUENCE | T_DEPSET, P_NAMED}, {"arguments", T_SEQUENCE, P_NAMED},         \
        {"mnemonic", T_STRING | T_NONE, P_NAMED},                                              \
        {"progress_message", T_STRING | T_NONE, P_NAMED},                                      \
        {"use_default_shell_env", T_BOOL, P_NAMED}, {"env", T_DICT | T_NONE, P_NAMED},         \
        {"execution_requirements", T_DICT | T_NONE, P_NAMED},                                  \
        {"input_manifests", T_SEQUENCE | T_NONE, P_NAMED},                                     \
        {"exec_group", T_STRING | T_NONE, P_NAMED}, {"shadowed_action", T_NONE, P_NAMED},      \
        {"resource_set", T_CALLABLE | T_NONE, P_NAMED},                                        \
    {                                                                                          \
        "toolchain", 0, P_NAMED                                                                \
    }

const Param ctx_run_params[] = {
    SPAWN_PARAMS,
    {"executable", 0, P_REQUIRED | P_NAMED},
    {"unused_inputs_list", T_NONE, P_NAMED, &file_type}, /* without it, only more is rebuilt */
    /* Thyme's own, for compilers other than the C++ toolchain's. */
    {"dependency_file", T_NONE, P_NAMED, &file_type},
    {"headers", T_SEQUENCE | T_DEPSET, P_NAMED},
    {"system_include_dirs", T_SEQUENCE, P_NAMED},
    {0},
};

const Param ctx_run_shell_params[] = {
    SPAWN_PARAMS,
    {"command", T_STRING | T_SEQUENCE, P_REQUIRED | P_NAMED},
    {0},
};

typedef struct {
    RuleContext *ctx;
    ActionSpec spec;
    DepsetBuilder inputs;
    VEC(const Configured *) executables; /* those of attributes that have runfiles */
} Spawn;

/* ---- Inputs ---- */

static void find_executables(Spawn *spawn, AttrView view)
{
    for (size_t i = 0; i < view.count; i++) {
        DepList deps = view.resolved[i].deps;
        for (size_t j = 0; (view.attrs[i].flags & ATTR_EXECUTABLE) && j < deps.count; j++) {
            if (deps.items[j]->executable)
                vec_push(spawn->ctx->arena, &spawn->executables, deps.items[j]);
        }
    }
}

/* A file of ctx.executable brings all that its target needs to run. */
static void add_runfiles_of(Spawn *spawn, const File *file)
{
    for (size_t i = 0; i < spawn->executables.count; i++) {
        if (sym_equal(spawn->executables.items[i]->executable->path, file->path))
            spawn_add_tool(&spawn->inputs, spawn->executables.items[i]);
    }
}

static bool add_tool(Spawn *spawn, Value tool)
{
    const Configured *target = value_as_files_to_run(tool);
    if (target) {
        spawn_add_tool(&spawn->inputs, target);
    } else if (value_as_file(tool)) {
        depset_add(&spawn->inputs, tool);
        add_runfiles_of(spawn, value_as_file(tool));
    } else if (value_is_depset(tool)) {
        if (!files_check(spawn->ctx->ev, tool, "tools"))
            return false;
        depset_add_child(&spawn->inputs, tool);
    } else {
        return eval_fail(spawn->ctx->ev,
                         "'tools' takes files, depsets of them and FilesToRunProviders, not %s",
                         value_type_name(tool));
    }
    return true;
}

static bool add_tools(Spawn *spawn, Value tools)
{
    bool is_depset = value_is_set(tools) && value_is_depset(tools);
    if (is_depset && depset_item_type(tools) == &file_type && !spawn->executables.count)
        return add_tool(spawn, tools);

    ValueList flat = is_depset ? depset_flatten(spawn->ctx->arena, tools) : (ValueList){0};
    if (is_depset && depset_item_type(tools) == &file_type) {
        for (size_t i = 0; i < flat.count; i++)
            add_runfiles_of(spawn, value_as_file(flat.items[i]));
        return add_tool(spawn, tools);
    }
    ValueSpan items = is_depset ? (ValueSpan){flat.items, flat.count} : sequence_items(tools);
    for (size_t i = 0; i < items.count; i++) {
        if (!add_tool(spawn, items.items[i]))
            return false;
    }
    return true;
}

static bool add_inputs(Spawn *spawn, Value inputs)
{
    if (!files_check(spawn->ctx->ev, inputs, "inputs"))
        return false;
    if (value_is_set(inputs) && value_is_depset(inputs)) {
        depset_add_child(&spawn->inputs, inputs);
        return true;
    }
    ValueSpan items = sequence_items(inputs);
    for (size_t i = 0; i < items.count; i++)
        depset_add(&spawn->inputs, items.items[i]);
    return true;
}

static void find_tools_among_inputs(Spawn *spawn, const Value *args)
{
    if (!spawn->executables.count || value_is_set(args[RUN_TOOLS]) ||
        !starlark_era_has(ERA_TOOLS_IN_INPUTS))
        return;
    FileList files = {0};
    files_append(spawn->ctx->arena, &files, args[RUN_INPUTS]);
    for (size_t i = 0; i < files.count; i++)
        add_runfiles_of(spawn, files.items[i]);
}

/* ---- The rest ---- */

static bool read_mnemonic(Eval *ev, Value given, Str *mnemonic)
{
    *mnemonic = value_is_given(given) ? string_str(given) : STR("Action");
    bool ok = mnemonic->len > 0;
    for (size_t i = 0; i < mnemonic->len; i++) {
        char c = mnemonic->ptr[i];
        ok &= (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    }
    return ok || eval_fail(ev, "a mnemonic has only letters and digits, unlike \"" STR_FMT "\"",
                           STR_ARG(*mnemonic));
}

static bool read_environment(Spawn *spawn, const Value *args)
{
    RuleContext *ctx = spawn->ctx;
    size_t group;
    if (!check_string_dict(ctx->ev, args[RUN_ENV], "env") ||
        !check_string_dict(ctx->ev, args[RUN_REQUIREMENTS], "execution_requirements") ||
        (value_is_given(args[RUN_EXEC_GROUP]) &&
         !ctx_find_exec_group(ctx, args[RUN_EXEC_GROUP], &group)))
        return false;
    if (value_is_given(args[RUN_EXEC_GROUP]))
        spawn->spec.exec_group = string_str(args[RUN_EXEC_GROUP]);
    spawn->spec.use_default_env = value_same(args[RUN_USE_DEFAULT_ENV], VALUE_TRUE);
    if (value_is_given(args[RUN_ENV])) {
        spawn->spec.env = list_new(ctx->heap, NULL, 0);
        list_append_pairs(ctx->heap, spawn->spec.env, args[RUN_ENV]);
    }
    if (value_is_given(args[RUN_REQUIREMENTS])) {
        spawn->spec.exec_info = list_new(ctx->heap, NULL, 0);
        list_append_requirements(ctx->heap, spawn->spec.exec_info, args[RUN_REQUIREMENTS]);
    }
    return true;
}

static bool spawn_begin(Spawn *spawn, Eval *ev, Value self, const Value *args)
{
    RuleContext *ctx = handle_context(ev, self);
    if (!ctx || !files_check(ev, args[RUN_OUTPUTS], "outputs"))
        return false;
    *spawn = (Spawn){
        .ctx = ctx,
        .spec = {.kind = ACTION_SPAWN, .command = {.arena = ctx->arena}},
        .inputs = {.arena = ctx->arena},
    };
    files_append(ctx->arena, &spawn->spec.outputs, args[RUN_OUTPUTS]);
    if (!spawn->spec.outputs.count)
        return eval_fail(ev, "an action needs at least one output");
    if (value_is_given(args[RUN_MESSAGE]))
        spawn->spec.message = string_str(args[RUN_MESSAGE]);

    find_executables(spawn, ctx_own_attrs(ctx));
    if (ctx->in.aspect)
        find_executables(spawn, ctx_rule_attrs(ctx));
    if (!read_mnemonic(ev, args[RUN_MNEMONIC], &spawn->spec.mnemonic) ||
        !read_environment(spawn, args) || !add_inputs(spawn, args[RUN_INPUTS]))
        return false;
    find_tools_among_inputs(spawn, args);
    return add_tools(spawn, args[RUN_TOOLS]);
}

static bool add_arguments(Spawn *spawn, Value arguments)
{
    RuleContext *ctx = spawn->ctx;
    ValueSpan items = sequence_items(arguments);
    unsigned param_files = 0;
    for (size_t i = 0; i < items.count; i++) {
        Value item = items.items[i];
        if (value_is_string(item)) {
            command_add(&spawn->spec.command, string_str(item));
        } else if (value_as(item, &args_type)) {
            Str path = {0};
            if (args_have_param_file(item))
                path = str_format(ctx->arena, "%s-%u.params",
                                  file_path(spawn->spec.outputs.items[0]).ptr, param_files++);
            args_append(&spawn->spec.command, item, path);
        } else {
            eval_fail(ctx->ev, "'arguments' takes strings and Args, but its item %zu is of type %s",
                      i, value_type_name(item));
            return value_as_file(item) ? diag_fix(eval_diag(ctx->ev), "pass the file's `path`")
                                       : false;
        }
    }
    return true;
}

static bool spawn_end(Spawn *spawn, const Value *args, Value *result)
{
    spawn->spec.inputs = depset_build(&spawn->inputs, spawn->ctx->heap, ORDER_DEFAULT);
    return add_arguments(spawn, args[RUN_ARGUMENTS]) &&
           ctx_register_call(spawn->ctx, &spawn->spec, result);
}

static bool add_program(Spawn *spawn, Value program)
{
    Command *command = &spawn->spec.command;
    if (value_is_string(program)) {
        command_add(command, string_str(program));
        return true;
    }
    const Configured *target = value_as_files_to_run(program);
    const File *file = target ? target->executable : value_as_file(program);
    if (target && !file)
        return eval_fail(spawn->ctx->ev, "%s is not executable", label_cstr(target->label));
    if (!file)
        return eval_fail(spawn->ctx->ev,
                         "'executable' takes a File, a string or a FilesToRunProvider, not %s",
                         value_type_name(program));
    command_add(command, path_callable(spawn->ctx->arena, file_path(file)));
    return add_tool(spawn, program);
}

static bool add_discovery(Spawn *spawn, const Value *args)
{
    Eval *ev = spawn->ctx->ev;
    Value headers = args[RUN_HEADERS], dirs = args[RUN_SYSTEM_INCLUDE_DIRS];
    if (!value_is_given(args[RUN_DEPENDENCY_FILE]))
        return (!value_is_set(headers) && !value_is_set(dirs)) ||
               eval_fail(ev, "'headers' and 'system_include_dirs' need a 'dependency_file'");
    ValueSpan items = sequence_items(dirs);
    for (size_t i = 0; i < items.count; i++) {
        if (!value_is_string(items.items[i]))
            return eval_fail(ev, "'system_include_dirs' takes strings, not %s",
                             value_type_name(items.items[i]));
    }
    spawn->spec.depfile = value_as_file(args[RUN_DEPENDENCY_FILE]);
    spawn->spec.prunable = headers;
    spawn->spec.system_dirs = dirs;
    return files_check(ev, headers, "headers");
}

bool ctx_call_run(Eval *ev, Value self, const Value *args, Value *result)
{
    Spawn spawn;
    return spawn_begin(&spawn, ev, self, args) && add_program(&spawn, args[RUN_PROGRAM]) &&
           add_discovery(&spawn, args) && spawn_end(&spawn, args, result);
}

static bool run_words(Spawn *spawn, const Value *args, Value *result)
{
    Eval *ev = spawn->ctx->ev;
    StrList words;
    if (!starlark_era_has(ERA_RUN_SHELL_LIST)) {
        eval_fail(ev, "the 'command' of run_shell() must be a string, not a list");
        return starlark_era_explain(ERA_RUN_SHELL_LIST, eval_diag(ev));
    }
    if (!eval_strings(ev, args[RUN_PROGRAM], "command", &words))
        return false;
    if (!words.count)
        return eval_fail(ev, "the 'command' of run_shell() is empty");
    command_add_all(&spawn->spec.command, words);
    return spawn_end(spawn, args, result);
}

bool ctx_call_run_shell(Eval *ev, Value self, const Value *args, Value *result)
{
    Spawn spawn;
    StrList words = {0};
    if (!spawn_begin(&spawn, ev, self, args))
        return false;
    if (!value_is_string(args[RUN_PROGRAM]))
        return run_words(&spawn, args, result);
    if (!shell_words(spawn.ctx, SHELL_BASH, string_str(args[RUN_PROGRAM]), &words, &spawn.inputs,
                     eval_diag(ev)))
        return false;
    shell_add_words(spawn.ctx, SHELL_BASH, words, &spawn.spec.command);
    /* After `-c COMMAND`, the next word becomes $0. */
    if (str_is(words.items[1], "-c") && sequence_items(args[RUN_ARGUMENTS]).count)
        command_add(&spawn.spec.command, STR(""));
    return spawn_end(&spawn, args, result);
}
