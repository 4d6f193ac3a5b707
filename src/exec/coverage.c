#include "exec/coverage.h"

#include "base/fs.h"
#include "base/path.h"
#include "exec/site.h"
#include "os/machine.h"
#include "os/process.h"
#include "os/traits.h"
#include "plan/expand.h"

#define REPORT_DIR "bazel-out/_coverage"

Str coverage_tool_path(Arena *arena, const Plan *plan, const char *name)
{
    U32List tools = {0};
    plan_flatten(arena, plan, plan_info(plan)->coverage_tools, &tools);
    return path_join(arena, path_dirname(plan_file_path(plan, tools.items[0])), str_from(name));
}

bool coverage_drop_report(const ExecRequest *request, Diag *err)
{
    ArenaMark scratch = scratch_begin(NULL);
    Site site = site_of(scratch.arena, request);
    bool ok = fs_remove(site_path(scratch.arena, &site, STR(REPORT_DIR)), err);
    arena_release(scratch);
    return ok;
}

static Str list_inputs(Arena *arena, const ExecResult *result)
{
    Buf list = {.arena = arena};
    for (size_t i = 0; i < result->tests.count; i++) {
        const TestResult *test = &result->tests.items[i];
        for (size_t j = 0; j < test->attempts.count; j++)
            if (test->attempts.items[j].coverage.len)
                buf_format(&list, "%s\n", test->attempts.items[j].coverage.ptr);
    }
    return buf_str(&list);
}

static bool run_merger(const char *const *argv, Str log_path, Diag *err)
{
    OsFile log;
    OsError error = os_open(OS_CWD, log_path.ptr, OS_OPEN_APPEND, &log);
    if (error)
        return fs_fail(err, "write", log_path, error);
    OsProcess *process;
    OsExit end = {0};
    error = os_spawn(&(OsCommand){argv, os_environment(), .out = log, .err = log}, &process);
    if (!error) {
        error = os_wait(process, OS_FOREVER, &end);
        os_process_free(process);
    }
    os_close(log);
    if (error)
        return diag_set(err, "cannot-run", NO_LOC, "cannot run '%s' to merge coverage: %s", argv[0],
                        os_error_text(error));
    return !end.code ||
           diag_set(err, "coverage-report-failed", NO_LOC,
                    "merging coverage failed with exit code %d; see %s", end.code, log_path.ptr);
}

bool coverage_write_report(Arena *arena, const ExecRequest *request, const ExecResult *result,
                           Str *path, Diag *err)
{
    Site site = site_of(arena, request);
    Str link = site_path(arena, &site, coverage_tool_path(arena, request->plan, "lcov.py"));
    char script[OS_PATH_MAX]; /* Python cannot follow every kind of link on Windows */
    OsError error = os_real_path(link.ptr, script);
    if (error)
        return fs_fail(err, "read", link, error);
    Str list = site_path(arena, &site, STR(REPORT_DIR "/lcov_files.tmp"));
    *path = site_path(arena, &site, STR(REPORT_DIR "/_coverage_report.dat"));
    const char *const argv[] = {os_traits.python, "-I", script, list.ptr, path->ptr, NULL};
    Str log = site_path(arena, &site, STR(REPORT_DIR "/merge.log"));
    return fs_write(list, list_inputs(arena, result), 0644, err) && run_merger(argv, log, err);
}
