/* py_library, py_binary and py_test, for the python3 on PATH. */
#include "analysis/rule/context.h"
#include "base/path.h"
#include "load/load.h"
#include "rules/plain.h"
#include "rules/py_info.h"

enum {
    PY_SRCS,
    PY_DEPS,
    PY_DATA,
    PY_IMPORT_DIRS,
    PY_SRCS_VERSION,
    PY_LIBRARY_ATTR_COUNT,
    PY_MAIN = PY_LIBRARY_ATTR_COUNT,
    PY_LEGACY_CREATE_INIT,
    PY_PYTHON_VERSION,
    PY_STAMP,
    PY_LAUNCHER,
    PY_BINARY_ATTR_COUNT
};

static const AttrDef py_attrs[PY_BINARY_ATTR_COUNT] = {
    [PY_SRCS] = {"srcs", ATTR_LABEL_LIST, ATTR_ALLOW_FILES, .extensions = ".py .py3",
                 .doc = "The Python files."},
    [PY_DEPS] = {"deps", ATTR_LABEL_LIST, .doc = "Libraries that these files import."},
    [PY_DATA] = {"data", ATTR_LABEL_LIST, ATTR_ALLOW_FILES,
                 .doc = "Files and programs that the code needs when it runs."},
    [PY_IMPORT_DIRS] = {"imports", ATTR_STRING_LIST,
                        .doc = "Folders, from the package, to add to sys.path here and in all "
                               "that depend on this."},
    [PY_SRCS_VERSION] = {"srcs_version", ATTR_STRING, 0, "PY2AND3",
                         .values = "PY2 PY3 PY2AND3 PY2ONLY PY3ONLY",
                         .doc = "Has no effect, as in Bazel."},
    [PY_MAIN] = {"main", ATTR_LABEL, ATTR_ALLOW_FILES | ATTR_SINGLE_FILE,
                 .doc = "The file of srcs to run. By default NAME.py."},
    [PY_LEGACY_CREATE_INIT] = {"legacy_create_init", ATTR_INT, 0, "-1",
                               .doc = "Add an empty __init__.py to each folder of the runfiles "
                                      "that holds Python code. -1 leaves it to "
                                      "--incompatible_default_to_explicit_init_py."},
    [PY_PYTHON_VERSION] = {"python_version", ATTR_STRING, 0, "PY3", .values = "PY2 PY3",
                           .doc = "Only PY3 is supported."},
    [PY_STAMP] = {"stamp", ATTR_INT, 0, "-1", .doc = "Has no effect on Python code, as in Bazel."},
    [PY_LAUNCHER] = {"_launcher", ATTR_LABEL, ATTR_ALLOW_FILES | ATTR_SINGLE_FILE,
                     "@@bazel_tools//tools/python/launcher:launcher.py"},
};

typedef struct {
    RuleContext *ctx;
    FileList srcs;
    Str workspace;
    Value fields[PY_FIELD_COUNT];
} PyTarget;

/* ---- PyInfo ---- */

/* A path from the workspace's folder of the runfiles tree, made one from the tree's top. */
static Str from_runfiles_top(const PyTarget *py, Str short_path)
{
    Arena *arena = py->ctx->arena;
    return path_normalize(arena, path_join(arena, py->workspace, short_path));
}

static bool add_own_imports(const PyTarget *py, DepsetBuilder *imports, Diag *err)
{
    RuleContext *ctx = py->ctx;
    StrList dirs = {0};
    if (!ctx_expand(ctx, PY_IMPORT_DIRS, EXPAND_VARIABLES, VALUE_UNSET, &dirs, err))
        return false;
    PackageId package = label_package(ctx->label);
    Str repo = sym_str(package.repo).len ? sym_str(package.repo) : py->workspace;
    Str base = path_join(ctx->arena, repo, sym_str(package.path));
    for (size_t i = 0; i < dirs.count; i++) {
        Str path = path_normalize(ctx->arena, path_join(ctx->arena, base, dirs.items[i]));
        if (path_is_absolute(path) || path_is_under(path, STR(".."), NULL))
            return ctx_fail(ctx, PY_IMPORT_DIRS, err, "'" STR_FMT "' lies outside the runfiles",
                            STR_ARG(dirs.items[i]));
        depset_add(imports, string_new(ctx->heap, path));
    }
    return true;
}

static bool has_cc_info(const Configured *target)
{
    for (size_t i = 0; i < target->provider_count; i++) {
        const Provider *provider = provider_of(target->providers[i]);
        if (provider && !provider->schema && strcmp(provider->name, "CcInfo") == 0)
            return true;
    }
    return false;
}

static bool has_shared_library(RuleContext *ctx, const Configured *target)
{
    ArenaMark scratch = scratch_begin(ctx->arena);
    FileList files = {0};
    files_append(scratch.arena, &files, target->files);
    bool found = false;
    for (size_t i = 0; i < files.count && !found; i++) {
        Str extension = path_extension(file_path(files.items[i]));
        found = str_is(extension, "so") || str_is(extension, "dylib") || str_is(extension, "dll");
    }
    arena_release(scratch);
    return found;
}

static bool uses_shared_libraries(RuleContext *ctx, size_t attr)
{
    DepList deps = ctx_deps(ctx, attr);
    for (size_t i = 0; i < deps.count; i++) {
        Value info = configured_provider(deps.items[i], &py_info_provider);
        if (value_is_set(info) ? value_truth(py_info_get(info, PY_USES_SHARED_LIBRARIES))
                               : has_shared_library(ctx, deps.items[i]))
            return true;
    }
    return false;
}

static bool gather_info(PyTarget *py, Diag *err)
{
    RuleContext *ctx = py->ctx;
    py->fields[PY_USES_SHARED_LIBRARIES] =
        value_bool(uses_shared_libraries(ctx, PY_DEPS) || uses_shared_libraries(ctx, PY_DATA));
    py->fields[PY_HAS_PY2_ONLY_SOURCES] = py->fields[PY_HAS_PY3_ONLY_SOURCES] = VALUE_FALSE;

    DepsetBuilder sources = {.arena = ctx->arena}, imports = {.arena = ctx->arena};
    for (size_t i = 0; i < py->srcs.count; i++)
        depset_add(&sources, value_object(py->srcs.items[i]));
    if (!add_own_imports(py, &imports, err))
        return false;

    DepList deps = ctx_deps(ctx, PY_DEPS);
    for (size_t i = 0; i < deps.count; i++) {
        Value info = configured_provider(deps.items[i], &py_info_provider);
        if (value_is_set(info)) {
            depset_add_child(&sources, py_info_get(info, PY_TRANSITIVE_SOURCES));
            depset_add_child(&imports, py_info_get(info, PY_IMPORTS));
        } else if (!has_cc_info(deps.items[i])) {
            ctx_fail(ctx, PY_DEPS, err, "%s has neither PyInfo nor CcInfo",
                     label_cstr(deps.items[i]->written_label));
            return diag_fix(err, "move it to srcs or data");
        }
    }
    py->fields[PY_TRANSITIVE_SOURCES] = depset_build(&sources, ctx->heap, ORDER_DEFAULT);
    py->fields[PY_IMPORTS] = depset_build(&imports, ctx->heap, ORDER_DEFAULT);
    return true;
}

static bool py_target_begin(PyTarget *py, RuleContext *ctx, Diag *err)
{
    *py = (PyTarget){.ctx = ctx, .srcs = ctx_files(ctx, PY_SRCS)};
    Task *task = ctx->in.task;
    if (!task_repo_hooks(task)->workspace_name(task, &py->workspace, err) || !gather_info(py, err))
        return false;
    ctx_provide(ctx, py_info_new(ctx->heap, py->fields));
    ctx_add_output_group(ctx, "compilation_outputs", py->fields[PY_TRANSITIVE_SOURCES]);
    return true;
}

static void set_files(RuleContext *ctx, FileList files, bool init_py)
{
    ctx->files = files_to_depset(ctx->heap, files);
    RunfilesBuilder runfiles = {.arena = ctx->arena, .init_py = init_py};
    runfiles_add_files(&runfiles, ctx->files);
    ctx_add_data_runfiles(ctx, PY_DATA, &runfiles);
    ctx_add_dep_runfiles(ctx, PY_SRCS, &runfiles);
    ctx_add_dep_runfiles(ctx, PY_DEPS, &runfiles);
    ctx->default_runfiles = ctx->data_runfiles = runfiles_build(&runfiles, ctx->heap);
}

static bool library_analyse(RuleContext *ctx, Diag *err)
{
    PyTarget py;
    if (!py_target_begin(&py, ctx, err))
        return false;
    set_files(ctx, py.srcs, false);
    return true;
}

/* ---- Programs ---- */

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

static void map_import(const ArgMapper *self UNUSED, Value item, Arena *arena, StrList *words)
{
    Str literal = python_bytes(arena, string_str(item));
    vec_push(arena, words, literal);
}

static bool register_launcher(const PyTarget *py, const File *main_file, Diag *err)
{
    static const ArgMapper import_mapper = {map_import};
    RuleContext *ctx = py->ctx;
    ActionSpec spec = {
        .kind = ACTION_TEMPLATE,
        .flags = ACTION_EXECUTABLE,
        .mnemonic = STR("TemplateExpand"),
        .message = STR("Expanding template %{output}"),
        .inputs = files_to_list(ctx->heap, ctx_files(ctx, PY_LAUNCHER)),
        .outputs = {&ctx->executable, 1},
        .command = {.arena = ctx->arena},
    };
    Str main_path = from_runfiles_top(py, file_short_path(ctx->arena, main_file));
    command_add(&spec.command, STR("b\"%main%\""));
    command_add(&spec.command, python_bytes(ctx->arena, main_path));
    command_add(&spec.command, STR("b\"%imports%\""));
    command_add_arg(&spec.command, (Arg){.op = ARG_JOINED,
                                         .flags = ARG_KEEP_IF_EMPTY | ARG_HAS_BEFORE,
                                         .operand = py->fields[PY_IMPORTS],
                                         .mapper = &import_mapper,
                                         .before = STR(",\n    ")});
    return ctx_register(ctx, &spec, err);
}

static bool wants_init_files(const RuleContext *ctx)
{
    int64_t choice = ctx_int(ctx, PY_LEGACY_CREATE_INIT);
    return choice < 0 ? !config_bool(ctx->in.config, FLAG_INCOMPATIBLE_DEFAULT_TO_EXPLICIT_INIT_PY)
                      : choice > 0;
}

static bool binary_analyse(RuleContext *ctx, Diag *err)
{
    if (str_is(ctx_string(ctx, PY_PYTHON_VERSION), "PY2"))
        return ctx_fail(ctx, PY_PYTHON_VERSION, err, "Python 2 is not supported");
    PyTarget py;
    if (!py_target_begin(&py, ctx, err))
        return false;
    const File *main_file = find_main(&py, err);
    if (!main_file)
        return false;

    ctx->executable = ctx_declare(ctx, sym_str(label_name(ctx->label)), FILE_OUTPUT);
    FileList files = {0};
    vec_push(ctx->arena, &files, ctx->executable);
    for (size_t i = 0; i < py.srcs.count; i++)
        vec_push(ctx->arena, &files, py.srcs.items[i]);
    set_files(ctx, files, wants_init_files(ctx));
    return register_launcher(&py, main_file, err);
}

const RuleDef py_library_rule = {
    .name = "py_library",
    .attrs = py_attrs,
    .attr_count = PY_LIBRARY_ATTR_COUNT,
    .provides = &py_info_provider,
    .analyse = library_analyse,
    .doc = "Python modules for others to import.",
};

const RuleDef py_binary_rule = {
    .name = "py_binary",
    .attrs = py_attrs,
    .attr_count = PY_BINARY_ATTR_COUNT,
    .flags = RULE_EXECUTABLE,
    .provides = &py_info_provider,
    .analyse = binary_analyse,
    .doc = "A Python program, with a launcher that finds its runfiles.",
};

const RuleDef py_test_rule = {
    .name = "py_test",
    .attrs = py_attrs,
    .attr_count = PY_BINARY_ATTR_COUNT,
    .flags = RULE_TEST,
    .provides = &py_info_provider,
    .analyse = binary_analyse,
    .doc = "A Python program as a test.",
};
