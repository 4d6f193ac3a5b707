#include "analysis/rule/spawn.h"

#include "analysis/rule/state.h"

/* Linux allows one argument 128 kB. Bazel turns to a script at this size. */
enum { MAX_INLINE_COMMAND = 64000 };

void spawn_add_tool(DepsetBuilder *inputs, const Configured *tool)
{
    depset_add_child(inputs, tool->files);
    if (tool->executable)
        depset_add(inputs, value_object(tool->executable));
    if (tool->runfiles_tree)
        depset_add(inputs, value_object(tool->runfiles_tree));
}

bool ctx_write(RuleContext *ctx, const File *output, Str content, bool executable, Diag *err)
{
    ActionSpec spec = {
        .kind = ACTION_WRITE,
        .flags = executable ? ACTION_EXECUTABLE : 0,
        .mnemonic = STR("FileWrite"),
        .message = executable ? STR("Writing script %{output}") : STR("Writing file %{output}"),
        .outputs = {&output, 1},
        .command = {.arena = ctx->arena},
    };
    command_add(&spec.command, content);
    return ctx_register(ctx, &spec, err);
}

static Str shell_path(RuleContext *ctx)
{
    Str *shell = &ctx->state->shell;
    if (!shell->len)
        *shell = config_string(ctx->in.config, FLAG_SHELL_EXECUTABLE);
    if (!shell->len && (!task_getenv(ctx->in.task, STR("BAZEL_SH"), shell) || !shell->len))
        *shell = STR("/bin/bash");
    return *shell;
}

bool spawn_shell_words(RuleContext *ctx, Str command, StrList *words, DepsetBuilder *inputs,
                       Diag *err)
{
    vec_push(ctx->arena, words, shell_path(ctx));
    if (command.len <= MAX_INLINE_COMMAND) {
        vec_push(ctx->arena, words, STR("-c"));
        vec_push(ctx->arena, words, command);
        return true;
    }
    const Aspect *aspect = ctx->in.aspect;
    Str name = str_format(ctx->arena, "%s.%s_script_%u.sh", sym_cstr(label_name(ctx->label)),
                          aspect ? sym_cstr(aspect->name) : "command", ctx->state->script_count++);
    const File *script = ctx_declare(ctx, name, FILE_OUTPUT);
    vec_push(ctx->arena, words, file_path(script));
    depset_add(inputs, value_object(script));
    return ctx_write(ctx, script, command, true, err);
}
