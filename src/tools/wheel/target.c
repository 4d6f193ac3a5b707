/* Which Python and which system a wheel is for. */
#include "tools/wheel/state.h"

#include "base/path.h"
#include "os/machine.h"
#include "plan/expand.h"
#include "tools/audit/manylinux.h"

/* TensorFlow and its kin take their Python from this variable, through their own repository rule.
 */
static Str python_of_variable(const Wheel *wheel)
{
    static const FlagId flags[] = {FLAG_ACTION_ENV, FLAG_REPO_ENV};
    Str python = str_from(os_getenv("PYTHON_BIN_PATH"));
    for (size_t i = 0; i < ARRAY_LEN(flags); i++) {
        StrList items = options_list(wheel->options, flags[i]);
        for (size_t j = 0; j < items.count; j++) {
            Str item = items.items[j];
            if (str_drop_prefix(&item, STR("PYTHON_BIN_PATH=")))
                python = item;
        }
    }
    return python;
}

/* The toolchain's choice is the text of a file that the plan would write. Empty if it has none. */
static bool python_of_toolchain(const Wheel *wheel, Str *python, Diag *err)
{
    const Plan *plan = wheel->plan;
    PlanCommand command = {0};
    *python = STR("");
    if (!plan_info(plan)->python)
        return true;
    if (!plan_expand(wheel->arena, plan, plan_file(plan, plan_info(plan)->python)->producer,
                     &(ExpandOptions){0}, &command, err))
        return false;
    *python = command.argv.items[0];
    if (str_drop_prefix(python, STR("external/")))
        *python = path_join(wheel->arena, wheel->layout->external, *python);
    else if (str_find_char(*python, '/') != STR_NPOS)
        *python = path_join(wheel->arena, wheel->layout->workspace, *python);
    return true;
}

static bool find_request(const Wheel *wheel, Str *request, Diag *err)
{
    Str flag = options_string(wheel->options, FLAG_PYTHON);
    if (flag.len && !python_is_version(flag)) {
        *request = str_replace(wheel->arena, flag, STR("\\"), STR("/"));
        if (os_home_dir() && str_drop_prefix(request, STR("~/")))
            *request = path_join(wheel->arena, str_from(os_home_dir()), *request);
        else if (str_find_char(*request, '/') != STR_NPOS)
            *request = path_join(wheel->arena, wheel->layout->working_dir, *request);
        return true;
    }
    if (!python_of_toolchain(wheel, request, err))
        return false;
    if (!request->len || str_is(*request, "python3"))
        *request = flag.len ? flag : python_of_variable(wheel);
    return true;
}

static bool probe_python(Wheel *wheel, Diag *err)
{
    Str request;
    if (!find_request(wheel, &request, err))
        return false;
    Str path = python_find(wheel->arena, request, str_from(os_getenv("PATH")));
    if (path.len)
        return python_probe(wheel->arena, path, &wheel->python, err);
    diag_set(err, "python-not-found", options_loc(wheel->options, FLAG_PYTHON),
             "the wheel is for the Python '" STR_FMT "', which this machine does not have",
             STR_ARG(request.len ? request : STR("python3")));
    return diag_fix(err, "choose one with --python=VERSION or --python=PATH");
}

static bool fit_python_to_target(Wheel *wheel, Diag *err)
{
    PythonFacts *python = &wheel->python;
    Str os = plan_str(wheel->plan, plan_info(wheel->plan)->os);
    Str cpu = plan_str(wheel->plan, plan_info(wheel->plan)->cpu);
    os = os.len ? os : python->os;
    cpu = str_is(cpu, "arm64") ? STR("aarch64") : cpu.len ? cpu : python->cpu;
    if (str_equal(os, python->os) && str_equal(cpu, python->cpu))
        return true;
    if (!python->runs_here) {
        diag_usage(err, "python-for-another-target", options_loc(wheel->options, FLAG_PYTHON),
                   "the Python at " STR_FMT " is for " STR_FMT " on " STR_FMT
                   ", but the target platform is " STR_FMT " on " STR_FMT,
                   STR_ARG(python->prefix), STR_ARG(python->os), STR_ARG(python->cpu), STR_ARG(os),
                   STR_ARG(cpu));
        return diag_fix(err, "pass --platforms=@bazel_tools//cross:" STR_FMT "_" STR_FMT,
                        STR_ARG(python->os), STR_ARG(python->cpu));
    }
    if (!str_is(os, "linux") && !str_is(os, "windows"))
        return diag_usage(err, "unsupported-platform", options_loc(wheel->options, FLAG_PLATFORMS),
                          "wheels are made for Linux and Windows, not for " STR_FMT, STR_ARG(os));
    report(SEVERITY_INFO, NULL, NO_LOC,
           "The wheel is for Python %d.%d on " STR_FMT ", by the version of this machine's. "
           "--python=PREFIX names the target's own.",
           python->major, python->minor, STR_ARG(os));
    *python = python_assume(wheel->arena, python->major, python->minor, os, cpu);
    return true;
}

static bool check_version(const Wheel *wheel, Diag *err)
{
    const WheelProject *project = &wheel->project;
    Str version = str_format(wheel->arena, "%d.%d", wheel->python.major, wheel->python.minor);
    if (str_list_has(project->pythons, version))
        return true;
    diag_set(err, "python-not-allowed", (Loc){sym_intern(project->file)},
             "the wheel would be for Python %s, but requires-python is '" STR_FMT "'", version.ptr,
             STR_ARG(project->requires_python));
    return project->pythons.count &&
           diag_fix(err, "pass --python=%s", project->pythons.items[0].ptr);
}

/* A manylinux tag may come without its machine, so that one setting serves several. */
static bool read_platform_tag(Wheel *wheel, Diag *err)
{
    Str tag = options_string(wheel->options, FLAG_PLATFORM_TAG), own = wheel->python.platform_tag;
    Str machine = own, named;
    bool is_linux = str_drop_prefix(&machine, STR("linux_"));
    unsigned glibc;
    if (!tag.len || str_equal(tag, own)) {
        wheel->platform_tag = tag;
    } else if (is_linux && manylinux_parse_tag(tag, &glibc, &named) &&
               (!named.len || str_equal(named, machine))) {
        wheel->platform_tag =
            str_format(wheel->arena, "manylinux_2_%u_" STR_FMT, glibc, STR_ARG(machine));
        return portability_check_glibc(wheel, err);
    } else {
        diag_usage(err, "bad-flag-value", options_loc(wheel->options, FLAG_PLATFORM_TAG),
                   "the platform tag '" STR_FMT "' does not fit the target, which is " STR_FMT,
                   STR_ARG(tag), STR_ARG(own));
        return diag_fix(err,
                        "pass --platform_tag=" STR_FMT "%s, or choose the target with --platforms",
                        STR_ARG(own), is_linux ? " or one such as manylinux_2_28" : "");
    }
    return true;
}

bool target_choose(Wheel *wheel, Diag *err)
{
    return probe_python(wheel, err) && fit_python_to_target(wheel, err) &&
           check_version(wheel, err) && read_platform_tag(wheel, err);
}
