#include "rules/windows_launcher.h"

/* As launcher.c has its `settings`: this mark, and then so many dots. */
#define MARK "<launcher>"
enum { ROOM = 2048 };

bool windows_launcher_register(RuleContext *ctx, size_t attr, Launch launch, Diag *err)
{
    Buf settings = {.arena = ctx->arena}, blank = {.arena = ctx->arena};
    buf_format(&settings, "%s\n%s" STR_FMT "\n" STR_FMT "\n", launch.language,
               launch.is_runfile ? "runfiles:" : "", STR_ARG(launch.interpreter),
               STR_ARG(launch.script_suffix));
    if (settings.len > ROOM || str_find_char(launch.interpreter, '\n') != STR_NPOS)
        return ctx_fail(ctx, NO_ATTR, err,
                        "the path of its interpreter has a newline, or about "
                        "%d bytes or more",
                        ROOM);

    /* The two must be equally long, or all after them would move. */
    buf_add(&blank, STR(MARK));
    while (settings.len < blank.len)
        buf_add_char(&settings, '.');
    while (blank.len < settings.len)
        buf_add_char(&blank, '.');

    ActionSpec spec = {
        .kind = ACTION_TEMPLATE,
        .flags = ACTION_EXECUTABLE,
        .mnemonic = STR("WindowsLauncher"),
        .message = STR("Creating launcher %{output}"),
        .inputs = files_to_list(ctx->heap, ctx_files(ctx, attr)),
        .outputs = {&ctx->executable, 1},
        .command = {.arena = ctx->arena},
    };
    command_add(&spec.command, buf_str(&blank));
    command_add(&spec.command, buf_str(&settings));
    return ctx_register(ctx, &spec, err);
}
