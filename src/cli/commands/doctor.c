#include "tools/doctor/doctor.h"

#include "base/fs.h"
#include "base/path.h"
#include "cli/build.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/findings_io.h"
#include "os/process.h"
#include "tools/wheel/project.h"

/* Errors of analysis become findings, so that they are in the count and in the JSON. */
static void take_error(void *context, const Diag *err)
{
    finding_adopt(context, SEVERITY_ERROR, err);
}

/* With no pattern, `doctor` looks at what `thyme wheel` would build, or else at everything. */
static bool choose_patterns(Invocation *inv, Findings *faults, StrList *patterns, Diag *err)
{
    if (!build_patterns(inv, patterns, err))
        return false;
    Str named = options_string(inv->options, FLAG_PYPROJECT), text;
    Str file = named.len ? invocation_path(inv, named)
                         : path_join(arena_forever(), inv->layout.workspace, STR("pyproject.toml"));
    Diag fault;
    WheelProject project;
    if (!patterns->count && fs_read(arena_forever(), file, &text, &fault) &&
        str_find(text, STR("[tool.thyme")) != STR_NPOS) {
        if (wheel_project_read(&inv->layout, inv->options, &project, &fault) &&
            invocation_add_defaults(inv, project.flags, &fault))
            *patterns = project.targets;
        else
            finding_adopt(faults, SEVERITY_ERROR, &fault);
    }
    if (!patterns->count)
        vec_push(arena_forever(), patterns, STR("//..."));
    return true;
}

/* A wrong pattern or flag on the command line is not the workspace's fault. */
static const Diag *usage_error(const Findings *faults)
{
    for (size_t i = 0; i < faults->list.count; i++) {
        const Diag *diag = &faults->list.items[i]->diag;
        if (diag->exit_code == EXIT_USAGE && !diag->loc.file.id)
            return diag;
    }
    return NULL;
}

static ExitCode examine(Build *build, const Options *test_options, const Findings *faults,
                        Findings *findings)
{
    Diag err;
    const Invocation *inv = build->inv;
    if (usage_error(faults))
        return console_fail(usage_error(faults));
    doctor_examine(&(DoctorRequest){&inv->layout, inv->options, test_options, build->plan,
                                    build->code ? faults : NULL},
                   findings);
    if (os_interrupted()) {
        diag_interrupted(&err);
        return console_fail(&err);
    }
    /* These come last, since what was found above may be their cause. */
    for (size_t i = 0; i < faults->list.count; i++)
        finding_adopt(findings, SEVERITY_ERROR, &faults->list.items[i]->diag);
    ExitCode code = findings_print(findings, inv->options,
                                   json_pack("{sb}", "analysed", build->code == EXIT_OK));
    findings_summarize(findings, inv->options, STR("doctor"));
    return code;
}

ExitCode command_doctor(Invocation *inv)
{
    Diag err;
    StrList patterns;
    Findings findings, faults = {0};
    if (!invocation_lock(inv, &err) || !choose_patterns(inv, &faults, &patterns, &err) ||
        !findings_begin(&findings, inv->options, &err))
        return console_fail(&err);
    const Options *test_options = inv->options;
    const Options *options = options_without_tests(test_options, &err);
    if (!options)
        return console_fail(&err);
    inv->options = options;

    Build build = {inv, .only_looks = true};
    if (!build_check_options(&build, &err))
        finding_adopt(&faults, SEVERITY_ERROR, &err);
    console_divert_errors(take_error, &faults);
    if (!build_analyse(&build, patterns, GOAL_BUILD) && !build.code)
        build.code = EXIT_BUILD_FAILED;
    console_divert_errors(NULL, NULL);
    ExitCode code = build.code == EXIT_INTERRUPTED
                        ? build.code
                        : examine(&build, test_options, &faults, &findings);
    build_free(&build);
    return code;
}
