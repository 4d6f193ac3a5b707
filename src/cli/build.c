#include "cli/build.h"

#include "base/saved_text.h"
#include "cli/build_report.h"
#include "cli/console.h"
#include "cli/exec_display.h"
#include "cli/exec_options.h"
#include "cli/links.h"
#include "cli/plan_store.h"
#include "cli/remote_options.h"
#include "era/detect.h"
#include "graph/seal.h"
#include "os/machine.h"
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
    Str path = invocation_path(inv, file);
    if (!fs_read(arena_forever(), path, &text, err) || !saved_text_check(path, &text, err)) {
        err->exit_code = EXIT_USAGE;
        return diag_locate(err, named_at);
    }
    for (Str rest = text, line, comment; str_next(&rest, '\n', &line);) {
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
    diag_interrupted(&err);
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

static bool open_remote(Build *build, Diag *err)
{
    RemoteOptions options;
    if (!remote_options_read(build->inv, &options, err) ||
        !(build->remote = remote_new(&options, err)))
        return false;
    build->request.shared = remote_strategies(build->remote);
    return true;
}

static Str log_path(const Invocation *inv, FlagId id)
{
    Str typed = options_string(inv->options, id);
    return typed.len ? invocation_path(inv, typed) : typed;
}

static bool open_logs(Build *build, StrList patterns, Diag *err)
{
    const Invocation *inv = build->inv;
    BuildLog log = {log_path(inv, FLAG_BUILD_EVENT_JSON_FILE),
                    log_path(inv, FLAG_PROFILE),
                    log_path(inv, FLAG_EXECUTION_LOG_JSON_FILE),
                    inv->options,
                    &inv->layout,
                    invocation_uuid(inv),
                    inv->started_ns,
                    patterns};
    if (!build_log_open(&log, err))
        return false;
    build->log = log;
    build->request.stages_inputs = log.execution_path.len > 0;
    return true;
}

static void watch_fact(void *list, FactType type, Str name, const Observation *seen)
{
    watch_list_add_fact(list, type, name, seen);
}

static void watch_source(void *list, Str path, const FileState *state)
{
    watch_list_add_source(list, path, state);
}

static void watch_build(Build *build, Fingerprint key)
{
    WatchList *list = build->inv->watched;
    if (build->front.graph)
        seal_visit_graph(build->front.graph, watch_fact, list);
    else if (build->plan)
        seal_visit(plan_store_seal_path(&build->inv->layout, key), watch_fact, list);
    build->request.sources = (SourceVisitor){watch_source, list};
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
    if ((!build->only_looks && !(build_check_options(build, &err) && open_remote(build, &err))) ||
        !plan_store_key(inv, &request, &key, &err) || !invocation_lock(inv, &err) ||
        (!build->only_looks && !open_logs(build, patterns, &err))) {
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
    if (inv->watched)
        watch_build(build, key);
    build->request.plan = build->log.plan = build->plan;
    build->log.analysed_ns = os_steady_ns();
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

static void close_remote(Build *build)
{
    remote_free(build->remote);
    build->remote = NULL;
    build->request.shared = (SharedStrategies){0};
}

/* It is no error: a script runs anywhere, and the kernel may know an emulator. */
static void warn_of_foreign_programs(const Build *build)
{
    const PlanInfo *info = plan_info(build->plan);
    Str os = plan_str(build->plan, info->os), cpu = plan_str(build->plan, info->cpu);
    bool is_other_os = os.len && !str_is(os, os_name());
    if ((build->goal != GOAL_TEST && build->goal != GOAL_RUN) ||
        options_given(build->inv->options, FLAG_RUN_UNDER) ||
        options_given(build->inv->options, FLAG_REMOTE_EXECUTOR) ||
        !(is_other_os || (cpu.len && !str_is(cpu, os_cpu_name()))))
        return;
    Diag warning = {0};
    diag_set(&warning, "foreign-target", options_loc(build->inv->options, FLAG_PLATFORMS),
             "programs are built for %s on %s, but will be started on this machine", os.ptr,
             cpu.ptr);
    if (str_is(os, "windows") && is_other_os)
        diag_fix(&warning, "pass --run_under=wine");
    else if (!is_other_os)
        diag_fix(&warning, "pass --run_under='qemu-%s -L /usr/%s-linux-gnu'", cpu.ptr, cpu.ptr);
    report_diag(SEVERITY_WARNING, &warning);
}

void build_execute(Build *build)
{
    const Options *options = build->inv->options;
    if (!options_bool(options, FLAG_BUILD))
        return;
    links_update(build->inv, build->plan);
    warn_of_foreign_programs(build);

    Diag err;
    ExecDisplay display;
    bool ok = exec_display_init(&display, options, &build->inv->layout, build->plan, &err);
    if (ok) {
        display.inv = build->inv;
        display.log = &build->log;
        build->request.listener = exec_display_listener(&display);
        ok = exec_run(arena_forever(), &build->request, &build->result, &err);
        build->request.listener = (ExecListener){0};
        console_set_status(STR(""));
        close_remote(build);
    }
    if (!ok) {
        build_add_error(build, &err);
        return;
    }
    build->has_executed = true;
    build->log.result = &build->result;
    build->log.executed_ns = os_steady_ns();
    if (build->result.interrupted) {
        fail_interrupted(build);
        return;
    }
    /* --notest_keep_going leaves targets unbuilt through no fault of the build. */
    if (build->result.failed_actions || (build->goal != GOAL_TEST && !all_built(build)))
        set_code(build, build->result.failed_actions ? build->result.failure : EXIT_BUILD_FAILED);
    build_report_outputs(build);
}

ExitCode build_close_logs(Build *build, ExitCode code)
{
    Diag err;
    if (!build->log.options || build_log_close(&build->log, code, &err))
        return code;
    ExitCode own = console_fail(&err);
    return code ? code : own;
}

ExitCode build_summarize(Build *build)
{
    if (build->inv->is_locked)
        build_report_work(build);
    return build->goal == GOAL_TEST ? build->code : build_close_logs(build, build->code);
}

void build_free(Build *build)
{
    close_remote(build);
    front_close(&build->front);
    if (build->plan)
        plan_close(build->plan);
    build->plan = NULL;
    if (build->trial_name)
        plan_store_drop_unsealed(&build->inv->layout, build->trial_name);
}
