#include "analysis/rule/status.h"

#include "analysis/rule/state.h"
#include "plan/status_files.h"

/* The content is what Bazel puts in unstamped outputs. */
static Value status_file(RuleContext *ctx, Str name, Str content)
{
    const File *file = file_generated(STR("bazel-out"), name, FILE_OUTPUT, NO_LABEL);
    ActionSpec spec = {.kind = ACTION_WRITE,
                       .mnemonic = STR(STATUS_MNEMONIC),
                       .message = STR("Writing file %{output}"),
                       .outputs = {&file, 1},
                       .command = {.arena = ctx->arena}};
    command_add(&spec.command, content);
    ctx_add_action(ctx, &spec);
    return value_object(file);
}

Value ctx_stable_status(RuleContext *ctx)
{
    return status_file(ctx, STR(STABLE_STATUS_NAME),
                       STR("BUILD_EMBED_LABEL \nBUILD_HOST redacted\nBUILD_USER redacted\n"));
}

Value ctx_volatile_status(RuleContext *ctx)
{
    return status_file(ctx, STR(VOLATILE_STATUS_NAME),
                       STR("BUILD_TIMESTAMP 0\nFORMATTED_DATE 1970 Jan 01 00 00 00 Thu\n"));
}
