/* The attributes of the Python rules, what they pass on, and py_library. */
#include "rules/python.h"

#include "analysis/rule/api.h"
#include "analysis/rule/coverage.h"
#include "base/path.h"
#include "rules/py_target.h"
#include "rules/windows_launcher.h"

#define PYTHON_PACKAGE "@@bazel_tools//tools/python"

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
    [PY_PYI_SRCS] = {"pyi_srcs", ATTR_LABEL_LIST, ATTR_ALLOW_FILES,
                     .doc = "Type stubs, for checkers and wheels. They are no runfiles."},
    [PY_PYI_DEPS] = {"pyi_deps", ATTR_LABEL_LIST, .doc = "Libraries that only type checkers need."},
    [PY_MAIN] = {"main", ATTR_LABEL, ATTR_ALLOW_FILES | ATTR_SINGLE_FILE,
                 .doc = "The file of srcs to run. By default NAME.py."},
    [PY_LEGACY_CREATE_INIT] = {"legacy_create_init", ATTR_INT, 0, "-1",
                               .doc = "Add an empty __init__.py to each folder of the runfiles "
                                      "that holds Python code. -1 leaves it to "
                                      "--incompatible_default_to_explicit_init_py."},
    [PY_PYTHON_VERSION] = {"python_version", ATTR_STRING,
                           .doc = "PY2, PY3, or a toolchain's version such as 3.12."},
    [PY_DEFAULT_PYTHON_VERSION] = {"default_python_version", ATTR_STRING,
                                   .doc = "The name of python_version before Bazel 0.25."},
    [PY_MAIN_MODULE] = {"main_module", ATTR_STRING,
                        .doc = "A module to run as `python -m` does, in place of `main`."},
    [PY_INTERPRETER_ARGS] = {"interpreter_args", ATTR_STRING_LIST,
                             .doc = "Options for the interpreter itself."},
    [PY_STAMP] = {"stamp", ATTR_INT, 0, "-1", .doc = "Has no effect on Python code, as in Bazel."},
    [PY_LAUNCHER] = {"_launcher", ATTR_LABEL, ATTR_ALLOW_FILES | ATTR_SINGLE_FILE,
                     "@@bazel_tools//tools/python/launcher:launcher.py"},
    [PY_WINDOWS_LAUNCHER] = WINDOWS_LAUNCHER_ATTR,
    [PY_ZIPPER] = {"_zipper", ATTR_LABEL, ATTR_ALLOW_FILES, "@@bazel_tools//tools/zip:python_zip"},
    [PY_PYTHON_TOP] = {"_py_interpreter", ATTR_LABEL, 0, "--python_top"},
};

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
        if (path_is_absolute(dirs.items[i])) {
            report(SEVERITY_WARNING, "absolute-import", ctx->in.rule->loc,
                   "%s: the absolute path '" STR_FMT "' in imports has no effect",
                   label_cstr(ctx->label), STR_ARG(dirs.items[i]));
            continue;
        }
        Str path = path_normalize(ctx->arena, path_join(ctx->arena, base, dirs.items[i]));
        if (path_is_under(path, STR(".."), NULL))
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

static void gather_stubs(PyTarget *py)
{
    RuleContext *ctx = py->ctx;
    DepsetBuilder stubs = {.arena = ctx->arena};
    py->fields[PY_DIRECT_PYI_FILES] = files_to_depset(ctx->heap, ctx_files(ctx, PY_PYI_SRCS));
    depset_add_child(&stubs, py->fields[PY_DIRECT_PYI_FILES]);
    const size_t attrs[] = {PY_DEPS, PY_PYI_DEPS};
    for (size_t a = 0; a < ARRAY_LEN(attrs); a++) {
        DepList deps = ctx_deps(ctx, attrs[a]);
        for (size_t i = 0; i < deps.count; i++) {
            Value info = configured_provider(deps.items[i], &py_info_provider);
            if (value_is_set(info))
                depset_add_child(&stubs, py_info_get(info, PY_TRANSITIVE_PYI_FILES));
            if (value_is_set(info) && attrs[a] == PY_PYI_DEPS)
                depset_add_child(&stubs, py_info_get(info, PY_TRANSITIVE_SOURCES));
        }
    }
    py->fields[PY_TRANSITIVE_PYI_FILES] = depset_build(&stubs, ctx->heap, ORDER_DEFAULT);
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

bool py_target_begin(PyTarget *py, RuleContext *ctx, Diag *err)
{
    *py = (PyTarget){.ctx = ctx, .srcs = ctx_files(ctx, PY_SRCS)};
    Task *task = ctx->in.task;
    if (!task_repo_hooks(task)->workspace_name(task, &py->workspace, err) || !gather_info(py, err))
        return false;
    gather_stubs(py);
    ctx_provide_coverage(ctx, "srcs", "deps data", "py");
    ctx_provide(ctx, py_info_new(ctx->heap, py->fields));
    ctx_add_output_group(ctx, "compilation_outputs", py->fields[PY_TRANSITIVE_SOURCES]);
    return true;
}

void py_add_runfiles(const PyTarget *py, RunfilesBuilder *runfiles)
{
    runfiles_add_files(runfiles, files_to_depset(py->ctx->heap, py->srcs));
    ctx_add_data_runfiles(py->ctx, PY_DATA, runfiles);
    ctx_add_dep_runfiles(py->ctx, PY_SRCS, runfiles);
    ctx_add_dep_runfiles(py->ctx, PY_DEPS, runfiles);
}

static bool library_analyse(RuleContext *ctx, Diag *err)
{
    PyTarget py;
    if (!py_target_begin(&py, ctx, err))
        return false;
    RunfilesBuilder runfiles = {.arena = ctx->arena};
    py_add_runfiles(&py, &runfiles);
    ctx->files = files_to_depset(ctx->heap, py.srcs);
    ctx->default_runfiles = ctx->data_runfiles = runfiles_build(&runfiles, ctx->heap);
    return true;
}

/* A select() may hold a version too. */
static bool names_toolchain_version(const Target *rule)
{
    Value version = rule_attr(rule, PY_PYTHON_VERSION);
    return !value_is_string(version) ||
           (string_str(version).len && !str_starts_with(string_str(version), STR("PY")));
}

static const RuleTransition version_transition = {PYTHON_PACKAGE "/version:transition.bzl",
                                                  names_toolchain_version};

static const RuleDef library_rule = {
    .name = "py_library",
    .attrs = py_attrs,
    .attr_count = PY_LIBRARY_ATTR_COUNT,
    .provides = &py_info_provider,
    .analyse = library_analyse,
    .doc = "Python modules for others to import.",
};

static const RuleDef binary_rule = {
    .name = "py_binary",
    .attrs = py_attrs,
    .attr_count = PY_BINARY_ATTR_COUNT,
    .flags = RULE_EXECUTABLE,
    .toolchain_type = PY_TOOLCHAIN_TYPE,
    .provides = &py_info_provider,
    .transition = &version_transition,
    .analyse = py_program_analyse,
    .doc = "A Python program, with a launcher that finds its runfiles.",
};

static const RuleDef test_rule = {
    .name = "py_test",
    .attrs = py_attrs,
    .attr_count = PY_BINARY_ATTR_COUNT,
    .flags = RULE_TEST,
    .toolchain_type = PY_TOOLCHAIN_TYPE,
    .provides = &py_info_provider,
    .transition = &version_transition,
    .analyse = py_program_analyse,
    .doc = "A Python program as a test.",
};

/* The fields with an underscore are for the built-in Starlark. */
static Value fragment_new(RuleContext *ctx)
{
    const Config *config = ctx->in.config;
    Str version = config_string(config, FLAG_PYTHON_VERSION);
    const Options *options = task_options(ctx->in.task);
    Sym names[] = {
        SYM("build_python_zip"), SYM("default_python_version"), SYM("default_to_explicit_init_py"),
        SYM("disable_py2"),      SYM("use_toolchains"),         SYM("_python"),
        SYM("_python_path")};
    Value values[] = {
        value_bool(py_builds_zip(ctx)),
        string_new(ctx->heap, version.len ? version : py_default_major_version(ctx)),
        value_bool(config_bool(config, FLAG_INCOMPATIBLE_DEFAULT_TO_EXPLICIT_INIT_PY)),
        value_bool(options_era_has(options, ERA_PY2_IS_REFUSED)),
        value_bool(options_era_has(options, ERA_PYTHON_TOOLCHAINS)),
        string_new(ctx->heap, config_string(config, FLAG_PYTHON)),
        string_new(ctx->heap, config_string(config, FLAG_PYTHON_PATH)),
    };
    return struct_new(ctx->heap, VALUE_UNSET, names, values, ARRAY_LEN(names));
}

void python_install(Loader *loader)
{
    loader_add_rule(loader, &library_rule);
    loader_add_rule(loader, &binary_rule);
    loader_add_rule(loader, &test_rule);
    loader_add_starlark_rule(loader, "py_runtime", PYTHON_PACKAGE ":runtime.bzl");
    loader_add_global(loader, "PyInfo", value_object(&py_info_provider));
    loader_add_starlark_global(loader, "PyRuntimeInfo", PYTHON_PACKAGE ":runtime.bzl");
    rule_api_add_fragment("py", fragment_new);
}
