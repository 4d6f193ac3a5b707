#include "repo/ctx/ctx.h"

#include "base/path.h"
#include "os/machine.h"
#include "os/process.h"
#include "repo/ctx/path.h"
#include "repo/fetch.h"
#include "repo/settings.h"

RepoCtx repo_ctx_make(Task *task, Sym name, Str dir)
{
    return (RepoCtx){
        .task = task, .arena = task_arena(task), .name = name, .dir = dir, .inputs = {task}};
}

RepoCtx *eval_repo_ctx(const Eval *ev)
{
    const RepoHost *host = eval_host(ev, &repo_host_kind);
    assert(host && host->ctx); /* no value of the call can outlive it */
    return host->ctx;
}

bool repo_ctx_call(Eval *ev, Value function, Value ctx_value, Value *result)
{
    bool ok = eval_call_with(ev, function, &ctx_value, 1, result);
    return ctx_end_downloads(ev, !ok) && ok;
}

bool repo_ctx_interrupted(Diag *err)
{
    if (!os_interrupted())
        return false;
    diag_interrupted(err);
    return true;
}

/* ---- Paths ---- */

static bool can_watch(const RepoCtx *ctx, Str path)
{
    for (size_t i = 0; i < ctx->roots.count; i++)
        if (path_is_under(path, ctx->roots.items[i], NULL))
            return true;
    return !path_is_under(path, ctx->dir, NULL) &&
           !path_is_under(path, task_layout(ctx->task)->external, NULL);
}

void repo_ctx_watch(RepoCtx *ctx, InputKind kind, Str path)
{
    if (can_watch(ctx, path))
        inputs_add(&ctx->inputs, kind, path);
}

bool repo_ctx_watch_as(Eval *ev, Value watch, InputKind kind, Str path)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    Str mode = value_is_set(watch) ? string_str(watch) : STR("auto");
    if (str_is(mode, "no"))
        return true;
    if (!str_is(mode, "yes") && !str_is(mode, "auto"))
        return eval_fail(ev, "'watch' must be \"yes\", \"no\" or \"auto\", not \"" STR_FMT "\"",
                         STR_ARG(mode));
    if (str_is(mode, "yes") && path_is_under(path, ctx->dir, NULL))
        return eval_fail(ev, "cannot watch '" STR_FMT "', which is in the working folder",
                         STR_ARG(path));
    repo_ctx_watch(ctx, kind, path);
    return true;
}

bool repo_ctx_label_path(RepoCtx *ctx, Label label, Str *path, Diag *err)
{
    PackageId package = label_package(label);
    Str root = task_layout(ctx->task)->workspace;
    /* The files of //external are those of the workspace's top folder. */
    bool is_external = !package.repo.id && str_is(sym_str(package.path), "external");
    Str inside = path_join(ctx->arena, is_external ? STR("") : sym_str(package.path),
                           sym_str(label_name(label)));
    if (package.repo.id) {
        if (!repo_fetch(ctx->task, package.repo, inside, &root, err))
            return false;
        inputs_add(&ctx->inputs, INPUT_REPO, path_join(ctx->arena, sym_str(package.repo), inside));
        if (!str_list_has(ctx->roots, root))
            vec_push(ctx->arena, &ctx->roots, root);
    }
    *path = path_normalize(ctx->arena, path_join(ctx->arena, root, inside));
    return true;
}

bool repo_ctx_path(Eval *ev, Value value, const char *what, Str *path)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    Label label;
    if (value_as_path(value, path))
        return true;
    if (value_as_label(value, &label)) {
        if (!repo_ctx_label_path(ctx, label, path, eval_diag(ev)))
            return false;
        repo_ctx_watch(ctx, INPUT_CONTENT, *path);
        return true;
    }
    if (!value_is_string(value))
        return eval_fail(ev, "'%s' must be a string, a Label or a path, not %s", what,
                         value_type_name(value));
    *path = path_normalize(ctx->arena, path_join(ctx->arena, ctx->dir, string_str(value)));
    return true;
}

bool repo_ctx_own_path(Eval *ev, Value value, const char *what, Str *path)
{
    if (!repo_ctx_path(ev, value, what, path))
        return false;
    return path_is_under(*path, eval_repo_ctx(ev)->dir, NULL) ||
           eval_fail(ev, "cannot write '" STR_FMT "', which is outside the repository's folder",
                     STR_ARG(*path));
}

/* ---- ctx.os ---- */

/* Rules compare these with the names that Java has for systems and processors. */
static const struct {
    const char *ours, *java;
} java_names[] = {{"osx", "mac os x"}, {"x86_64", "amd64"}, {"x86_32", "x86"}};

static Value java_name(Eval *ev, const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(java_names); i++)
        if (strcmp(name, java_names[i].ours) == 0)
            name = java_names[i].java;
    return string_new(eval_heap(ev), str_from(name));
}

static bool get_os_name(Eval *ev, UNUSED Value self, Value *result)
{
    *result = java_name(ev, os_name());
    return true;
}

static bool get_os_arch(Eval *ev, UNUSED Value self, Value *result)
{
    *result = java_name(ev, os_cpu_name());
    return true;
}

static bool get_os_environ(Eval *ev, UNUSED Value self, Value *result)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    if (!value_is_set(ctx->environ))
        ctx->environ = heap_snapshot(settings_environment(ctx->task, eval_heap(ev)));
    *result = ctx->environ;
    return true;
}

static const Type os_type = {
    .name = "repository_os",
    .fields =
        (const Field[]){
            {"arch", get_os_arch}, {"environ", get_os_environ}, {"name", get_os_name}, {0}},
};

static const Object os_object = OBJECT_STATIC(&os_type);

/* ---- The shared attributes ---- */

static const Builtin *const method_tables[] = {ctx_file_methods, ctx_program_methods,
                                               ctx_download_methods, ctx_windows_methods};

bool repo_ctx_get_attr(Eval *ev, Value self, Sym name, Value *result)
{
    Str text = sym_str(name);
    if (str_is(text, "os"))
        *result = value_object(&os_object);
    for (size_t i = 0; i < ARRAY_LEN(method_tables); i++)
        for (const Builtin *method = method_tables[i]; method->name; method++)
            if (str_is(text, method->name))
                *result = builtin_new(eval_heap(ev), method, self);
    return true;
}

void repo_ctx_attr_names(UNUSED Value self, Arena *arena, StrList *names)
{
    vec_push(arena, names, STR("os"));
    for (size_t i = 0; i < ARRAY_LEN(method_tables); i++)
        for (const Builtin *method = method_tables[i]; method->name; method++)
            vec_push(arena, names, str_from(method->name));
}
