/* The shared methods that name, read and write files. */
#include "repo/ctx/files.h"

#include "repo/ctx/path.h"

bool ctx_read_file(Eval *ev, Value source, const char *what, Value watch, Str *path, Str *text)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    Label label;
    bool found = value_as_label(source, &label)
                     ? repo_ctx_label_path(ctx, label, path, eval_diag(ev))
                     : repo_ctx_path(ev, source, what, path);
    if (!found || !repo_ctx_watch_as(ev, watch, INPUT_CONTENT, *path))
        return false;
    if (fs_read(heap_arena(eval_heap(ev)), *path, text, eval_diag(ev)))
        return true;
    eval_diag(ev)->exit_code = EXIT_BUILD_FAILED;
    return false;
}

bool ctx_write_file(Eval *ev, Value target, Str text, bool executable)
{
    Str path;
    return repo_ctx_own_path(ev, target, "path", &path) &&
           fs_write(path, text, executable ? 0755 : 0644, eval_diag(ev));
}

static bool call_file(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    *result = VALUE_NONE;
    return ctx_write_file(ev, args[0], arg_string(args[1]), arg_bool(args[2], true));
}

static bool call_path(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Str path;
    if (!repo_ctx_path(ev, args[0], "path", &path))
        return false;
    *result = path_value(eval_heap(ev), path);
    return true;
}

static bool call_read(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Str path, text;
    if (!ctx_read_file(ev, args[0], "path", args[1], &path, &text))
        return false;
    *result = string_new(eval_heap(ev), text);
    return true;
}

static bool call_watch(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Str path;
    *result = VALUE_NONE;
    return repo_ctx_path(ev, args[0], "path", &path) &&
           repo_ctx_watch_as(ev, string_of_sym(SYM("yes")), INPUT_CONTENT, path);
}

static const Param path_params[] = {{"path", 0, P_REQUIRED}, {0}};

const Builtin ctx_file_methods[] = {
    {"file", call_file,
     (const Param[]){{"path", 0, P_REQUIRED},
                     {"content", T_STRING},
                     {"executable", T_BOOL},
                     {"legacy_utf8", T_BOOL}, /* strings are bytes, and are written as they are */
                     {0}}},
    {"path", call_path, path_params},
    {"read", call_read,
     (const Param[]){{"path", 0, P_REQUIRED}, {"watch", T_STRING, P_NAMED}, {0}}},
    {"watch", call_watch, path_params},
    {0},
};
