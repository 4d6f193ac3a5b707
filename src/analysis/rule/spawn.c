#include "analysis/rule/spawn.h"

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
