/* The parts of `ctx` that only old versions of Bazel have. Its old methods for actions pass their
 * arguments on to `ctx.actions`. */
#include "analysis/config_edit.h"
#include "analysis/rule/ctx_value.h"
#include "base/path.h"

/* ---- Actions ---- */

/* The old name of each parameter is in the Builtin's table, and the new one at its place here. */
static bool forward(Eval *ev, Value ctx, const char *method, const char *const *new_names,
                    size_t count, const Value *args, Value *result)
{
    Arena *arena = heap_arena(eval_heap(ev));
    Sym *names = ARENA_ARRAY(arena, Sym, count);
    Value *values = ARENA_ARRAY(arena, Value, count), actions, function;
    CallArgs call = {.names = names, .named = values};
    for (size_t i = 0; i < count; i++) {
        if (value_is_given(args[i])) {
            names[call.named_count] = sym_intern(str_from(new_names[i]));
            values[call.named_count++] = args[i];
        }
    }
    return eval_get_attr(ev, ctx, SYM("actions"), &actions) &&
           eval_get_attr(ev, actions, sym_intern(str_from(method)), &function) &&
           eval_call(ev, function, &call, result);
}

#define ACTION_PARAMS(P) \
    P(executable)        \
    P(command)           \
    P(outputs)           \
    P(inputs)            \
    P(tools)             \
    P(arguments)         \
    P(mnemonic)          \
    P(progress_message) P(use_default_shell_env) P(env) P(execution_requirements) P(input_manifests)
#define AS_NAME(name) #name,
#define AS_PARAM(name) {#name, 0, P_NAMED},

static bool call_action(Eval *ev, Value self, const Value *args, Value *result)
{
    static const char *const names[] = {ACTION_PARAMS(AS_NAME)};
    if (value_is_given(args[0]) == value_is_given(args[1]))
        return eval_fail(ev, "ctx.action() needs exactly one of 'executable' and 'command'");
    return forward(ev, self, value_is_given(args[0]) ? "run" : "run_shell", names, ARRAY_LEN(names),
                   args, result);
}

static bool call_file_action(Eval *ev, Value self, const Value *args, Value *result)
{
    static const char *const names[] = {"output", "content", "is_executable"};
    return forward(ev, self, "write", names, ARRAY_LEN(names), args, result);
}

static bool call_template_action(Eval *ev, Value self, const Value *args, Value *result)
{
    static const char *const names[] = {"template", "output", "substitutions", "is_executable"};
    return forward(ev, self, "expand_template", names, ARRAY_LEN(names), args, result);
}

static bool call_empty_action(Eval *ev, Value self, const Value *args, Value *result)
{
    static const char *const names[] = {"mnemonic", "inputs"};
    return forward(ev, self, "do_nothing", names, ARRAY_LEN(names), args, result);
}

/* ---- Files ---- */

static bool call_new_file(Eval *ev, Value self, const Value *args, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    if (!ctx)
        return false;
    Str root = {0}, dir = ctx->state->package_dir;
    bool has_root = value_as_file_root(args[0], &root) && root.len;
    const Value *rest = args + has_root;
    const File *file = value_as_file(rest[0]);
    const Value *last = rest + (file != NULL);
    if (!value_is_set(*last) || !value_is_string(*last) ||
        (last < args + 2 && value_is_set(last[1])))
        return eval_fail(ev, "ctx.new_file() takes (name), (file, name), (root, name) or "
                             "(root, file, suffix)");
    Str name = string_str(*last);
    if (file)
        dir = path_dirname(file_root_relative_path(file));
    if (file && has_root)
        name = str_concat(ctx->arena, path_basename(file_path(file)), name);
    return ctx_declare_call(ctx, root, dir, name, FILE_OUTPUT, result);
}

/* ---- Fields ---- */

static bool get_host_configuration(Eval *ev, Value self, Value *result)
{
    RuleContext *ctx = handle_context(ev, self);
    if (!ctx)
        return false;
    Label platform = config_label(ctx->in.config, FLAG_HOST_PLATFORM);
    const Config *host = config_for_exec(ctx->in.task, ctx->in.config, platform, eval_diag(ev));
    if (!host)
        return false;
    Sym names[] = {SYM("bin_dir"), SYM("genfiles_dir"), SYM("host_path_separator")};
    Value values[] = {file_root_new(ctx->heap, config_bin_dir(host)),
                      file_root_new(ctx->heap, config_genfiles_dir(host)), VALUE_UNSET};
    if (!eval_get_attr(ev, ctx_make_configuration(ctx), names[2], &values[2]))
        return false;
    *result = struct_new(ctx->heap, VALUE_UNSET, names, values, ARRAY_LEN(names));
    return true;
}

#define OLD_METHOD(name, ...)                                       \
    static bool get_##name(Eval *ev, Value self, Value *result)     \
    {                                                               \
        static const Param params[] = {__VA_ARGS__{0}};             \
        static const Builtin method = {#name, call_##name, params}; \
        *result = builtin_new(eval_heap(ev), &method, self);        \
        return true;                                                \
    }

OLD_METHOD(action, ACTION_PARAMS(AS_PARAM))
OLD_METHOD(empty_action, {"mnemonic"}, {"inputs"}, )
OLD_METHOD(file_action, {"output"}, {"content"}, {"executable"}, )
OLD_METHOD(new_file, {"var1", 0, P_REQUIRED}, {"var2"}, {"var3"}, )
OLD_METHOD(template_action, {"template"}, {"output"}, {"substitutions"}, {"executable"}, )

const Field ctx_legacy_fields[] = {
    {"action", get_action, ERA_OLD_ACTIONS},
    {"empty_action", get_empty_action, ERA_OLD_ACTIONS},
    {"file_action", get_file_action, ERA_OLD_ACTIONS},
    {"host_configuration", get_host_configuration, ERA_HOST_CONFIGURATION},
    {"new_file", get_new_file, ERA_OLD_ACTIONS},
    {"template_action", get_template_action, ERA_OLD_ACTIONS},
    {0},
};
