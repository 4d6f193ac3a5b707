#include "probe/run.h"

#include "base/fs.h"
#include "base/path.h"
#include "os/machine.h"
#include "os/process.h"
#include "os/traits.h"

enum { POLL_MS = 100 };

bool probe_temp_dir(Arena *arena, Str *path, Diag *err)
{
    Str parent = str_from(os_temp_dir());
    OsError error;
    do {
        *path = str_format(arena, STR_FMT "/thyme-%lu-%llx", STR_ARG(parent),
                           (unsigned long)os_process_id(), (unsigned long long)os_steady_ns());
        error = os_make_dir(OS_CWD, path->ptr);
    } while (error == OS_EXISTS);
    return !error || fs_fail(err, "make the folder", *path, error);
}

static bool wait_for(OsProcess *process, Str program, unsigned timeout_s, int *code, Diag *err)
{
    int64_t start = os_steady_ns();
    bool timed_out = false;
    OsExit exit = {0};
    while (os_wait(process, POLL_MS, &exit) == OS_TIMEOUT) {
        timed_out = timeout_s && (os_steady_ns() - start) / 1000000000 >= timeout_s;
        if (timed_out || os_interrupted())
            os_kill_tree(process);
    }
    os_process_free(process);
    *code = exit.code;
    if (os_interrupted()) {
        diag_set(err, "interrupted", NO_LOC, "interrupted");
        err->exit_code = EXIT_INTERRUPTED;
        return false;
    }
    return !timed_out ||
           diag_set(err, "program-hangs", NO_LOC, "'" STR_FMT "' gave no answer in %u s",
                    STR_ARG(program), timeout_s);
}

static bool open_capture(Str path, OsFile *file, Diag *err)
{
    OsError error = os_open(OS_CWD, path.ptr, OS_OPEN_NEW, file);
    return !error || fs_fail(err, "write", path, error);
}

static bool capture(Arena *arena, Str dir, const char *working_dir, StrList words,
                    unsigned timeout_s, ProbeOutput *out, Diag *err)
{
    const char **argv = ARENA_ARRAY(arena, const char *, words.count + 1);
    for (size_t i = 0; i < words.count; i++)
        argv[i] = str_cstr(arena, words.items[i]);
    Str out_path = path_join(arena, dir, STR("out")), err_path = path_join(arena, dir, STR("err"));
    OsCommand command = {argv, os_environment(), working_dir};
    if (!open_capture(out_path, &command.out, err))
        return false;
    if (!open_capture(err_path, &command.err, err)) {
        os_close(command.out);
        return false;
    }
    OsProcess *process;
    OsError error = os_spawn(&command, &process);
    os_close(command.out);
    os_close(command.err);
    if (error)
        return fs_fail(err, "run", words.items[0], error);
    return wait_for(process, words.items[0], timeout_s, &out->code, err) &&
           fs_read(arena, out_path, &out->out, err) && fs_read(arena, err_path, &out->err, err);
}

bool probe_run_in(Arena *arena, const char *working_dir, StrList argv, unsigned timeout_s,
                  ProbeOutput *out, Diag *err)
{
    Str dir;
    if (!probe_temp_dir(arena, &dir, err))
        return false;
    bool ok = capture(arena, dir, working_dir, argv, timeout_s, out, err);
    Diag leftover;
    return fs_remove(dir, ok ? err : &leftover) && ok;
}

bool probe_run(Arena *arena, StrList argv, unsigned timeout_s, ProbeOutput *out, Diag *err)
{
    return probe_run_in(arena, NULL, argv, timeout_s, out, err);
}
