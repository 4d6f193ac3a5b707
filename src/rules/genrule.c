#include "analysis/rule/expand.h"
#include "analysis/rule/shell.h"
#include "analysis/rule/spawn.h"
#include "analysis/rule/status.h"
#include "base/path.h"
#include "rules/plain.h"

enum {
    GENRULE_SRCS,
    GENRULE_OUTS,
    GENRULE_CMD,
    GENRULE_CMD_BASH,
    GENRULE_CMD_BAT,
    GENRULE_CMD_PS,
    GENRULE_TOOLS,
    GENRULE_EXEC_TOOLS,
    GENRULE_EXECUTABLE,
    GENRULE_LOCAL,
    GENRULE_MESSAGE,
    GENRULE_OUTPUT_TO_BINDIR,
    GENRULE_OUTPUT_LICENSES,
    GENRULE_STAMP,
    GENRULE_HEURISTIC_LABEL_EXPANSION,
    GENRULE_ATTR_COUNT
};

static const AttrDef genrule_attrs[GENRULE_ATTR_COUNT] = {
    [GENRULE_SRCS] = {"srcs", ATTR_LABEL_LIST, ATTR_ALLOW_FILES, .doc = "The command's inputs."},
    [GENRULE_OUTS] = {"outs", ATTR_OUTPUT_LIST, ATTR_MANDATORY | ATTR_FIXED,
                      .doc = "The files that the command makes."},
    [GENRULE_CMD] = {"cmd", ATTR_STRING,
                     .doc = "A Bash command, with Make variables and $(location)."},
    [GENRULE_CMD_BASH] = {"cmd_bash", ATTR_STRING, .doc = "Used in place of cmd, if it is given."},
    [GENRULE_CMD_BAT] = {"cmd_bat", ATTR_STRING,
                         .doc = "For cmd.exe. On Windows it wins over cmd and cmd_bash."},
    [GENRULE_CMD_PS] = {"cmd_ps", ATTR_STRING,
                        .doc = "For PowerShell. On Windows it wins over all others."},
    [GENRULE_TOOLS] = {"tools", ATTR_LABEL_LIST, ATTR_ALLOW_FILES | ATTR_EXEC,
                       .doc = "Programs that the command runs. They come with their runfiles."},
    [GENRULE_EXEC_TOOLS] = {"exec_tools", ATTR_LABEL_LIST, ATTR_ALLOW_FILES | ATTR_EXEC,
                            .doc = "The same as tools."},
    [GENRULE_EXECUTABLE] = {"executable", ATTR_BOOL, ATTR_FIXED,
                            .doc = "The one output is a program that `run` can start."},
    [GENRULE_LOCAL] = {"local", ATTR_BOOL, .doc = "Run the command with no sandbox."},
    [GENRULE_MESSAGE] = {"message", ATTR_STRING, .doc = "Shown while the command runs."},
    [GENRULE_OUTPUT_TO_BINDIR] =
        {"output_to_bindir", ATTR_BOOL, ATTR_FIXED,
         .doc = "Write to the bin folder, in eras that have a genfiles folder."},
    [GENRULE_OUTPUT_LICENSES] = {"output_licenses", ATTR_STRING_LIST,
                                 .doc = "Has no effect, as in Bazel."},
    [GENRULE_STAMP] = {"stamp", ATTR_INT, 0, "0",
                       .doc = "Give the command the workspace status: 1, or -1 for under --stamp."},
    [GENRULE_HEURISTIC_LABEL_EXPANSION] = {"heuristic_label_expansion", ATTR_BOOL, ATTR_REFUSED,
                                           .doc = "Not supported: write $(location LABEL)."},
};

/* ---- Its own Make variables ---- */

static bool add_paths(FileList files, Buf *out)
{
    for (size_t i = 0; i < files.count; i++) {
        if (i)
            buf_add_char(out, ' ');
        buf_add(out, file_path(files.items[i]));
    }
    return true;
}

static bool add_only_path(FileList files, char variable, const char *attr, const char *for_all,
                          Buf *out, Diag *err)
{
    if (files.count == 1)
        return add_paths(files, out);
    diag_set(err, "ambiguous-location", NO_LOC,
             "$%c needs exactly one file in %s, but there are %zu", variable, attr, files.count);
    return diag_fix(err, "write $(%s) for all, or $(location LABEL) for one", for_all);
}

static bool add_rule_dir(RuleContext *ctx, Buf *out)
{
    Str package = package_exec_path(ctx->arena, label_package(ctx->label));
    buf_add(out, path_join(ctx->arena, rule_output_dir(ctx->in.rule, ctx->in.config), package));
    return true;
}

static bool add_output_dir(RuleContext *ctx, Buf *out)
{
    FileList outs = ctx_outputs(ctx, GENRULE_OUTS);
    if (outs.count > 1)
        return add_rule_dir(ctx, out);
    buf_add(out, path_dirname(file_path(outs.items[0])));
    return true;
}

static bool expand_own_variable(RuleContext *ctx, Str name, Buf *out, bool *found, Diag *err)
{
    *found = true;
    if (str_is(name, "@"))
        return add_only_path(ctx_outputs(ctx, GENRULE_OUTS), '@', "outs", "OUTS", out, err);
    if (str_is(name, "<"))
        return add_only_path(ctx_files(ctx, GENRULE_SRCS), '<', "srcs", "SRCS", out, err);
    if (str_is(name, "OUTS"))
        return add_paths(ctx_outputs(ctx, GENRULE_OUTS), out);
    if (str_is(name, "SRCS"))
        return add_paths(ctx_files(ctx, GENRULE_SRCS), out);
    if (str_is(name, "@D"))
        return add_output_dir(ctx, out);
    if (str_is(name, "RULEDIR"))
        return add_rule_dir(ctx, out);
    *found = false;
    return true;
}

/* ---- The action ---- */

typedef struct {
    size_t attr;
    Shell shell;
    const char *preamble;
} CommandKind;

/* By falling priority. */
static const CommandKind command_kinds[] = {
    {GENRULE_CMD_PS, SHELL_POWERSHELL,
     "$errorActionPreference='Stop'; $PSDefaultParameterValues['*:Encoding'] = 'utf8'; "},
    {GENRULE_CMD_BAT, SHELL_BATCH, ""},
    {GENRULE_CMD_BASH, SHELL_BASH, "set -euo pipefail; "},
    {GENRULE_CMD, SHELL_BASH, "set -euo pipefail; "},
};

static const CommandKind *choose_command(RuleContext *ctx, Diag *err)
{
    for (size_t i = 0; i < ARRAY_LEN(command_kinds); i++) {
        const CommandKind *kind = &command_kinds[i];
        bool is_given = kind->attr == GENRULE_CMD ? rule_attr_is_given(ctx->in.rule, GENRULE_CMD)
                                                  : ctx_string(ctx, kind->attr).len > 0;
        if (is_given && (kind->shell == SHELL_BASH || ctx_runs_on_windows(ctx)))
            return kind;
    }
    ctx_fail(ctx, NO_ATTR, err, "it needs a command for Bash, in cmd or cmd_bash%s",
             ctx_runs_on_windows(ctx) ? ", or one in cmd_bat or cmd_ps" : "");
    return NULL;
}

static bool expand_command(RuleContext *ctx, const CommandKind *kind, Str *command, Diag *err)
{
    Expansion expansion = {.how = EXPAND_VARIABLES | EXPAND_LOCATIONS | EXPAND_EXEC_PATHS,
                           .for_cmd = kind->shell == SHELL_BATCH,
                           .special = expand_own_variable};
    if (!expand_attr_text(ctx, kind->attr, &expansion, ctx_string(ctx, kind->attr), command, err))
        return false;
    *command = str_concat(ctx->arena, str_from(kind->preamble), *command);
    return true;
}

static void add_inputs(RuleContext *ctx, DepsetBuilder *inputs)
{
    int64_t stamp = ctx_int(ctx, GENRULE_STAMP);
    if (stamp > 0 || (stamp < 0 && config_bool(ctx->in.config, FLAG_STAMP))) {
        depset_add(inputs, ctx_stable_status(ctx));
        depset_add(inputs, ctx_volatile_status(ctx));
    }
    DepList srcs = ctx_deps(ctx, GENRULE_SRCS);
    for (size_t i = 0; i < srcs.count; i++)
        depset_add_child(inputs, srcs.items[i]->files);
    const size_t tool_attrs[] = {GENRULE_TOOLS, GENRULE_EXEC_TOOLS,
                                 ctx_common(ctx, COMMON_TOOLCHAINS)};
    for (size_t i = 0; i < ARRAY_LEN(tool_attrs); i++) {
        DepList tools = ctx_deps(ctx, tool_attrs[i]);
        for (size_t j = 0; j < tools.count; j++)
            spawn_add_tool(inputs, tools.items[j]);
    }
}

static bool register_command(RuleContext *ctx, FileList outs, Diag *err)
{
    Str command;
    StrList words = {0};
    DepsetBuilder inputs = {.arena = ctx->arena};
    add_inputs(ctx, &inputs);
    const CommandKind *kind = choose_command(ctx, err);
    if (!kind || !expand_command(ctx, kind, &command, err) ||
        !shell_words(ctx, kind->shell, command, &words, &inputs, err))
        return false;

    Str message = ctx_string(ctx, GENRULE_MESSAGE);
    ActionSpec spec = {
        .kind = ACTION_SPAWN,
        .mnemonic = STR("Genrule"),
        .message = str_concat(ctx->arena, message.len ? message : STR("Executing genrule"),
                              STR(" %{label}")),
        .inputs = depset_build(&inputs, ctx->heap, ORDER_DEFAULT),
        .outputs = outs,
        .command = {.arena = ctx->arena},
        .use_default_env = true,
    };
    shell_add_words(ctx, kind->shell, words, &spec.command);
    if (ctx_bool(ctx, GENRULE_LOCAL))
        spec.exec_info = list_of_strings(ctx->heap, (StrList){&STR("local"), 1});
    return ctx_register(ctx, &spec, err);
}

static bool genrule_analyse(RuleContext *ctx, Diag *err)
{
    FileList outs = ctx_outputs(ctx, GENRULE_OUTS);
    if (!outs.count)
        return ctx_fail(ctx, GENRULE_OUTS, err, "it needs at least one file");
    if (ctx_bool(ctx, GENRULE_EXECUTABLE)) {
        if (outs.count > 1)
            return ctx_fail(ctx, GENRULE_EXECUTABLE, err,
                            "an executable genrule has one output, but this has %zu", outs.count);
        ctx->executable = outs.items[0];
    }
    ctx->files = files_to_depset(ctx->heap, outs);
    RunfilesBuilder runfiles = {.arena = ctx->arena};
    runfiles_add_files(&runfiles, ctx->files);
    ctx->data_runfiles = runfiles_build(&runfiles, ctx->heap);
    return register_command(ctx, outs, err);
}

const RuleDef genrule_rule = {
    .name = "genrule",
    .attrs = genrule_attrs,
    .attr_count = GENRULE_ATTR_COUNT,
    .flags = RULE_OUTPUT_TO_GENFILES,
    .analyse = genrule_analyse,
    .doc = "Makes files with a shell command.",
};
