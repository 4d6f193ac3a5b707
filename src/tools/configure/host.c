/* The steps for Python, the C compiler and the processor. */
#include "base/fs.h"
#include "base/path.h"
#include "os/machine.h"
#include "probe/cpu.h"
#include "tools/configure/setup.h"

static bool find_python(Setup *setup, const Variable *asked, Diag *err)
{
    Str path = python_find(setup->arena, asked ? asked->value : STR(""),
                           variables_value(setup->variables, "PATH"));
    if (path.len)
        return python_probe(setup->arena, path, &setup->python, err);
    if (asked)
        diag_set(err, "python-not-found", NO_LOC, "%s names no Python",
                 variable_text(setup->arena, asked).ptr);
    else
        diag_set(err, "python-not-found", NO_LOC, "there is no python3 on PATH");
    return diag_fix(err, "set PYTHON_BIN_PATH to an interpreter");
}

static void write_library_path(Setup *setup)
{
    const Variable *asked = variable_find(setup->variables, "PYTHON_LIB_PATH");
    if (!asked && !setup->python.site_dirs.count)
        return;
    Str dir = asked ? asked->value : setup->python.site_dirs.items[0];
    if (asked && fs_kind(dir) != OS_KIND_DIR) {
        Finding *finding =
            finding_add(setup->findings, FINDING_PYTHON_NOT_FOUND, NO_LOC, dir,
                        "%s is not a folder", variable_text(setup->arena, asked).ptr);
        diag_fix(&finding->diag, "unset it, to take Python's own folder of packages");
    }
    setup_variable(setup, "PYTHON_LIB_PATH", dir);

    Str search_path = variables_value(setup->variables, "PYTHONPATH");
    for (Str rest = search_path, item; str_next(&rest, os_path_list_separator(), &item);) {
        if (str_equal(item, dir))
            setup_variable(setup, "PYTHONPATH", search_path);
    }
}

void configure_python(Setup *setup)
{
    const PythonFacts *python = &setup->python;
    ProjectFile script = setup->project.script;
    const Variable *asked = variable_find(setup->variables, "PYTHON_BIN_PATH");
    Found *row = setup_row(setup, "Python");
    Diag err;
    if (!find_python(setup, asked, &err)) {
        setup->python = (PythonFacts){0};
        row->remark = STR("not found");
        if (asked || project_mentions(script, "PYTHON_BIN_PATH"))
            setup_fail(setup, &err);
        return;
    }
    row->version =
        str_format(setup->arena, "%d.%d.%d", python->major, python->minor, python->micro);
    setup_row_path(setup, row, python->executable);
    if (!python->include_dir.len)
        row->remark = STR("has no Python.h, which extensions need");

    setup_variable(setup, "PYTHON_BIN_PATH", python->executable);
    if (project_mentions(script, "PYTHON_LIB_PATH") || setup->project.search != SEARCH_NONE ||
        variable_find(setup->variables, "PYTHON_LIB_PATH"))
        write_library_path(setup);
    if (project_mentions(script, "--python_path"))
        setup_flag(setup, "build", "python_path", python->executable);
    if (asked && !setup_speaks_as_tensorflow(setup))
        setup_flag(setup, "build", "python", python->runs_here ? python->executable : asked->value);
    if (python->major == 2 && project_mentions(script, "--host_force_python"))
        setup_line(setup, "build --host_force_python=PY2");
}

static bool find_default_compiler(Setup *setup, Diag *err)
{
    Str search_path = variables_value(setup->variables, "PATH");
    return compiler_probe(setup->arena, STR("gcc"), search_path, &setup->compiler, err) ||
           compiler_probe(setup->arena, STR("clang"), search_path, &setup->compiler, err);
}

void configure_compiler(Setup *setup)
{
    bool needs_clang = setup_switch(setup, "TF_NEED_CLANG", false);
    Str asked = variables_value(setup->variables, needs_clang ? "CLANG_COMPILER_PATH" : "CC");
    if (needs_clang && !asked.len)
        asked = STR("clang");
    Str name = path_basename(asked);
    if (str_is(name, "cl") || str_is(name, "cl.exe") || str_starts_with(name, STR("clang-cl"))) {
        setup_variable(setup, "CC", asked);
        return;
    }
    if (!asked.len && setup_on_windows() && variable_find(&setup->written, "BAZEL_VC"))
        return;
    Found *row = setup_row(setup, "Compiler");
    Diag err;
    if (asked.len ? !compiler_probe(setup->arena, asked, variables_value(setup->variables, "PATH"),
                                    &setup->compiler, &err)
                  : !find_default_compiler(setup, &err)) {
        setup->compiler = (Compiler){0};
        row->remark = STR("no GCC or Clang found");
        diag_fix(&err, "set %s to a compiler", needs_clang ? "CLANG_COMPILER_PATH" : "CC");
        if (asked.len)
            setup_fail(setup, &err);
        return;
    }
    const Compiler *compiler = &setup->compiler;
    row->version = str_format(setup->arena, "%s %s", compiler_kind_name(compiler->kind),
                              release_text(setup->arena, compiler->release).ptr);
    setup_row_path(setup, row, compiler->path);
    if (asked.len)
        setup_variable(setup, "CC", compiler->path);
    if (!needs_clang)
        return;
    setup_variable(setup, "CLANG_COMPILER_PATH", compiler->path);
    setup_variable(setup, "BAZEL_COMPILER", compiler->path);
    if (compiler->release.part[0] >= 16 &&
        project_mentions(setup->project.script, "-Wno-gnu-offsetof-extensions"))
        setup_line(setup, "build --copt=-Wno-gnu-offsetof-extensions");
}

/* The script's default for Linux is the last that it assigns. */
static Str default_opt_flags(Setup *setup)
{
    Str marker = STR("default_cc_opt_flags = '"), rest = setup->project.script.text, flags = {0};
    for (size_t at; (at = str_find(rest, marker)) != STR_NPOS;)
        str_cut(str_skip(rest, at + marker.len), '\'', &flags, &rest);
    if (flags.len && setup_on_windows())
        return STR("/arch:AVX");
    return str_replace(setup->arena, flags, STR("-march=native"), str_from(cpu_native_flag()));
}

static void check_opt_flags(Setup *setup, const Variable *asked, StrList flags, const StrList *here)
{
    StrList needed, lacking = {0};
    Diag err;
    Str given = variable_text(setup->arena, asked);
    if (!cpu_features_of_flags(setup->arena, setup->compiler.path, flags, &needed, &err)) {
        diag_note(&err, NO_LOC, "it was given %s", given.ptr);
        setup_fail(setup, &err);
        return;
    }
    for (size_t i = 0; here && i < needed.count; i++) {
        if (!str_list_has(*here, needed.items[i]))
            vec_push(setup->arena, &lacking, needed.items[i]);
    }
    if (!lacking.count)
        return;
    Finding *finding = finding_add(setup->findings, FINDING_OPT_FLAGS_BEYOND_CPU, NO_LOC, given,
                                   "%s uses %s, which this processor lacks", given.ptr,
                                   str_join(setup->arena, lacking, STR(", ")).ptr);
    diag_fix(&finding->diag, "leave that flag out, unless the result will run elsewhere");
}

static void write_opt_flags(Setup *setup, StrList flags)
{
    ProjectFile script = setup->project.script;
    for (size_t i = 0; i < flags.count; i++) {
        setup_flag(setup, "build:opt", "copt", flags.items[i]);
        if (project_mentions(script, "--host_copt=%s"))
            setup_flag(setup, "build:opt", "host_copt", flags.items[i]);
    }
    if (project_mentions(script, "--host_copt=-march=native") && !setup_on_windows())
        setup_line(setup, "build:opt --host_copt=%s", cpu_native_flag());
}

void configure_cpu(Setup *setup)
{
    Found *row = setup_row(setup, "CPU");
    row->version = str_from(os_cpu_name());
    row->is_used = true;
    StrList here, flags = {0};
    Diag ignored;
    Str compiler = setup->compiler.path;
    bool is_known = compiler.len && cpu_features_here(setup->arena, compiler, &here, &ignored);
    if (is_known)
        row->remark = str_join(setup->arena, here, STR(" "));

    const Variable *asked = variable_find(setup->variables, "CC_OPT_FLAGS");
    for (Str rest = asked ? asked->value : default_opt_flags(setup), flag;
         str_next(&rest, ' ', &flag);) {
        if (flag.len)
            vec_push(setup->arena, &flags, flag);
    }
    bool are_microsofts = flags.count && flags.items[0].ptr[0] == '/';
    if (asked && compiler.len && !(are_microsofts && setup_on_windows()))
        check_opt_flags(setup, asked, flags, is_known ? &here : NULL);
    write_opt_flags(setup, flags);
}
