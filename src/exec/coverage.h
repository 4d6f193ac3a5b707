/* Coverage as execution sees it. Scripts of @bazel_tools//tools/test do the work: one runs around
 * each test, wherever that runs, so coverage.dat is sandboxed and cached as test.log is. */
#ifndef THYME_EXEC_COVERAGE_H
#define THYME_EXEC_COVERAGE_H

#include "exec/exec.h"

/* A transition may have turned coverage off for one test. */
static inline bool coverage_is_collected(const Plan *plan, TargetId test)
{
    return plan_info(plan)->coverage_tools && plan_target(plan, test)->coverage_manifest;
}

/* Of one of those scripts, from the execution root. */
Str coverage_tool_path(Arena *arena, const Plan *plan, const char *name);

/* The combined report is never reused, so it cannot be stale. Writing it merges the coverage of the
 * runs that passed, and gives its absolute path. */
MUST_USE bool coverage_drop_report(const ExecRequest *request, Diag *err);
MUST_USE bool coverage_write_report(Arena *arena, const ExecRequest *request,
                                    const ExecResult *result, Str *path, Diag *err);

#endif
