/* The steps of a build, for the commands that are made of them:
 *
 *     Build build = {inv};
 *     if (build_analyse(&build, patterns, goal))
 *         build_execute(&build);
 *     code = build_summarize(&build);
 *     build_free(&build);
 *
 * Each step reports its own errors, and the first of them decides the exit code. */
#ifndef THYME_CLI_BUILD_H
#define THYME_CLI_BUILD_H

#include "analysis/analysis.h"
#include "cli/front.h"
#include "remote/remote.h"
#include "tools/logs/build_log.h"

typedef struct {
    Invocation *inv;
    const char *trial_name; /* if set, stored plans are left alone, and this one is not kept */
    bool only_looks;        /* keeps going, and leaves build_check_options to the caller */
    Goal goal;
    Front front; /* opened only if no stored plan will do */
    Plan *plan;
    Remote *remote;
    ExecRequest request;
    ExecResult result; /* valid if `has_executed` */
    bool has_executed;
    BuildLog log;
    ExitCode code;
} Build;

/* The command's arguments, or the lines of --target_pattern_file. */
MUST_USE bool build_patterns(const Invocation *inv, StrList *patterns, Diag *err);

/* Refuses flags that Thyme lacks, and bad values of those for execution. */
MUST_USE bool build_check_options(Build *build, Diag *err);

/* Checks the options, takes the lock, and finds or makes the plan. True if there is a plan, which
 * after errors under --keep_going is a partial one. */
MUST_USE bool build_analyse(Build *build, StrList patterns, Goal goal);

/* Runs the plan, unless --nobuild is given, and lists the outputs. */
void build_execute(Build *build);

/* Reports an error of the command's own. */
void build_add_error(Build *build, const Diag *err);

/* Prints how much was done, and gives the exit code. Tests that failed do not count in it, so
 * `test` closes the logs itself. */
ExitCode build_summarize(Build *build);

/* Writes the logs that flags ask for. Gives `code`, or that of a fault in doing so. */
ExitCode build_close_logs(Build *build, ExitCode code);

void build_free(Build *build);

#endif
