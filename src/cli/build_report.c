#include "cli/build_report.h"

#include "cli/console.h"
#include "cli/links.h"
#include "cli/wording.h"
#include "os/machine.h"
#include "plan/expand.h"

#define INFO(...) report(SEVERITY_INFO, NULL, NO_LOC, __VA_ARGS__)

typedef struct {
    size_t targets, tests; /* the tests are among the targets; aspects are not */
    Str last_label;
} Tally;

static Tally tally_requested(const Plan *plan)
{
    Tally tally = {0};
    IdSpan requested = plan_requested(plan);
    for (size_t i = 0; i < requested.count; i++) {
        const PlanTarget *target = plan_target(plan, requested.items[i]);
        if (target->aspect)
            continue;
        tally.targets++;
        tally.tests += (target->flags & TARGET_RUN_TEST) != 0;
        tally.last_label = plan_str(plan, target->label);
    }
    return tally;
}

void build_report_analysis(const Build *build)
{
    Tally tally = tally_requested(build->plan);
    size_t packages = build->front.packages_loaded, configured = build->front.targets_configured;
    Str subject = tally.targets == 1 ? str_concat(arena_forever(), STR("target "), tally.last_label)
                                     : str_format(arena_forever(), "%zu targets", tally.targets);
    INFO("Analyzed " STR_FMT " (%zu package%s loaded, %zu target%s configured).", STR_ARG(subject),
         packages, plural(packages), configured, plural(configured));

    size_t others = tally.targets - tally.tests;
    if (build->goal != GOAL_TEST)
        INFO("Found %zu target%s...", tally.targets, plural(tally.targets));
    else if (!others)
        INFO("Found %zu test target%s...", tally.tests, plural(tally.tests));
    else
        INFO("Found %zu target%s and %zu test target%s...", others, plural(others), tally.tests,
             plural(tally.tests));
}

static void add_outputs(const Build *build, const PlanTarget *target, Buf *out)
{
    Arena *arena = out->arena;
    U32List files = {0};
    bool chose_groups = options_given(build->inv->options, FLAG_OUTPUT_GROUPS);
    plan_flatten(arena, build->plan, chose_groups ? target->wanted : target->files, &files);
    size_t shown = 0;
    for (size_t i = 0; i < files.count; i++) {
        const PlanFile *file = plan_file(build->plan, files.items[i]);
        if (!file->producer || file->kind == FILE_RUNFILES)
            continue;
        Str path = links_shorten(build->inv, build->plan, plan_str(build->plan, file->path));
        buf_format(out, "%s  " STR_FMT "\n", shown++ ? "" : " up-to-date:\n", STR_ARG(path));
    }
    if (!shown)
        buf_add(out, STR(" up-to-date (nothing to build)\n"));
}

static void add_result(const Build *build, size_t position, Buf *out)
{
    const Plan *plan = build->plan;
    const PlanTarget *target = plan_target(plan, plan_requested(plan).items[position]);
    if (target->aspect)
        buf_format(out, "Aspect %s of ", plan_str(plan, target->aspect).ptr);
    else
        buf_add(out, STR("Target "));
    buf_add(out, plan_str(plan, target->label));

    if (target->flags & TARGET_SKIPPED)
        buf_add(out, STR(" was skipped\n"));
    else if (!build->result.built[position] || target->flags & TARGET_FAILED)
        buf_add(out, STR(" failed to build\n"));
    else
        add_outputs(build, target, out);
}

void build_report_outputs(const Build *build)
{
    const Options *options = build->inv->options;
    Buf text = {.arena = arena_forever()};
    if (build->goal != GOAL_SOURCES && build->goal != GOAL_WHEEL &&
        (int64_t)tally_requested(build->plan).targets <= options_int(options, FLAG_SHOW_RESULT)) {
        for (size_t i = 0; i < plan_requested(build->plan).count; i++)
            add_result(build, i, &text);
    }
    if (build->result.failed_actions && !options_bool(options, FLAG_VERBOSE_FAILURES))
        buf_add(&text,
                STR("--verbose_failures shows the whole command of an action that fails.\n"));
    console_print(TEXT_STDERR, buf_str(&text));
}

static size_t report_processes(const ExecResult *result)
{
    static const Runner order[] = {RAN_FROM_DISK_CACHE, RAN_FROM_REMOTE_CACHE, RAN_INTERNALLY,
                                   RAN_SANDBOXED,       RAN_LOCALLY,           RAN_REMOTELY};
    size_t total = 0;
    Buf parts = {.arena = arena_forever()};
    for (size_t i = 0; i < ARRAY_LEN(order); i++) {
        size_t count = result->ran[order[i]];
        if (count)
            buf_format(&parts, "%s %zu %s", total ? "," : ":", count, runner_name(order[i]));
        total += count;
    }
    INFO("%zu process%s%s.", total, total == 1 ? "" : "es", buf_str(&parts).ptr);
    return total;
}

void build_report_work(const Build *build)
{
    const ExecResult *result = &build->result;
    INFO("Elapsed time: %.3fs, Critical Path: %.2fs, %zu file%s hashed",
         (double)(os_steady_ns() - build->inv->started_ns) / 1e9, result->critical_path_ms / 1e3,
         result->files_hashed, plural(result->files_hashed));
    size_t total = report_processes(result);

    size_t failed = 0;
    for (size_t i = 0; i < result->tests.count; i++) {
        TestStatus status = result->tests.items[i].status;
        failed += status == TEST_FAILED || status == TEST_TIMEOUT;
    }
    if (build->code)
        report(SEVERITY_ERROR, NULL, NO_LOC, "Build did NOT complete successfully");
    else if (failed)
        INFO("Build completed, %zu test%s FAILED, %zu total action%s", failed, plural(failed),
             total, plural(total));
    else
        INFO("Build completed successfully, %zu total action%s", total, plural(total));
}
