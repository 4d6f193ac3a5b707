#include "repo/ctx/repository_ctx.h"

#include "base/path.h"
#include "repo/ctx/files.h"
#include "repo/ctx/path.h"

typedef struct {
    Object header;
    const RepoDef *def;
    Value attr;
} RepositoryCtx;

static const Type repository_ctx_type;

static const RepositoryCtx *object_of(Value self)
{
    return value_as(self, &repository_ctx_type);
}

static bool get_attr(UNUSED Eval *ev, Value self, Value *result)
{
    *result = object_of(self)->attr;
    return true;
}

static bool get_name(UNUSED Eval *ev, Value self, Value *result)
{
    *result = string_of_sym(object_of(self)->def->name);
    return true;
}

static bool get_original_name(UNUSED Eval *ev, Value self, Value *result)
{
    *result = string_of_sym(object_of(self)->def->original_name);
    return true;
}

static bool get_workspace_root(Eval *ev, UNUSED Value self, Value *result)
{
    *result = path_value(eval_heap(ev), task_layout(eval_task(ev))->workspace);
    return true;
}

static bool is_present(Arena *arena, Str path)
{
    OsStat stat;
    return os_lstat(OS_CWD, str_cstr(arena, path), &stat) == OS_OK;
}

static bool call_delete(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Str path;
    if (!repo_ctx_own_path(ev, args[0], "path", &path))
        return false;
    *result = value_bool(is_present(eval_repo_ctx(ev)->arena, path));
    return fs_remove(path, eval_diag(ev));
}

static bool check_free(Eval *ev, Str path)
{
    return !is_present(eval_repo_ctx(ev)->arena, path) ||
           eval_fail(ev, "cannot make '" STR_FMT "': it exists already", STR_ARG(path));
}

static bool call_rename(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Arena *arena = eval_repo_ctx(ev)->arena;
    Str from, to;
    if (!repo_ctx_own_path(ev, args[0], "src", &from) ||
        !repo_ctx_own_path(ev, args[1], "dst", &to) || !check_free(ev, to) ||
        !fs_make_dirs(path_dirname(to), eval_diag(ev)))
        return false;
    OsError error = os_rename(str_cstr(arena, from), str_cstr(arena, to));
    *result = VALUE_NONE;
    return error == OS_OK ||
           eval_fail(ev, "cannot rename '" STR_FMT "': %s", STR_ARG(from), os_error_text(error));
}

static bool call_symlink(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    Str target, link;
    if (!repo_ctx_path(ev, args[0], "target", &target) ||
        !repo_ctx_own_path(ev, args[1], "link_name", &link))
        return false;
    /* The repository itself may become a link, while it is still empty. */
    if (str_equal(link, ctx->dir))
        os_remove_dir(OS_CWD, str_cstr(ctx->arena, link));
    repo_ctx_watch(ctx, INPUT_KIND, target);
    *result = VALUE_NONE;
    return check_free(ev, link) &&
           fs_link(target, link, fs_kind(target) == OS_KIND_DIR, eval_diag(ev));
}

static bool call_template(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Str path, text;
    if (!ctx_read_file(ev, args[1], "template", args[4], &path, &text))
        return false;
    Value from, to;
    for (size_t at = 0; dict_next(args[2], &at, &from, &to);) {
        if (!value_is_string(from) || !value_is_string(to))
            return eval_fail(ev, "'substitutions' must map strings to strings, not %s to %s",
                             value_type_name(from), value_type_name(to));
        if (string_str(from).len)
            text = str_replace(heap_arena(eval_heap(ev)), text, string_str(from), string_str(to));
    }
    *result = VALUE_NONE;
    return ctx_write_file(ev, args[0], text, arg_bool(args[3], true));
}

static bool call_watch_tree(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Str path;
    if (!repo_ctx_path(ev, args[0], "path", &path))
        return false;
    if (fs_kind(path) != OS_KIND_DIR)
        return eval_fail(ev, "cannot watch '" STR_FMT "' as a tree: it is not a folder",
                         STR_ARG(path));
    *result = VALUE_NONE;
    return repo_ctx_watch_as(ev, string_of_sym(SYM("yes")), INPUT_TREE, path);
}

static const Field fields[] = {
    {"attr", get_attr},
    {"name", get_name},
    {"original_name", get_original_name},
    {"workspace_root", get_workspace_root},
    {0},
};

static const Param path_params[] = {{"path", 0, P_REQUIRED}, {0}};

static const Builtin methods[] = {
    {"delete", call_delete, path_params},
    {"rename", call_rename, (const Param[]){{"src", 0, P_REQUIRED}, {"dst", 0, P_REQUIRED}, {0}}},
    {"symlink", call_symlink,
     (const Param[]){{"target", 0, P_REQUIRED}, {"link_name", 0, P_REQUIRED}, {0}}},
    {"template", call_template,
     (const Param[]){{"path", 0, P_REQUIRED},
                     {"template", 0, P_REQUIRED},
                     {"substitutions", T_DICT},
                     {"executable", T_BOOL},
                     {"watch_template", T_STRING, P_NAMED},
                     {0}}},
    {"watch_tree", call_watch_tree, path_params},
    {0},
};

static void visit(void *self, Visitor *visitor)
{
    visitor->visit(visitor, &((RepositoryCtx *)self)->attr);
}

static const Type repository_ctx_type = {
    .name = "repository_ctx",
    .fields = fields,
    .methods = methods,
    .visit = visit,
    .get_attr = repo_ctx_get_attr,
    .attr_names = repo_ctx_attr_names,
};

bool repository_ctx_run(RepoCtx *ctx, const RepoDef *def, Diag *err)
{
    report(SEVERITY_PROGRESS, NULL, NO_LOC, "Fetching @%s", sym_cstr(def->name));
    for (size_t i = 0; i < def->rule->environ.count; i++)
        inputs_add(&ctx->inputs, INPUT_VARIABLE, def->rule->environ.items[i]);

    RepoHost host = {.base = {ctx->task}, .ctx = ctx};
    Eval *ev = eval_begin((EvalHost){&repo_host_kind, &host});
    RepositoryCtx *object = heap_new(eval_heap(ev), &repository_ctx_type, sizeof *object);
    object->def = def;
    object->attr = repo_def_struct(eval_heap(ev), def);
    Value ignored;
    bool ok = repo_ctx_call(ev, def->rule->implementation, value_object(object), &ignored);
    if (!ok)
        *err = *eval_diag(ev);
    eval_end(ev);
    return ok;
}
