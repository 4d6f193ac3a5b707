#include "repo/ctx/repository_ctx.h"

#include "base/path.h"
#include "net/url.h"
#include "os/traits.h"
#include "repo/ctx/files.h"
#include "repo/ctx/path.h"
#include "repo/ctx/python.h"
#include "repo/ctx/supplied.h"
#include "repo/network.h"
#include "repo/patch.h"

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
    repo_ctx_watch(ctx, os_traits.copies_files ? INPUT_CONTENT : INPUT_KIND, target);
    *result = VALUE_NONE;
    return check_free(ev, link) &&
           fs_link(target, link, fs_kind(target) != OS_KIND_FILE, eval_diag(ev));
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

static bool call_patch(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    int64_t strip = 0;
    if (value_is_set(args[1]) && (!value_as_int(args[1], &strip) || strip < 0 || strip > INT16_MAX))
        return eval_fail(ev, "'strip' must be a number of folders");
    Str path, text;
    Diff diff = {0};
    *result = VALUE_NONE;
    return ctx_read_file(ev, args[0], "patch_file", args[2], &path, &text) &&
           diff_parse(ctx->arena, sym_intern(path), text, &diff, eval_diag(ev)) &&
           patch_apply(&diff, (unsigned)strip, ctx->dir, eval_diag(ev));
}

/* ---- For git_repository, whose `git` stands where other rules have a download ---- */

static bool call_take_supplied(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    *result = value_bool(ctx->supplied.len > 0);
    return !ctx->supplied.len || supplied_checkout(ctx, string_str(args[0]), eval_diag(ev));
}

static bool fail_clone(Eval *ev, Str remote, Str revision, Str reason)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    Str shown = url_shown(ctx->arena, remote);
    diag_set(&ctx->unavailable, DIAG_DOWNLOAD_FAILED, NO_LOC, "cannot get the revision " STR_FMT,
             STR_ARG(revision));
    diag_note(&ctx->unavailable, NO_LOC, "%s: %s", shown.ptr,
              str_replace(ctx->arena, str_trim(reason), remote, shown).ptr);
    *eval_diag(ev) = ctx->unavailable;
    return false;
}

static bool call_fail_clone(Eval *ev, UNUSED Value self, const Value *args, UNUSED Value *result)
{
    return fail_clone(ev, string_str(args[0]), string_str(args[1]), string_str(args[2]));
}

static bool call_allow_clone(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Str remote = string_str(args[0]);
    if (!remote.len)
        return eval_fail(ev, "'remote' is empty");
    const NetConfig *config = repo_net_config(eval_task(ev), eval_diag(ev));
    bool is_local = path_is_absolute(remote) || str_starts_with(remote, STR("file://"));
    *result = VALUE_NONE;
    return config && (is_local || !config->offline ||
                      fail_clone(ev, remote, string_str(args[1]), STR("downloads are off")));
}

static const Field fields[] = {
    {"attr", get_attr},
    {"name", get_name},
    {"original_name", get_original_name},
    {"workspace_root", get_workspace_root},
    {0},
};

static const Param path_params[] = {{"path", 0, P_REQUIRED}, {0}};

/* Its arguments serve a cache of repositories that workspaces share, which Thyme does not have. */
static bool call_metadata(UNUSED Eval *ev, UNUSED Value self, UNUSED const Value *args,
                          Value *result)
{
    static const Type type = {.name = "repo_metadata"};
    static const Object metadata = OBJECT_STATIC(&type);
    *result = value_object(&metadata);
    return true;
}

static const Builtin methods[] = {
    {"_allow_clone", call_allow_clone,
     (const Param[]){{"remote", T_STRING, P_REQUIRED}, {"revision", T_STRING, P_REQUIRED}, {0}}},
    {"_fail_clone", call_fail_clone,
     (const Param[]){{"remote", T_STRING, P_REQUIRED},
                     {"revision", T_STRING, P_REQUIRED},
                     {"reason", T_STRING, P_REQUIRED},
                     {0}}},
    {"_inform", ctx_inform, (const Param[]){{"text", T_STRING, P_REQUIRED}, {0}}},
    {"_probe_python", ctx_probe_python, path_params},
    {"_take_supplied", call_take_supplied, (const Param[]){{"folder", T_STRING, P_REQUIRED}, {0}}},
    {"delete", call_delete, path_params},
    {"patch", call_patch,
     (const Param[]){
         {"patch_file", 0, P_REQUIRED}, {"strip", T_INT}, {"watch_patch", T_STRING, P_NAMED}, {0}}},
    {"rename", call_rename, (const Param[]){{"src", 0, P_REQUIRED}, {"dst", 0, P_REQUIRED}, {0}}},
    {"repo_metadata", call_metadata,
     (const Param[]){
         {"reproducible", T_BOOL, P_NAMED}, {"attrs_for_reproducibility", T_DICT, P_NAMED}, {0}}},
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
