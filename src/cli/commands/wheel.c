#include "tools/wheel/wheel.h"

#include "base/fs.h"
#include "base/path.h"
#include "cli/build.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/findings_io.h"
#include "cli/wording.h"

/* The flags of [tool.thyme] come after the rc files' and before the command line's. */
static bool read_project(Invocation *inv, WheelProject *project, Diag *err)
{
    if (!invocation_lock(inv, err) || !wheel_project_read(&inv->layout, inv->options, project, err))
        return false;
    if (!project->flags.count || invocation_add_defaults(inv, project->flags, err))
        return true;
    diag_locate(err, (Loc){sym_intern(project->file)});
    return diag_note(err, NO_LOC, "with the flags of [tool.thyme]: %s",
                     str_join(arena_forever(), project->flags, STR(" ")).ptr);
}

/* With no other word, the target is the one that is named after the project. */
static bool choose_patterns(const Invocation *inv, const WheelProject *project, StrList *patterns,
                            Diag *err)
{
    Arena *arena = arena_forever();
    if (!build_patterns(inv, patterns, err))
        return false;
    if (!patterns->count)
        *patterns = project->targets;
    if (patterns->count)
        return true;
    Str package = path_join(arena, inv->layout.workspace, project->module);
    if (fs_kind(path_join(arena, package, STR("BUILD"))) == OS_KIND_FILE ||
        fs_kind(path_join(arena, package, STR("BUILD.bazel"))) == OS_KIND_FILE) {
        vec_push(arena, patterns, str_concat(arena, STR("//"), project->module));
        report(SEVERITY_INFO, NULL, NO_LOC, "No target is named, so the wheel is made of %s",
               patterns->items[0].ptr);
        return true;
    }
    diag_usage(err, "no-targets", NO_LOC, "wheel needs the targets that the wheel is made of");
    return diag_fix(err, "write: thyme wheel //package:library, or list them as `targets` under "
                         "[tool.thyme] in pyproject.toml");
}

/* An editable wheel may have the real one's name, and must not be uploaded in its place. */
static Str wheel_folder(const Invocation *inv)
{
    Str named = options_string(inv->options, FLAG_WHEEL_DIR);
    Str usual = options_bool(inv->options, FLAG_EDITABLE) ? STR(WHEEL_EDITABLE_DIR) : STR("dist");
    return named.len ? invocation_path(inv, named)
                     : path_join(arena_forever(), inv->layout.workspace, usual);
}

/* Findings show at once, so that a warning need not wait for a long build. */
static void show_new_findings(const Findings *findings, size_t *shown)
{
    for (; *shown < findings->list.count; ++*shown) {
        Diag diag = finding_as_diag(findings->list.items[*shown]);
        report_diag(findings->list.items[*shown]->severity, &diag);
    }
}

static ExitCode make_wheel(Invocation *inv, Wheel *wheel, StrList patterns, Findings *findings,
                           WheelResult *result)
{
    Diag err;
    size_t shown = 0;
    Build build = {inv};
    if (build_analyse(&build, patterns, GOAL_WHEEL) && !build.code) {
        if (!wheel_check_plan(wheel, build.plan, &err))
            build_add_error(&build, &err);
        show_new_findings(findings, &shown);
        if (findings_exit_code(findings))
            build.code = EXIT_BUILD_FAILED;
        if (!build.code)
            build_execute(&build);
    }
    ExitCode code = build_summarize(&build);
    if (!code && build.has_executed) {
        bool ok = wheel_write(wheel, result, &err);
        show_new_findings(findings, &shown);
        if (ok && !result->path.len) {
            ok = diag_set(&err, "wheel-refused", NO_LOC,
                          "the wheel has the faults above, so it is not kept");
            diag_fix(&err, "mend them, or pass --silence=NAME for one that is none");
        }
        if (!ok)
            code = console_fail(&err);
    }
    build_free(&build);
    return code;
}

static void announce(const Invocation *inv, const WheelResult *result)
{
    Str shown = result->path;
    path_is_under(result->path, inv->layout.working_dir, &shown);
    report(SEVERITY_INFO, NULL, NO_LOC, "Wrote " STR_FMT " (%zu file%s%s)", STR_ARG(shown),
           result->files.count, plural(result->files.count),
           options_bool(inv->options, FLAG_EDITABLE) ? ", in " WHEEL_EDITABLE_DIR : "");
}

ExitCode command_wheel(Invocation *inv)
{
    Diag err;
    WheelProject project;
    StrList patterns;
    Findings findings;
    if (!read_project(inv, &project, &err) || !choose_patterns(inv, &project, &patterns, &err) ||
        !findings_begin(&findings, inv->options, &err))
        return console_fail(&err);
    Wheel *wheel = wheel_new(&project, inv->options, wheel_folder(inv), &findings, &err);
    if (!wheel)
        return console_fail(&err);

    WheelResult result = {0};
    ExitCode code = make_wheel(inv, wheel, patterns, &findings, &result);
    bool is_written = !code && result.path.len;
    if (is_written)
        announce(inv, &result);
    if (options_bool(inv->options, FLAG_JSON))
        findings_print(
            &findings, inv->options,
            json_pack("{so so so}", "wheel", is_written ? json_text(result.path) : json_null(),
                      "files", json_texts(result.files), "unstaged", json_texts(result.unstaged)));
    return code;
}
