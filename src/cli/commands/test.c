#include "cli/build.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/test_report.h"
#include "exec/coverage.h"

static bool check_coverage_options(const Options *options, Diag *err)
{
    static const FlagId tools[] = {FLAG_COVERAGE_OUTPUT_GENERATOR, FLAG_COVERAGE_REPORT_GENERATOR,
                                   FLAG_COVERAGE_SUPPORT};
    if (!options_bool(options, FLAG_COLLECT_CODE_COVERAGE))
        return true;
    for (size_t i = 0; i < ARRAY_LEN(tools); i++) {
        Str label = options_string(options, tools[i]);
        if (!label.len || str_find(label, STR("@bazel_tools//")) != STR_NPOS ||
            str_find(label, STR("@remote_coverage_tools//")) != STR_NPOS)
            continue;
        diag_usage(err, "unsupported-flag", options_loc(options, tools[i]),
                   "--%s=" STR_FMT " is not supported: Thyme has its own tools for coverage",
                   flag_info(tools[i])->name, STR_ARG(label));
        return diag_fix(err, "pass --%s=, and convert the lcov report afterwards",
                        flag_info(tools[i])->name);
    }
    return true;
}

static void combine_coverage(Build *build)
{
    if (!plan_info(build->plan)->coverage_tools)
        return;
    Diag err;
    Str path = {0};
    bool is_wanted = str_is(options_string(build->inv->options, FLAG_COMBINED_REPORT), "lcov");
    if (!coverage_drop_report(&build->request, &err) ||
        (is_wanted && !build->result.interrupted &&
         !coverage_write_report(arena_forever(), &build->request, &build->result, &path, &err)))
        build_add_error(build, &err);
    else if (path.len)
        report(SEVERITY_INFO, NULL, NO_LOC, "LCOV coverage report is located at %s", path.ptr);
}

/* A fault of the build outranks the tests' own results. */
static ExitCode conclude(Build *build)
{
    Diag err;
    if (build->has_executed)
        combine_coverage(build);
    ExitCode code = build_summarize(build);
    if (!build->has_executed) {
        if (code)
            return code;
        diag_set(&err, "tests-not-built", options_loc(build->inv->options, FLAG_BUILD),
                 "no test can run under --nobuild");
        return console_fail(&err);
    }
    ExitCode verdict = test_report_summary(build->inv->options, build->plan, &build->result);
    if (!code && verdict == EXIT_NO_TESTS)
        report(SEVERITY_ERROR, "no-tests", NO_LOC,
               "No test targets were found: the patterns and filters leave none");
    return code ? code : verdict;
}

ExitCode command_test(Invocation *inv)
{
    Diag err;
    StrList patterns;
    if (!build_patterns(inv, &patterns, &err) || !check_coverage_options(inv->options, &err))
        return console_fail(&err);

    Build build = {inv};
    if (build_analyse(&build, patterns, GOAL_TEST))
        build_execute(&build);
    ExitCode code = build_close_logs(&build, conclude(&build));
    build_free(&build);
    return code;
}
