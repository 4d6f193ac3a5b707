/* The shared methods that find and run programs, and read their environment. */
#include "base/limits.h"
#include "base/path.h"
#include "os/machine.h"
#include "os/process.h"
#include "repo/ctx/ctx.h"
#include "repo/ctx/path.h"
#include "repo/marker.h"
#include "repo/settings.h"

enum { DEFAULT_TIMEOUT_S = 600, POLL_MS = 100, TIMED_OUT = 256, NOT_STARTED = 1 };

static bool call_getenv(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    Str value;
    inputs_add(&ctx->inputs, INPUT_VARIABLE, string_str(args[0]));
    if (settings_getenv(ctx->task, string_str(args[0]), &value))
        *result = string_new(eval_heap(ev), value);
    else
        *result = value_is_set(args[1]) ? args[1] : VALUE_NONE;
    return true;
}

/* Only absolute folders count: the others would depend on where the user stands. */
static Str search(Arena *arena, Str name, Str search_path)
{
    for (Str rest = search_path, dir; str_next(&rest, os_path_list_separator(), &dir);) {
        Str found = path_is_absolute(dir) ? fs_which(arena, name, dir) : (Str){0};
        if (found.len)
            return found;
    }
    return (Str){0};
}

static Str which(RepoCtx *ctx, Str name)
{
    Str search_path = {0};
    inputs_add(&ctx->inputs, INPUT_WHICH, name);
    settings_getenv(ctx->task, STR("PATH"), &search_path);
    return search(ctx->arena, name, search_path);
}

static bool call_which(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    Str name = string_str(args[0]);
    if (!name.len || str_find_char(name, '/') != STR_NPOS || str_find_char(name, '\\') != STR_NPOS)
        return eval_fail(ev, "which() takes a program's bare name, not '" STR_FMT "'",
                         STR_ARG(name));
    Str found = which(ctx, name);
    *result = found.len ? path_value(eval_heap(ev), path_normalize(ctx->arena, found)) : VALUE_NONE;
    return true;
}

static bool call_report_progress(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Str status = arg_string(args[0]);
    report(SEVERITY_PROGRESS, NULL, NO_LOC, "Fetching @%s: " STR_FMT,
           sym_cstr(eval_repo_ctx(ev)->name), STR_ARG(status));
    *result = VALUE_NONE;
    return true;
}

/* ---- execute ---- */

typedef VEC(const char *) CStrings;

typedef struct {
    Object header;
    Value code, out, err;
} ExecResult;

static const Type exec_result_type;

static bool get_return_code(UNUSED Eval *ev, Value self, Value *result)
{
    *result = ((const ExecResult *)value_as(self, &exec_result_type))->code;
    return true;
}

static bool get_stdout(UNUSED Eval *ev, Value self, Value *result)
{
    *result = ((const ExecResult *)value_as(self, &exec_result_type))->out;
    return true;
}

static bool get_stderr(UNUSED Eval *ev, Value self, Value *result)
{
    *result = ((const ExecResult *)value_as(self, &exec_result_type))->err;
    return true;
}

static void exec_result_visit(void *self, Visitor *visitor)
{
    ExecResult *result = self;
    visitor->visit(visitor, &result->out);
    visitor->visit(visitor, &result->err);
}

static const Type exec_result_type = {
    .name = "exec_result",
    .fields =
        (const Field[]){
            {"return_code", get_return_code}, {"stderr", get_stderr}, {"stdout", get_stdout}, {0}},
    .visit = exec_result_visit,
};

static bool make_arguments(Eval *ev, Value list, CStrings *argv)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    ValueSpan items = sequence_items(list);
    if (!items.count)
        return eval_fail(ev, "execute() needs a program to run");
    for (size_t i = 0; i < items.count; i++) {
        Str word;
        if (value_is_string(items.items[i]))
            word = string_str(items.items[i]);
        else if (!repo_ctx_path(ev, items.items[i], "each argument", &word))
            return false;
        vec_push(ctx->arena, argv, str_cstr(ctx->arena, word));
    }
    vec_push(ctx->arena, argv, NULL);
    return true;
}

/* `changes` maps a name to its value, or to None to remove it. */
static bool make_environment(Eval *ev, Value changes, CStrings *env)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    Value all = settings_environment(ctx->task, eval_heap(ev));
    Value name, value;
    for (size_t at = 0; dict_next(changes, &at, &name, &value);) {
        if (!value_is_string(name) || !value_has_type(value, T_STRING | T_NONE))
            return eval_fail(ev, "'environment' must map strings to strings, not %s to %s",
                             value_type_name(name), value_type_name(value));
        dict_set(eval_heap(ev), all, name, value);
    }
    for (size_t at = 0; dict_next(all, &at, &name, &value);) {
        if (value_is_none(value))
            continue;
        Str entry = str_format(ctx->arena, STR_FMT "=" STR_FMT, STR_ARG(string_str(name)),
                               STR_ARG(string_str(value)));
        vec_push(ctx->arena, env, entry.ptr);
    }
    vec_push(ctx->arena, env, NULL);
    return true;
}

/* An installed program counts by its size and time, and one of the user's by its content. */
static void watch_program(RepoCtx *ctx, Str program, Str dir, Value changes)
{
    if (path_dirname(program).len) {
        program = path_normalize(ctx->arena, path_join(ctx->arena, dir, program));
        Str found = fs_which(ctx->arena, path_basename(program), path_dirname(program));
        program = found.len ? found : program;
    } else {
        Value own_path = value_is_set(changes) ? dict_get_str(changes, STR("PATH")) : VALUE_UNSET;
        program = value_is_set(own_path) ? search(ctx->arena, program, arg_string(own_path))
                                         : which(ctx, program);
    }
    const Layout *layout = task_layout(ctx->task);
    bool is_source = path_is_under(program, layout->workspace, NULL) ||
                     path_is_under(program, layout->external, NULL);
    if (program.len)
        repo_ctx_watch(ctx, is_source ? INPUT_CONTENT : INPUT_PROGRAM, program);
}

static bool is_too_large_to_read(OsFile file)
{
    OsStat stat;
    return os_file_stat(file, &stat) == OS_OK && stat.size > MIB(LIMIT_FILE_MIB);
}

/* Gives the exit code, or TIMED_OUT. An interrupt ends the child too, and so does printing more
 * than could be read back. */
static int wait_for(OsProcess *process, const OsCommand *command, double timeout_s)
{
    int64_t start = os_steady_ns();
    bool timed_out = false;
    OsExit exit = {0};
    while (os_wait(process, POLL_MS, &exit) == OS_TIMEOUT) {
        timed_out = (double)(os_steady_ns() - start) > timeout_s * 1e9;
        if (timed_out || os_interrupted() || is_too_large_to_read(command->out) ||
            is_too_large_to_read(command->err))
            os_kill_tree(process);
    }
    os_process_free(process);
    return timed_out ? TIMED_OUT : exit.code;
}

typedef struct {
    Str path;
    OsFile file;
} Capture;

static bool capture_open(RepoCtx *ctx, const char *suffix, Capture *capture, Diag *err)
{
    capture->path = marker_sibling(ctx->arena, ctx->dir, suffix);
    OsError error = os_open(OS_CWD, capture->path.ptr, OS_OPEN_WRITE, &capture->file);
    return error == OS_OK || fs_fail(err, "write", capture->path, error);
}

static bool capture_close(Eval *ev, const Capture *capture, Value *text)
{
    ArenaMark scratch = scratch_begin(NULL);
    Str bytes;
    os_close(capture->file);
    bool ok = fs_read(scratch.arena, capture->path, &bytes, eval_diag(ev));
    ok = fs_remove(capture->path, eval_diag(ev)) && ok;
    if (ok)
        *text = string_new(eval_heap(ev), bytes);
    arena_release(scratch);
    return ok;
}

static bool run(Eval *ev, OsCommand *command, double timeout_s, ExecResult *result)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    Capture out, err;
    if (!capture_open(ctx, "stdout", &out, eval_diag(ev)))
        return false;
    if (!capture_open(ctx, "stderr", &err, eval_diag(ev))) {
        os_close(out.file);
        return false;
    }
    command->out = out.file;
    command->err = err.file;
    command->starts_afresh = true;
    OsProcess *process;
    OsError error = os_spawn(command, &process);
    task_wait_begin(ctx->task);
    int code = error == OS_OK ? wait_for(process, command, timeout_s) : NOT_STARTED;
    task_wait_end(ctx->task);
    bool ok = capture_close(ev, &out, &result->out);
    ok = capture_close(ev, &err, &result->err) && ok;

    result->code = value_int(code);
    if (error != OS_OK)
        result->err = string_new(eval_heap(ev), str_format(ctx->arena, "cannot run '%s': %s\n",
                                                           command->argv[0], os_error_text(error)));
    else if (code == TIMED_OUT)
        result->err = string_new(eval_heap(ev), STR("Timed out"));
    return ok && !repo_ctx_interrupted(eval_diag(ev));
}

static void show(Value text)
{
    Str shown = str_trim(string_str(text));
    if (shown.len)
        report(SEVERITY_INFO, NULL, NO_LOC, STR_FMT, STR_ARG(shown));
}

enum { EXEC_ARGUMENTS, EXEC_TIMEOUT, EXEC_ENVIRONMENT, EXEC_QUIET, EXEC_DIR, EXEC_WATCH };

static const Param execute_params[] = {
    [EXEC_ARGUMENTS] = {"arguments", T_SEQUENCE, P_REQUIRED},
    [EXEC_TIMEOUT] = {"timeout", T_INT},
    [EXEC_ENVIRONMENT] = {"environment", T_DICT},
    [EXEC_QUIET] = {"quiet", T_BOOL},
    [EXEC_DIR] = {"working_directory", T_STRING},
    /* For a built-in rule that watches just what matters about the program. */
    [EXEC_WATCH] = {"_watch", T_BOOL, P_NAMED},
    {0},
};

static bool call_execute(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    int64_t timeout_s = DEFAULT_TIMEOUT_S;
    if (value_is_set(args[EXEC_TIMEOUT]) && !value_as_int(args[EXEC_TIMEOUT], &timeout_s))
        return eval_fail(ev, "'timeout' is too large");
    Str dir =
        path_normalize(ctx->arena, path_join(ctx->arena, ctx->dir, arg_string(args[EXEC_DIR])));
    CStrings argv = {0}, env = {0};
    double factor;
    if (!make_arguments(ev, args[EXEC_ARGUMENTS], &argv) ||
        !make_environment(ev, args[EXEC_ENVIRONMENT], &env) ||
        !settings_factor(ctx->task, FLAG_SCALE_TIMEOUTS, &factor, eval_diag(ev)) ||
        !fs_make_dirs(dir, eval_diag(ev)))
        return false;
    if (arg_bool(args[EXEC_WATCH], true))
        watch_program(ctx, str_from(argv.items[0]), dir, args[EXEC_ENVIRONMENT]);

    OsCommand command = {.argv = argv.items, .env = env.items, .dir = str_cstr(ctx->arena, dir)};
    ExecResult *outcome = heap_new(eval_heap(ev), &exec_result_type, sizeof *outcome);
    if (!run(ev, &command, (double)timeout_s * factor, outcome))
        return false;
    if (!arg_bool(args[EXEC_QUIET], true)) {
        show(outcome->out);
        show(outcome->err);
    }
    *result = value_object(outcome);
    return true;
}

const Builtin ctx_program_methods[] = {
    {"execute", call_execute, execute_params},
    {"getenv", call_getenv,
     (const Param[]){{"name", T_STRING, P_REQUIRED}, {"default", T_STRING | T_NONE}, {0}}},
    {"report_progress", call_report_progress, (const Param[]){{"status", T_STRING}, {0}}},
    {"which", call_which, (const Param[]){{"program", T_STRING, P_REQUIRED}, {0}}},
    {0},
};
