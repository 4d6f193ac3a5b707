/* What a build leaves for other programs to read: an execution log, a profile and build events. */
#ifndef THYME_TOOLS_LOGS_BUILD_LOG_H
#define THYME_TOOLS_LOGS_BUILD_LOG_H

#include "base/json.h"
#include "exec/exec.h"
#include "options/options.h"
#include "os/file.h"

typedef struct {
    Str message, mnemonic, target, output;
    Runner runner;
    int exit_code;
    bool is_test;
    int64_t start_ns, end_ns;
    ActionId action;
    TargetId owner;
} LoggedRun;

typedef VEC(LoggedRun) LoggedRuns;

/* Set the fields down to `started_ns`, and the later ones as the build goes. Times are by
 * os_steady_ns, and an empty path is not written. */
typedef struct {
    Str events_path, profile_path, execution_path;
    const Options *options;
    const Layout *layout;
    Str uuid;
    int64_t started_ns;

    StrList patterns;
    int64_t analysed_ns, executed_ns;
    const Plan *plan;         /* NULL if analysis failed */
    const ExecResult *result; /* NULL if nothing was run */

    LoggedRuns runs;
    OsFile execution_file;
    Diag execution_fault;
} BuildLog;

/* Empties the files, so that a wrong path shows before the build and no old log outlasts it. */
MUST_USE bool build_log_open(BuildLog *log, Diag *err);

/* For ExecListener.ran. The execution log needs ExecRequest.stages_inputs. */
void build_log_add(BuildLog *log, const ExecRun *run);

MUST_USE bool build_log_close(BuildLog *log, ExitCode code, Diag *err);

/* First to last. Needs the plan. */
LoggedRuns critical_path(Arena *arena, const BuildLog *log);

/* The formats. */
json_t *execution_log_entry(const ExecRun *run);
json_t *profile_json(const BuildLog *log);
MUST_USE bool build_events_write(const BuildLog *log, ExitCode code, Buf *out, Diag *err);

#endif
