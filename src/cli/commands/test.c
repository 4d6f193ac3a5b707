#include "cli/build.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/test_report.h"

/* A fault of the build outranks the tests' own results. */
static ExitCode conclude(Build *build)
{
    Diag err;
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
    if (!build_patterns(inv, &patterns, &err))
        return console_fail(&err);

    Build build = {inv};
    if (build_analyse(&build, patterns, GOAL_TEST))
        build_execute(&build);
    ExitCode code = build_close_logs(&build, conclude(&build));
    build_free(&build);
    return code;
}
