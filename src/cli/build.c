#include "cli/build.h"

#include "cli/build_report.h"
#include "cli/console.h"
#include "cli/exec_display.h"
#include "cli/exec_options.h"
#include "cli/links.h"
#include "cli/plan_store.h"
#include "era/detect.h"
#include "os/process.h"

bool build_patterns(const Invocation *inv, StrList *patterns, Diag *err)
{
    Str file = options_string(inv->options, FLAG_TARGET_PATTERN_FILE), text;
    Loc named_at = options_loc(inv->options, FLAG_TARGET_PATTERN_FILE);
    *patterns = inv->arguments;
    if (!file.len)
        return true;
    if (patterns->count) {
        diag_usage(err, "patterns-given-twice", named_at,
                   "target patterns come both from --target_pattern_file and as arguments");
        return diag_fix(err, "move '" STR_FMT "' into " STR_FMT, STR_ARG(patterns->items[0]),
                        STR_ARG(file));
    }
    if (!fs_read(arena_forever(), invocation_path(inv, file), &text, err)) {
        err->exit_code = EXIT_USAGE;
        return diag_locate(err, named_at);
    }
    for (Str rest = str_skip_bom(text), line, comment; str_next(&rest, '\n', &line);) {
        str_cut(line, '#', &line, &comment);
        if (str_trim(line).len)
            vec_push(arena_forever(), patterns, str_copy(arena_forever(), str_trim(line)));
    }
    return true;
}

static void set_code(Build *build, ExitCode code)
{
    if (!build->code || code == EXIT_INTERRUPTED)
        build->code = code;
}

void build_add_error(Build *build, const Diag *err)
{
    set_code(build, console_fail(err));
}

static void fail_interrupted(Build *build)
{
    Diag err;
    invocation_interrupted(&err);
    build_add_error(build, &err);
}

/* Gives what analysis wrote, or NULL if that is of no use. */
static PlanWriter *run_analysis(Build *build, const AnalysisRequest *request)
{
    Diag err;
    PlanWriter *writer = NULL;
    if (!front_start(&build->front, build->inv, &err)) {
        if (!os_interrupted())
            build_add_error(build, &err);
    } else {
        writer = plan_writer_new();
        if (!analysis_plan(build->front.root, request, writer))
            set_code(build, console_first_error() ? console_first_error() : EXIT_BUILD_FAILED);
    }
    front_close(&build->front);
    if (os_interrupted())
        fail_interrupted(build);
    if (writer && build->code && (!request->keep_going || build->code != EXIT_BUILD_FAILED)) {
        plan_writer_free(writer);
        return NULL;
    }
    return writer;
}

static Plan *make_plan(Build *build, const AnalysisRequest *request, Fingerprint key)
{
    PlanWriter *writer = run_analysis(build, request);
    if (!writer)
        return NULL;
    Diag err;
    const Layout *layout = &build->inv->layout;
    const char *name = build->trial_name ? build->trial_name : "unsealed";
    Plan *plan = build->code || build->trial_name
                     ? plan_store_add_unsealed(layout, name, writer, &err)
                     : plan_store_add(layout, key, writer, build->front.graph, &err);
    if (!plan)
        build_add_error(build, &err);
    return plan;
}

bool build_check_options(Build *build, Diag *err)
{
    return options_check_supported(build->inv->options, err) &&
           exec_options_read(build->inv->options, &build->request.options, err);
}

bool build_analyse(Build *build, StrList patterns, Goal goal)
{
    Invocation *inv = build->inv;
    build->goal = goal;
    build->request = (ExecRequest){.layout = &inv->layout, .run_tests = goal == GOAL_TEST};
    AnalysisRequest request = {patterns, .goal = goal,
                               .keep_going = build->only_looks ||
                                             options_bool(inv->options, FLAG_KEEP_GOING)};
    Diag err;
    Fingerprint key;
    if ((!build->only_looks && !build_check_options(build, &err)) ||
        !plan_store_key(inv, &request, &key, &err) || !invocation_lock(inv, &err)) {
        build_add_error(build, &err);
        return false;
    }

    build->plan = build->trial_name ? NULL : plan_store_find(&inv->layout, key);
    if (!build->plan) {
        era_warn_of_moving_pin(options_era(inv->options));
        request.base = front_base_package(inv);
        build->plan = make_plan(build, &request, key);
    }
    front_close(&build->front);
    build->request.plan = build->plan;
    if (build->plan)
        build_report_analysis(build);
    return build->plan != NULL;
}

static bool all_built(const Build *build)
{
    IdSpan requested = plan_requested(build->plan);
    for (size_t i = 0; i < requested.count; i++) {
        const PlanTarget *target = plan_target(build->plan, requested.items[i]);
        if (!build->result.built[i] && !(target->flags & TARGET_SKIPPED))
            return false;
    }
    return true;
}

void build_execute(Build *build)
{
    const Options *options = build->inv->options;
    if (!options_bool(options, FLAG_BUILD))
        return;
    links_update(build->inv, build->plan);

    Diag err;
    ExecDisplay display;
    bool ok = exec_display_init(&display, options, &build->inv->layout, build->plan, &err);
    if (ok) {
        build->request.listener = exec_display_listener(&display);
        ok = exec_run(arena_forever(), &build->request, &build->result, &err);
        build->request.listener = (ExecListener){0};
        console_set_status(STR(""));
    }
    if (!ok) {
        build_add_error(build, &err);
        return;
    }
    build->has_executed = true;
    if (build->result.interrupted) {
        fail_interrupted(build);
        return;
    }
    /* --notest_keep_going leaves targets unbuilt through no fault of the build. */
    if (build->result.failed_actions || (build->goal != GOAL_TEST && !all_built(build)))
        set_code(build, EXIT_BUILD_FAILED);
    build_report_outputs(build);
}

ExitCode build_summarize(const Build *build)
{
    if (build->inv->is_locked)
        build_report_work(build);
    return build->code;
}

void build_free(Build *build)
{
    front_close(&build->front);
    if (build->plan)
        plan_close(build->plan);
    build->plan = NULL;
    if (build->trial_name)
        plan_store_drop_unsealed(&build->inv->layout, build->trial_name);
}
