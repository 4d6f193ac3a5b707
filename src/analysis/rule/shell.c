#include "analysis/rule/shell.h"

#include "analysis/cpu.h"
#include "analysis/rule/spawn.h"
#include "analysis/rule/state.h"
#include "os/traits.h"
#include "probe/bash.h"

/* Bazel turns to a script at these sizes. Linux allows one argument 128 kB, and cmd.exe 8,191
 * characters in all. */
enum { MAX_INLINE_COMMAND = 64000, MAX_INLINE_ON_WINDOWS = 8000 };

#define USUAL_WINDOWS_BASH "C:/msys64/usr/bin/bash.exe"

static const struct {
    const char *program, *options; /* with spaces between */
    const char *before_command, *before_script;
    const char *extension, *script_head;
} shells[] = {
    [SHELL_BASH] = {NULL, "", "-c", NULL, "sh", ""},
    [SHELL_BATCH] = {"cmd.exe", "/S /E:ON /V:ON /D", "/c", "/c", "bat", "@echo off\r\n"},

    /* Without a byte order mark, PowerShell 5 reads a script in the machine's code page. */
    [SHELL_POWERSHELL] = {"powershell.exe", "-NoProfile -NonInteractive -ExecutionPolicy Bypass",
                          "-Command", "-File", "ps1", "\xef\xbb\xbf"},
};

bool ctx_runs_on_windows(const RuleContext *ctx)
{
    return ctx->in.group_count ? platform_is_windows(ctx->in.groups[0].platform) : !os_traits.shell;
}

static Str read_variable(void *task, Str name)
{
    Str value;
    return task_getenv(task, name, &value) ? value : STR("");
}

static void record_look(void *task, UNUSED Look how, Str path)
{
    task_file_kind(task, path);
}

Str ctx_bash(RuleContext *ctx)
{
    Str *bash = &ctx->state->shell;
    Lookout lookout = {ctx->arena, ctx->in.task, read_variable, record_look};
    if (!bash->len)
        *bash = config_string(ctx->in.config, FLAG_SHELL_EXECUTABLE);
    if (!bash->len && !os_traits.shell)
        *bash = bash_find_on_windows(&lookout);
    if (!bash->len && os_traits.shell) {
        Str named = lookout_variable(&lookout, "BAZEL_SH");
        *bash = named.len ? named : STR("/bin/bash");
    }
    return *bash;
}

static const File *write_script(RuleContext *ctx, Shell shell, Str command, Diag *err)
{
    const Aspect *aspect = ctx->in.aspect;
    Str name = str_format(ctx->arena, "%s.%s_script_%u.%s", sym_cstr(label_name(ctx->label)),
                          aspect ? sym_cstr(aspect->name) : "command", ctx->state->script_count++,
                          shells[shell].extension);
    const File *script = ctx_declare(ctx, name, FILE_OUTPUT);
    Str text = str_concat(ctx->arena, str_from(shells[shell].script_head), command);
    return ctx_write(ctx, script, text, true, err) ? script : NULL;
}

bool shell_words(RuleContext *ctx, Shell shell, Str command, StrList *words, DepsetBuilder *inputs,
                 Diag *err)
{
    Arena *arena = ctx->arena;
    Str program = shell == SHELL_BASH ? ctx_bash(ctx) : str_from(shells[shell].program);
    vec_push(arena, words, program.len ? program : STR(USUAL_WINDOWS_BASH));
    for (Str rest = str_from(shells[shell].options), option; str_next(&rest, ' ', &option);)
        vec_push(arena, words, option);

    /* MSYS2 keeps its tools off Windows' PATH, where `find` and `sort` are other programs. */
    bool on_windows = ctx_runs_on_windows(ctx);
    if (shell == SHELL_BASH && on_windows)
        command = str_concat(arena, STR("export PATH=/usr/bin:$PATH; "), command);
    if (command.len <= (on_windows ? MAX_INLINE_ON_WINDOWS : MAX_INLINE_COMMAND)) {
        vec_push(arena, words, str_from(shells[shell].before_command));
        vec_push(arena, words, command);
        return true;
    }
    const File *script = write_script(ctx, shell, command, err);
    if (!script)
        return false;
    depset_add(inputs, value_object(script));
    if (shells[shell].before_script)
        vec_push(arena, words, str_from(shells[shell].before_script));
    Str path = file_path(script);
    if (shell == SHELL_BATCH)
        path = str_format(arena, "\"%s\"", str_replace(arena, path, STR("/"), STR("\\")).ptr);
    vec_push(arena, words, path);
    return true;
}

void shell_add_words(RuleContext *ctx, Shell shell, StrList words, Command *command)
{
    if (shell == SHELL_BASH && !ctx_bash(ctx).len) {
        Str text = str_format(ctx->arena, "%s needs Bash, which was not found; " BASH_FIX,
                              label_cstr(ctx->label));
        command_add_arg(command, (Arg){.op = ARG_FAILURE, .text = text});
    }
    command_add_all(command, words);
}
