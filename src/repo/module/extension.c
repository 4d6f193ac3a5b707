#include "repo/module/extension.h"

#include "base/path.h"
#include "repo/ctx/ctx.h"
#include "repo/marker.h"
#include "repo/module/module_ctx.h"
#include "repo/module/names.h"
#include "repo/sources.h"

typedef struct {
    RepoHost host; /* first, so that the host leads back here */
    const ModExtension *extension;
    const BzlFile *file;
    const ExtensionDef *def;
    RepoCallList calls;
    StrMap declared;
} Run;

/* The call is checked at once, for an error with a call stack. Its labels are read again later,
 * when all the extension's names are known. */
static bool declare(RepoHost *host, Eval *ev, const RepoRule *rule, const CallArgs *args)
{
    Run *run = (Run *)host;
    LabelReader reader = {.base = label_package(run->extension->file)};
    const RepoDef *def = repo_def_from_call(ev, rule, args, &reader);
    if (!def)
        return false;
    bool is_new;
    MapValue *slot =
        str_map_put(task_arena(eval_task(ev)), &run->declared, sym_str(def->name), &is_new);
    if (!is_new) {
        diag_set(eval_diag(ev), "repository-name-taken", NO_LOC,
                 "this extension has made a repository named '%s' already", sym_cstr(def->name));
        return diag_note(eval_diag(ev), run->calls.items[slot->number].loc, "it is made here");
    }
    slot->number = run->calls.count;
    PackageId package = label_package(rule->file->label);
    Str file = str_format(arena_forever(), "@@%s//%s:%s", sym_cstr(package.repo),
                          sym_cstr(package.path), sym_cstr(label_name(rule->file->label)));
    vec_push(arena_forever(), &run->calls,
             (RepoCall){file, rule->name, keywords_snapshot(args), def->loc});
    return true;
}

static bool load_def(Task *task, Run *run, Diag *err)
{
    const ModExtension *extension = run->extension;
    run->file = load_bzl(task, extension->file, err);
    if (!run->file)
        return false;
    run->def =
        value_as(module_get(run->file->module, sym_str(extension->name)), &extension_def_type);
    if (run->def)
        return true;
    StrList names = {0};
    Sym name;
    Value value;
    for (size_t at = 0; module_next(run->file->module, &at, &name, &value);)
        if (value_as(value, &extension_def_type))
            vec_push(task_arena(task), &names, sym_str(name));
    diag_set(err, "no-such-extension", NO_LOC, "%s has no module extension named '%s'",
             label_cstr(extension->file), sym_cstr(extension->name));
    return diag_suggest_nearest(err, sym_str(extension->name), names);
}

/* Covers the code, and what the labels in it mean. */
static Fingerprint code_fingerprint(Task *task, const BzlFile *top)
{
    Arena *arena = task_arena(task);
    Fingerprint sum = top->fingerprint;
    IntMap seen_files = {0}, seen_repos = {0};
    VEC(const BzlFile *) stack = {0};
    vec_push(arena, &stack, top);
    while (stack.count) {
        const BzlFile *file = vec_pop(&stack);
        Sym repo = label_package(file->label).repo;
        if (int_map_add(arena, &seen_repos, repo.id)) {
            Fingerprint mapping = sources_mapping_fingerprint(task, repo);
            sum = fingerprint_add(sum, &mapping, sizeof mapping);
        }
        for (size_t i = 0; i < file->loads.count; i++)
            if (int_map_add(arena, &seen_files, file->loads.items[i]->label.id))
                vec_push(arena, &stack, file->loads.items[i]);
    }
    return sum;
}

static bool call_implementation(Eval *ev, Run *run, Value ctx_value)
{
    RepoCtx *ctx = run->host.ctx;
    report(SEVERITY_PROGRESS, NULL, NO_LOC, "Running the extension %s", sym_cstr(ctx->name));
    for (size_t i = 0; i < run->def->variables.count; i++)
        inputs_add(&ctx->inputs, INPUT_VARIABLE, run->def->variables.items[i]);
    Value result;
    if (!repo_ctx_call(ev, run->def->implementation, ctx_value, &result))
        return false;
    return module_ctx_is_result(result) ||
           diag_set(eval_diag(ev), "bad-extension-result", NO_LOC,
                    "an extension must return None or extension_metadata(), not %s",
                    value_type_name(result));
}

static bool reuse_or_run(Eval *ev, Run *run)
{
    RepoCtx *ctx = run->host.ctx;
    Task *task = ctx->task;
    Diag *err = eval_diag(ev);
    Buf summary = {.arena = ctx->arena};
    buf_format(&summary, "%s%%%s " STR_FMT, label_cstr(run->extension->file),
               sym_cstr(run->extension->name), STR_ARG(task_layout(task)->workspace));
    Value ctx_value;
    if (!module_ctx_new(ev, run->extension, run->def, &summary, &ctx_value))
        return false;

    /* The marker covers the stored calls too, so that damage to them voids it. */
    Fingerprint asked = fingerprint_add_str(code_fingerprint(task, run->file), buf_str(&summary));
    Str stored = path_join(ctx->arena, ctx->dir, STR("calls")), text;
    if (!options_bool(task_options(task), FLAG_FETCH_FORCE) &&
        fs_read(ctx->arena, stored, &text, &(Diag){0}) &&
        marker_holds(task, &(Marker){ctx->dir, fingerprint_add_str(asked, text)}) &&
        repo_calls_decode(task, text, &run->calls))
        return true;
    if (!marker_clear(task, ctx->dir, err) || !fs_make_dirs(ctx->dir, err) ||
        !call_implementation(ev, run, ctx_value) || !fs_remove(ctx->dir, err))
        return false;
    text = repo_calls_encode(ctx->arena, run->calls);
    return fs_write(stored, text, 0644, err) &&
           marker_write(task, &(Marker){ctx->dir, fingerprint_add_str(asked, text)},
                        buf_str(&ctx->inputs.text), err);
}

static bool find_calls(Task *task, const ModExtension *extension, RepoCallList *calls, Diag *err)
{
    if (!extension->file.id) {
        *calls = extension->uses.items[0].usage->calls;
        return true;
    }
    Arena *arena = task_arena(task);
    Str place = path_join(arena, task_layout(task)->external, sym_str(extension->prefix));
    RepoCtx ctx = repo_ctx_make(task, extension->prefix, marker_sibling(arena, place, "extension"));
    Run run = {{.base = {task}, .declare = declare, .existing = dict_empty(), .ctx = &ctx},
               extension};
    if (!load_def(task, &run, err))
        return false;
    Eval *ev = eval_begin((EvalHost){&repo_host_kind, &run.host});
    bool ok = reuse_or_run(ev, &run);
    if (!ok)
        *err = *eval_diag(ev);
    eval_end(ev);
    *calls = run.calls;
    return ok;
}

static bool check_link(Task *task, const ModExtension *extension, const ExtensionResult *result,
                       const ModLink *link, Diag *err)
{
    const char *name = link->in_extension.ptr;
    bool is_made = str_map_find(&result->index, link->in_extension);
    if (link->kind == LINK_INJECT && is_made) {
        diag_set(err, "repository-name-taken", link->loc,
                 "the extension '%s' makes its own '%s', so none can be injected",
                 sym_cstr(extension->name), name);
        return diag_fix(err, "use override_repo");
    }
    Sym injected;
    if (is_made || link->kind == LINK_INJECT ||
        (link->kind == LINK_IMPORT &&
         repo_names_find(&extension->overrides, link->in_extension, &injected)))
        return true;
    StrList names = {0};
    for (size_t i = 0; i < result->calls.count; i++)
        vec_push(task_arena(task), &names, repo_call_name(&result->calls.items[i]));
    diag_set(err, "no-such-repository", link->loc, "the extension '%s' makes no repository '%s'",
             sym_cstr(extension->name), name);
    diag_fix(err, link->kind == LINK_IMPORT ? "remove it from use_repo" : "use inject_repo");
    return diag_suggest_nearest(err, link->in_extension, names);
}

static const ExtensionResult *make_result(Task *task, const ModExtension *extension,
                                          RepoCallList calls, Diag *err)
{
    ExtensionResult *result = ARENA_NEW(arena_forever(), ExtensionResult);
    result->calls = calls;
    for (size_t i = 0; i < extension->overrides.list.count; i++) {
        RepoName name = extension->overrides.list.items[i];
        repo_names_add(&result->names, name.apparent, name.canonical);
    }
    for (size_t i = 0; i < calls.count; i++) {
        Str name = repo_call_name(&calls.items[i]);
        str_map_put(arena_forever(), &result->index, name, NULL)->number = i;
        repo_names_add(&result->names, name, mod_extension_repo_name(task, extension, name));
    }
    for (size_t u = 0; u < extension->uses.count; u++) {
        const ModUsage *usage = extension->uses.items[u].usage;
        for (size_t k = 0; k < usage->links.count; k++)
            if (!check_link(task, extension, result, &usage->links.items[k], err))
                return NULL;
    }
    return result;
}

/* The key's `config` tells whether the graph is the whole one, and its `extra` is the prefix. */
static const void *compute_extension(Task *task, NodeKey key, Diag *err)
{
    const ModGraph *graph = mod_graph(task, key.config, err);
    if (!graph)
        return NULL;
    const ModExtension *extension = int_map_find(&graph->extension_by_prefix, key.extra)->pointer;
    RepoCallList calls;
    if (find_calls(task, extension, &calls, err))
        return make_result(task, extension, calls, err);
    Loc used = extension->uses.items[0].usage->loc;
    diag_locate(err, used);
    diag_note(err, used, "in the module extension '%s', which is used here",
              sym_cstr(extension->name));
    return NULL;
}

static void describe_extension(NodeKey key, Buf *out)
{
    buf_format(out, "the module extension %s", sym_cstr((Sym){key.extra}));
}

static const NodeKind extension_kind = {compute_extension, describe_extension};

const ExtensionResult *extension_result(Task *task, const ModGraph *graph,
                                        const ModExtension *extension, Diag *err)
{
    NodeKey key = {&extension_kind, .config = graph->is_whole, .extra = extension->prefix.id};
    return graph_get(task, key, err);
}
