#include "base/fs.h"
#include "base/path.h"
#include "base/shell.h"
#include "tools/configure/rc_file.h"
#include "tools/configure/setup.h"

/* In the order of the table's rows and the file's lines. A step may use what earlier ones found. */
static void (*const steps[])(Setup *) = {
    configure_python,  configure_visual_studio, configure_compiler, configure_bash,
    configure_cpu,     configure_framework,     configure_cuda,     configure_script_options,
    configure_cluster,
};

static bool write_too(Setup *setup, const char *name, Str text, Diag *err)
{
    Str path = path_join(setup->arena, setup->request->layout->workspace, str_from(name));
    vec_push(setup->arena, &setup->out->also_written, path);
    return fs_write(path, text, 0644, err);
}

/* TensorFlow's wheel script reads it. */
static bool write_python_script(Setup *setup, Diag *err)
{
    if (!project_mentions(setup->project.script, "python_bin_path.sh"))
        return true;
    Buf text = {.arena = setup->arena};
    buf_add(&text, STR("export PYTHON_BIN_PATH="));
    shell_quote(&text, setup->python.executable);
    buf_add_char(&text, '\n');
    return write_too(setup, "tools/python_bin_path.sh", buf_str(&text), err);
}

/* A .bazelrc is the user's, and is never changed. One is made only where the workspace has none
 * because its own script would make it. */
static bool see_to_import(Setup *setup, Diag *err)
{
    Configuration *out = setup->out;
    Str workspace = setup->request->layout->workspace, named = out->rc_file, rest;
    Str own = path_join(setup->arena, workspace, STR(".bazelrc"));
    out->is_imported = project_imports(&setup->project, named) || str_equal(named, own);
    if (out->is_imported)
        return true;
    if (path_is_under(named, workspace, &rest))
        named = path_join(setup->arena, STR("%workspace%"), rest);
    named = rc_file_quote(setup->arena, named, false);

    if (fs_kind(own) == OS_KIND_ABSENT && project_mentions(setup->project.script, ".bazelrc")) {
        out->is_imported = true;
        return write_too(setup, ".bazelrc", str_format(setup->arena, "import %s\n", named.ptr),
                         err);
    }
    Finding *finding =
        finding_add(setup->findings, FINDING_RC_NOT_IMPORTED, NO_LOC, out->rc_file,
                    "no rc file imports %s, so builds do not read it yet", out->rc_file.ptr);
    diag_fix(&finding->diag, "add this line to the end of %s", own.ptr);
    finding_paste(finding, (Loc){sym_intern(own)}, "try-import %s", named.ptr);
    return true;
}

void configure_run(const ConfigureRequest *request, Configuration *out, Findings *findings)
{
    *out = (Configuration){0};
    Setup setup = {arena_forever(), request, &request->variables, .out = out, .findings = findings};
    Diag err;
    if (!project_read(request->layout->workspace, options_rc(request->options), &setup.project,
                      &err)) {
        setup_fail(&setup, &err);
        return;
    }
    out->rc_file = request->rc_file.len ? request->rc_file : setup.project.rc_file;

    for (size_t i = 0; i < ARRAY_LEN(steps); i++)
        steps[i](&setup);
    if (setup_failed(&setup))
        return;
    out->was_written = rc_file_update(out->rc_file, out->lines, findings, &err);
    if (!out->was_written || !write_python_script(&setup, &err) || !see_to_import(&setup, &err))
        setup_fail(&setup, &err);
}
