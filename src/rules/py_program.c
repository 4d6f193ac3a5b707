/* py_binary and py_test: the main file, and the launcher that runs it. */
#include "analysis/cpu.h"
#include "analysis/rule/coverage.h"
#include "analysis/rule/executable.h"
#include "base/path.h"
#include "rules/py_target.h"
#include "rules/windows_launcher.h"

static bool ends_with_path(Str path, Str tail)
{
    return str_drop_suffix(&path, tail) && (!path.len || str_ends_with(path, STR("/")));
}

static const File *find_main(const PyTarget *py, Diag *err)
{
    RuleContext *ctx = py->ctx;
    const Configured *given = ctx_dep(ctx, PY_MAIN);
    const File *given_file = given ? files_single(given->files) : NULL;
    Str wanted = given ? sym_str(label_name(given->written_label))
                       : str_concat(ctx->arena, sym_str(label_name(ctx->label)), STR(".py"));
    const File *found = NULL;
    for (size_t i = 0; i < py->srcs.count; i++) {
        const File *file = py->srcs.items[i];
        if (given_file && sym_equal(file->path, given_file->path))
            return file;
        if (!ends_with_path(file_root_relative_path(file), wanted))
            continue;
        if (found && !given_file && !sym_equal(found->path, file->path)) {
            ctx_fail(ctx, PY_SRCS, err, "both %s and %s could be the main file",
                     file_path(found).ptr, file_path(file).ptr);
            diag_fix(err, "name one in `main`");
            return NULL;
        }
        found = file;
    }
    if (!found) {
        ctx_fail(ctx, PY_SRCS, err, "it lacks the main file, '" STR_FMT "'", STR_ARG(wanted));
        diag_fix(err, "add that file to srcs, or name another in `main`");
    }
    return found;
}

/* A literal that the launcher decodes as a file name. It has no `%`, which marks a template's keys.
 */
static Str python_bytes(Arena *arena, Str text)
{
    Buf out = {.arena = arena};
    buf_add(&out, STR("b\""));
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.ptr[i];
        if (c < ' ' || c > '~' || c == '"' || c == '\\' || c == '%')
            buf_format(&out, "\\x%02x", c);
        else
            buf_add_char(&out, (char)c);
    }
    buf_add_char(&out, '"');
    return buf_str(&out);
}

static void map_literal(const ArgMapper *self UNUSED, Value item, Arena *arena, StrList *words)
{
    Str literal = python_bytes(arena, string_str(item));
    vec_push(arena, words, literal);
}

static Str from_runfiles_top(const PyTarget *py, const File *file)
{
    Arena *arena = py->ctx->arena;
    return path_normalize(arena, path_join(arena, py->workspace, file_short_path(arena, file)));
}

static void fill_text(Command *command, const char *key, Str text)
{
    command_add(command, str_format(command->arena, "b\"%%%s%%\"", key));
    command_add(command, python_bytes(command->arena, text));
}

static void fill_list(Command *command, const char *key, Value strings)
{
    static const ArgMapper literal_mapper = {map_literal};
    command_add(command, str_format(command->arena, "b\"%%%s%%\"", key));
    command_add_arg(command, (Arg){.op = ARG_JOINED,
                                   .flags = ARG_KEEP_IF_EMPTY | ARG_HAS_BEFORE,
                                   .operand = strings,
                                   .mapper = &literal_mapper,
                                   .before = STR(",\n    ")});
}

/* The folder of the runfiles that the runtime's coverage.py is imported from. Empty if it has none.
 */
static bool find_coverage_py(const PyTarget *py, const PyRuntime *runtime, Str *dir, Diag *err)
{
    *dir = STR("");
    if (!ctx_collects_coverage(py->ctx) || depset_is_empty(runtime->coverage_files))
        return true;
    FileList files = {0};
    files_append(py->ctx->arena, &files, runtime->coverage_files);
    for (size_t i = 0; i < files.count; i++) {
        *dir = from_runfiles_top(py, files.items[i]);
        if (str_drop_suffix(dir, STR("/coverage/__init__.py")) ||
            str_drop_suffix(dir, STR("/coverage/__main__.py")))
            return true;
    }
    ctx_fail(py->ctx, NO_ATTR, err, "the coverage_tool of its py_runtime is not coverage.py");
    return diag_fix(err,
                    "name a target that has coverage/__main__.py; other tools are not supported");
}

/* With main_module, the launcher stands in for the main file, by which the runfiles are known. */
static bool register_launcher(const PyTarget *py, const PyRuntime *runtime, const File *launcher,
                              Diag *err)
{
    RuleContext *ctx = py->ctx;
    Str module = ctx_string(ctx, PY_MAIN_MODULE);
    if (module.len && ctx_dep(ctx, PY_MAIN))
        return ctx_fail(ctx, PY_MAIN_MODULE, err, "it cannot be given together with `main`");
    const File *main_file = module.len ? ctx->executable : find_main(py, err);
    if (!main_file)
        return false;
    StrList options = {0};
    Str coverage_dir;
    if (!find_coverage_py(py, runtime, &coverage_dir, err) ||
        !ctx_expand(ctx, PY_INTERPRETER_ARGS, EXPAND_VARIABLES | EXPAND_LOCATIONS, VALUE_UNSET,
                    &options, err))
        return false;

    ActionSpec spec = {
        .kind = ACTION_TEMPLATE,
        .flags = ACTION_EXECUTABLE,
        .mnemonic = STR("TemplateExpand"),
        .message = STR("Expanding template %{output}"),
        .inputs = files_to_list(ctx->heap, ctx_files(ctx, PY_LAUNCHER)),
        .outputs = {&launcher, 1},
        .command = {.arena = ctx->arena},
    };
    Command *command = &spec.command;
    command_add(command, STR("#!/usr/bin/env python3"));
    command_add(command, runtime->shebang);
    fill_text(command, "main", from_runfiles_top(py, main_file));
    fill_text(command, "module", module);
    fill_text(command, "own_interpreter",
              runtime->file ? from_runfiles_top(py, runtime->file) : STR(""));
    fill_text(command, "interpreter", runtime->path);
    fill_text(command, "version", runtime->version);
    fill_text(command, "missing", runtime->missing);
    fill_text(command, "measures", ctx_collects_coverage(ctx) ? STR("yes") : STR(""));
    fill_text(command, "coverage_dir", coverage_dir);
    fill_list(command, "options", list_of_strings(ctx->heap, options));
    fill_list(command, "imports", py->fields[PY_IMPORTS]);
    return ctx_register(ctx, &spec, err);
}

static bool wants_init_files(const RuleContext *ctx)
{
    int64_t choice = ctx_int(ctx, PY_LEGACY_CREATE_INIT);
    return choice < 0 ? !config_bool(ctx->in.config, FLAG_INCOMPATIBLE_DEFAULT_TO_EXPLICIT_INIT_PY)
                      : choice > 0;
}

/* All but the program itself. */
static const Runfiles *gather_runfiles(const PyTarget *py, const PyRuntime *runtime)
{
    RuleContext *ctx = py->ctx;
    RunfilesBuilder runfiles = {.arena = ctx->arena, .init_py = wants_init_files(ctx)};
    py_add_runfiles(py, &runfiles);
    if (runtime->file)
        runfiles_add_file(&runfiles, runtime->file);
    if (value_is_set(runtime->files))
        runfiles_add_files(&runfiles, runtime->files);
    if (ctx_collects_coverage(ctx) && value_is_set(runtime->coverage_files))
        runfiles_add_files(&runfiles, runtime->coverage_files);
    return runfiles_build(&runfiles, ctx->heap);
}

static bool register_exe(const PyTarget *py, const PyRuntime *runtime, Diag *err)
{
    Launch launch = {"python", runtime->path.len ? runtime->path : STR("python"),
                     .script_suffix = py_builds_zip(py->ctx) ? STR(".zip") : STR("")};
    if (runtime->missing.len) {
        Str details;
        launch.language = "none";
        str_cut(runtime->missing, '\n', &launch.interpreter, &details);
    } else if (runtime->file) {
        launch.interpreter = from_runfiles_top(py, runtime->file);
        launch.is_runfile = true;
    }
    return windows_launcher_register(py->ctx, PY_WINDOWS_LAUNCHER, launch, err);
}

/* Bazel makes the archive for Windows unless told not to, and packaging scripts read it. Nothing
 * does for a test or a tool. */
static bool offers_zip(const RuleContext *ctx)
{
    return py_builds_zip(ctx) ||
           (platform_is_windows(ctx->in.target_platform) && !config_is_exec(ctx->in.config) &&
            !(ctx->in.rule->rule_class->flags & RULE_TEST) &&
            str_is(config_string(ctx->in.config, FLAG_BUILD_PYTHON_ZIP), "auto"));
}

/* `script` is what NAME.exe runs, or NULL. */
static void set_files(const PyTarget *py, const Runfiles *others, const File *zip,
                      const File *script)
{
    RuleContext *ctx = py->ctx;
    FileList files = {0};
    vec_push(ctx->arena, &files, ctx->executable);
    for (size_t i = 0; i < py->srcs.count; i++)
        vec_push(ctx->arena, &files, py->srcs.items[i]);
    if (script && script != zip)
        vec_push(ctx->arena, &files, script);
    if (offers_zip(ctx))
        vec_push(ctx->arena, &files, zip);
    ctx->files = files_to_depset(ctx->heap, files);

    RunfilesBuilder runfiles = {.arena = ctx->arena};
    runfiles_add_file(&runfiles, ctx->executable);
    if (script)
        runfiles_add_file(&runfiles, script);
    runfiles_merge(&runfiles, others);
    ctx->default_runfiles = ctx->data_runfiles = runfiles_build(&runfiles, ctx->heap);
}

bool py_program_analyse(RuleContext *ctx, Diag *err)
{
    PyTarget py;
    PyRuntime runtime;
    if (!py_runtime_find(ctx, &runtime, err) || !py_target_begin(&py, ctx, err))
        return false;
    if (value_is_set(runtime.info))
        ctx_provide(ctx, runtime.info);
    if (path_is_absolute(runtime.path) &&
        task_file_kind(ctx->in.task, runtime.path) == OS_KIND_FILE)
        executable_needs_host_file(ctx, file_host(runtime.path));

    Str name = sym_str(label_name(ctx->label));
    const File *launcher = ctx->executable = ctx_declare(ctx, name, FILE_OUTPUT);
    bool for_windows = platform_is_windows(ctx->in.target_platform);
    if (for_windows)
        ctx->executable = ctx_declare(ctx, str_concat(ctx->arena, name, STR(".exe")), FILE_OUTPUT);
    else if (py_builds_zip(ctx))
        launcher = ctx_declare(ctx, str_concat(ctx->arena, name, STR(".temp")), FILE_OUTPUT);
    if (!register_launcher(&py, &runtime, launcher, err) ||
        (for_windows && !register_exe(&py, &runtime, err)))
        return false;
    const Runfiles *runfiles = gather_runfiles(&py, &runtime);
    const File *zip = py_zip_register(&py, launcher, runfiles, runtime.shebang, err);
    if (zip)
        set_files(&py, runfiles, zip, !for_windows ? NULL : py_builds_zip(ctx) ? zip : launcher);
    return zip != NULL;
}
