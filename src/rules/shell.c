/* sh_library, sh_binary and sh_test. */
#include "analysis/rule/shell.h"
#include "analysis/cpu.h"
#include "analysis/rule/coverage.h"
#include "analysis/rule/locations.h"
#include "base/path.h"
#include "base/shell.h"
#include "rules/plain.h"
#include "rules/windows_launcher.h"

enum {
    SH_SRCS,
    SH_DEPS,
    SH_DATA,
    SH_LIBRARY_ATTR_COUNT,
    SH_USE_BASH_LAUNCHER = SH_LIBRARY_ATTR_COUNT,
    SH_BASH_LAUNCHER,
    SH_RUNFILES_LIBRARY,
    SH_LAUNCHER,
    SH_ATTR_COUNT
};

static const AttrDef sh_attrs[SH_ATTR_COUNT] = {
    [SH_SRCS] = {"srcs", ATTR_LABEL_LIST, ATTR_ALLOW_FILES,
                 .doc = "The scripts. A binary or a test has exactly one, which is executable."},
    [SH_DEPS] = {"deps", ATTR_LABEL_LIST, .doc = "Libraries whose scripts these use."},
    [SH_DATA] = {"data", ATTR_LABEL_LIST, ATTR_ALLOW_FILES,
                 .doc = "Files and programs that the scripts need when they run."},
    [SH_USE_BASH_LAUNCHER] = {"use_bash_launcher", ATTR_BOOL,
                              .doc = "Start the script with the runfiles library loaded."},
    [SH_BASH_LAUNCHER] = {"_bash_launcher", ATTR_LABEL, ATTR_ALLOW_FILES | ATTR_SINGLE_FILE,
                          "@@bazel_tools//tools/bash/runfiles:launcher.bash"},
    [SH_RUNFILES_LIBRARY] = {"_runfiles_library", ATTR_LABEL, ATTR_ALLOW_FILES | ATTR_SINGLE_FILE,
                             "@@bazel_tools//tools/bash/runfiles:runfiles.bash"},
    [SH_LAUNCHER] = WINDOWS_LAUNCHER_ATTR,
};

/* `extra` may be NULL. */
static void provide_contents(RuleContext *ctx, const File *extra)
{
    RunfilesBuilder runfiles = {.arena = ctx->arena};
    if (extra)
        runfiles_add_file(&runfiles, extra);
    runfiles_add_files(&runfiles, ctx->files);
    ctx_add_data_runfiles(ctx, SH_DATA, &runfiles);
    ctx_add_dep_runfiles(ctx, SH_SRCS, &runfiles);
    ctx_add_dep_runfiles(ctx, SH_DEPS, &runfiles);
    ctx->default_runfiles = ctx->data_runfiles = runfiles_build(&runfiles, ctx->heap);
    ctx_provide_coverage(ctx, "srcs", "deps data", NULL);
}

static bool library_analyse(RuleContext *ctx, Diag *err UNUSED)
{
    DepsetBuilder files = {.arena = ctx->arena};
    for (size_t attr = 0; attr < SH_LIBRARY_ATTR_COUNT; attr++) {
        DepList deps = ctx_deps(ctx, attr);
        for (size_t i = 0; i < deps.count; i++)
            depset_add_child(&files, deps.items[i]->files);
    }
    ctx->files = depset_build(&files, ctx->heap, ORDER_DEFAULT);
    provide_contents(ctx, NULL);
    return true;
}

static bool windows_runs_itself(Str path)
{
    Str extension = path_extension(path);
    return str_is(extension, "exe") || str_is(extension, "bat") || str_is(extension, "cmd");
}

static bool make_runnable_on_windows(RuleContext *ctx, const File *script, Diag *err)
{
    Str name = sym_str(label_name(ctx->label)), extension = path_extension(file_path(script));
    if (windows_runs_itself(file_path(script))) {
        if (str_equal(path_extension(name), extension))
            return true;
        ctx_fail(ctx, SH_SRCS, err, "Windows knows a ." STR_FMT " file only by its name",
                 STR_ARG(extension));
        return diag_fix(err, "end the rule's name in ." STR_FMT " too", STR_ARG(extension));
    }
    ctx->executable = ctx_declare(ctx, str_concat(ctx->arena, name, STR(".exe")), FILE_OUTPUT);
    Str bash = ctx_runs_on_windows(ctx) ? ctx_bash(ctx) : STR("");
    return windows_launcher_register(ctx, SH_LAUNCHER,
                                     (Launch){"bash", bash.len ? bash : STR("bash")}, err);
}

static bool write_launcher_instead(RuleContext *ctx, const File *script, ActionSpec *spec,
                                   Diag *err)
{
    Str place;
    if (!ctx_rlocation_path(ctx, script, &place, err))
        return false;
    Buf word = {.arena = ctx->arena};
    shell_quote(&word, place);
    spec->kind = ACTION_TEMPLATE;
    spec->mnemonic = STR("TemplateExpand");
    spec->message = STR("Expanding template %{output}");
    spec->inputs = files_to_list(ctx->heap, ctx_files(ctx, SH_BASH_LAUNCHER));
    spec->command = (Command){.arena = ctx->arena};
    command_add(&spec->command, STR("%script%"));
    command_add(&spec->command, buf_str(&word));
    return true;
}

static bool binary_analyse(RuleContext *ctx, Diag *err)
{
    FileList files = ctx_files(ctx, SH_SRCS);
    if (files.count != 1)
        return ctx_fail(ctx, SH_SRCS, err, "it needs exactly one file, but has %zu", files.count);

    const File *link = ctx->executable =
        ctx_declare(ctx, sym_str(label_name(ctx->label)), FILE_OUTPUT);
    ActionSpec spec = {
        .kind = ACTION_SYMLINK,
        .flags = ACTION_EXECUTABLE,
        .mnemonic = STR("ExecutableSymlink"),
        .message = STR("Symlinking %{label}"),
        .inputs = files_to_depset(ctx->heap, files),
        .outputs = {&link, 1},
    };
    bool has_launcher = ctx_bool(ctx, SH_USE_BASH_LAUNCHER);
    if (has_launcher && !write_launcher_instead(ctx, files.items[0], &spec, err))
        return false;
    if (platform_is_windows(ctx->in.target_platform) &&
        !make_runnable_on_windows(ctx, files.items[0], err))
        return false;
    vec_push(ctx->arena, &files, link);
    if (ctx->executable != link)
        vec_push(ctx->arena, &files, ctx->executable);
    ctx->files = files_to_depset(ctx->heap, files);
    provide_contents(ctx, has_launcher ? ctx_file(ctx, SH_RUNFILES_LIBRARY) : NULL);
    return ctx_register(ctx, &spec, err);
}

const RuleDef sh_library_rule = {
    .name = "sh_library",
    .attrs = sh_attrs,
    .attr_count = SH_LIBRARY_ATTR_COUNT,
    .analyse = library_analyse,
    .doc = "Gathers scripts for other scripts to use.",
};

const RuleDef sh_binary_rule = {
    .name = "sh_binary",
    .attrs = sh_attrs,
    .attr_count = SH_ATTR_COUNT,
    .flags = RULE_EXECUTABLE,
    .analyse = binary_analyse,
    .doc = "A script as a program, with its runfiles.",
};

const RuleDef sh_test_rule = {
    .name = "sh_test",
    .attrs = sh_attrs,
    .attr_count = SH_ATTR_COUNT,
    .flags = RULE_TEST,
    .analyse = binary_analyse,
    .doc = "A script as a test.",
};
