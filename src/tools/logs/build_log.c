#include "tools/logs/build_log.h"

#include "base/fs.h"
#include "exec/strategy.h"

static bool write_file(Str path, Str text, Diag *err)
{
    OsFile file;
    OsError error = os_open(OS_CWD, path.ptr, OS_OPEN_WRITE, &file);
    if (!error) {
        error = os_write(file, text.ptr, text.len);
        OsError closing = os_close(file);
        error = error ? error : closing;
    }
    return !error || fs_fail(err, "write", path, error);
}

bool build_log_open(BuildLog *log, Diag *err)
{
    log->execution_file = OS_NO_FILE;
    if ((log->events_path.len && !write_file(log->events_path, STR(""), err)) ||
        (log->profile_path.len && !write_file(log->profile_path, STR(""), err)))
        return false;
    Str path = log->execution_path;
    OsError error =
        path.len ? os_open(OS_CWD, path.ptr, OS_OPEN_WRITE, &log->execution_file) : OS_OK;
    return !error || fs_fail(err, "write", path, error);
}

/* Each entry goes out at once, as all of them together can be gigabytes. */
static void log_execution(BuildLog *log, const ExecRun *run)
{
    Buf text = {0};
    if (json_append(&text, execution_log_entry(run), JSON_INDENT(2), &log->execution_fault)) {
        OsError error = os_write(log->execution_file, text.ptr, text.len);
        if (error)
            fs_fail(&log->execution_fault, "write", log->execution_path, error);
    }
    buf_free(&text);
}

void build_log_add(BuildLog *log, const ExecRun *run)
{
    Arena *arena = arena_forever();
    const Spawn *spawn = &run->job->spawn;
    if (log->execution_path.len && !log->execution_fault.name)
        log_execution(log, run);
    if (log->events_path.len || log->profile_path.len)
        vec_push(
            arena, &log->runs,
            (LoggedRun){str_copy(arena, run->message), spawn->mnemonic, spawn->target,
                        str_copy(arena, spawn->log.len ? spawn->log : spawn->outputs.items[0].path),
                        run->runner, run->job->result.exit_code, !run->action, run->start_ns,
                        run->end_ns, run->action, run->owner});
}

bool build_log_close(BuildLog *log, ExitCode code, Diag *err)
{
    os_close(log->execution_file);
    log->execution_file = OS_NO_FILE;
    Buf events = {0}, profile = {0};
    bool ok =
        (!log->events_path.len || (build_events_write(log, code, &events, err) &&
                                   write_file(log->events_path, buf_str(&events), err))) &&
        (!log->profile_path.len || (json_append(&profile, profile_json(log), JSON_COMPACT, err) &&
                                    write_file(log->profile_path, buf_str(&profile), err)));
    buf_free(&events);
    buf_free(&profile);
    if (ok && log->execution_fault.name)
        *err = log->execution_fault;
    return ok && !log->execution_fault.name;
}
