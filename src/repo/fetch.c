#include "repo/fetch.h"

#include "base/path.h"
#include "repo/ctx/repository_ctx.h"
#include "repo/marker.h"
#include "repo/missing.h"
#include "repo/overlay.h"
#include "repo/settings.h"
#include "repo/shadowed.h"
#include "repo/sources.h"

bool repo_link(Task *task, Str dir, Str folder, FlagId flag, Diag *err)
{
    if (task_file_kind(task, folder) != OS_KIND_DIR)
        return diag_set(err, "bad-repository-override", options_loc(task_options(task), flag),
                        "--%s names '" STR_FMT "', which is not a folder", flag_info(flag)->name,
                        STR_ARG(folder));
    if (path_is_under(folder, dir, NULL)) {
        diag_set(err, "bad-repository-override", options_loc(task_options(task), flag),
                 "--%s names '" STR_FMT "', which is where the override itself must go",
                 flag_info(flag)->name, STR_ARG(folder));
        return diag_fix(err, "copy that folder out of the output base, and name the copy");
    }
    Arena *arena = task_arena(task);
    char target[OS_PATH_MAX];
    bool is_right = os_read_link(OS_CWD, str_cstr(arena, dir), target) == OS_OK &&
                    str_is(folder, target) && !marker_exists(task, dir);
    if (!is_right && !(marker_clear(task, dir, err) && fs_link(folder, dir, true, err)))
        return false;
    Str recorded;
    task_read_link(task, arena, dir, &recorded);
    return true;
}

/* Bazel gives these to a repository that has no such file, and globs see them. */
static bool add_boundary_files(Arena *arena, Str dir, Diag *err)
{
    static const char *const names[] = {"REPO.bazel", "WORKSPACE", "WORKSPACE.bazel",
                                        "MODULE.bazel"};
    OsStat stat;
    os_lstat(OS_CWD, str_cstr(arena, dir), &stat);
    if (stat.kind == OS_KIND_LINK)
        return true;
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (fs_kind(path_join(arena, dir, str_from(names[i]))) == OS_KIND_FILE)
            return true;
    return fs_write(path_join(arena, dir, STR("REPO.bazel")), (Str){0}, 0644, err) &&
           fs_write(path_join(arena, dir, STR("WORKSPACE")), (Str){0}, 0644, err);
}

static bool check_result(const RepoCtx *ctx, Diag *err)
{
    if (ctx->supplied.len) {
        diag_set(err, "repository-source-unused", NO_LOC,
                 "the rule of '@%s' has no download that --repository_source can replace with '%s'",
                 sym_cstr(ctx->name), ctx->supplied.ptr);
        return diag_fix(err, "use --override_repository, which replaces the whole repository");
    }
    return fs_kind(ctx->dir) == OS_KIND_DIR ||
           diag_set(err, "repository-not-created", NO_LOC,
                    "the rule of '@%s' left no folder at '" STR_FMT "'", sym_cstr(ctx->name),
                    STR_ARG(ctx->dir));
}

/* What a rule found out about the machine is state like any other, and is made again if it is
 * damaged. The files of other repositories are sources, which people edit to try out a patch. */
static bool watch_own_files(RepoCtx *ctx, const RepoDef *def, Diag *err)
{
    OsStat stat;
    os_lstat(OS_CWD, str_cstr(ctx->arena, ctx->dir), &stat);
    if (!(def->rule->configure || def->rule->local) || stat.kind == OS_KIND_LINK)
        return true;
    Listing top;
    if (!fs_list(ctx->arena, ctx->dir, &top, err))
        return false;
    for (size_t i = 0; i < top.count; i++)
        if (top.items[i].kind == OS_KIND_FILE)
            inputs_add(&ctx->inputs, INPUT_OWN_FILE,
                       path_join(ctx->arena, ctx->dir, top.items[i].name));
    return true;
}

static bool run_rule(Task *task, const RepoDef *def, const Marker *marker, Str supplied, Diag *err)
{
    RepoCtx ctx = repo_ctx_make(task, def->name, marker->dir);
    ctx.supplied = supplied;
    if (marker_clear(task, marker->dir, err) && fs_make_dirs(marker->dir, err) &&
        repository_ctx_run(&ctx, def, err) && check_result(&ctx, err) &&
        add_boundary_files(task_arena(task), marker->dir, err) && watch_own_files(&ctx, def, err) &&
        marker_write(task, marker, buf_str(&ctx.inputs.text), err))
        return true;

    Diag ignored = {0};
    UNUSED bool removed = marker_clear(task, marker->dir, &ignored);
    if (diag_same_cause(err, &ctx.unavailable))
        return missing_add(task, def, &ctx.unavailable, err);
    return diag_note(err, def->origin, "while fetching '@%s', which %s declares here",
                     sym_cstr(def->name), sym_cstr(def->rule->name));
}

static bool use_without_fetching(Task *task, const RepoDef *def, Str dir, Diag *err)
{
    if (!marker_exists(task, dir)) {
        Diag cause = {.message = STR("it has not been fetched, and --nofetch is set")};
        return missing_add(task, def, &cause, err);
    }
    report(SEVERITY_WARNING, "repository-out-of-date", NO_LOC,
           "'@%s' is out of date, and is used as it is because of --nofetch", sym_cstr(def->name));
    task_forbid_seal(task);
    return true;
}

/* Covers all that decides the folder's content and is known before the rule runs. */
static Fingerprint definition_of(Task *task, const RepoDef *def, Str supplied)
{
    Fingerprint mapping =
        sources_mapping_fingerprint(task, label_package(def->rule->file->label).repo);
    Fingerprint definition = fingerprint_add(repo_def_fingerprint(def), &mapping, sizeof mapping);
    definition = fingerprint_add_str(definition, task_layout(task)->workspace);

    /* Flags that flip rows often differ from one command to the next, and should not bring on
     * downloads. So they count only for rules that probe the machine. */
    const Era *era = options_era(task_options(task));
    definition = fingerprint_add_str(definition, era_version(task_arena(task), era));
    if (def->rule->configure)
        definition = fingerprint_add(definition, era->is_flipped, sizeof era->is_flipped);
    return fingerprint_add_str(definition, supplied);
}

bool repo_make(Task *task, const RepoDef *def, Str dir, Diag *err)
{
    const Options *options = task_options(task);
    Str supplied = settings_repo_path(task, task_arena(task), FLAG_REPOSITORY_SOURCE, def->name);
    Marker marker = {dir, definition_of(task, def, supplied), def->rule->local};
    if (!options_bool(options, FLAG_FETCH_FORCE) && marker_holds(task, &marker))
        return true;
    bool needs_no_network = def->rule->local || def->rule->configure || supplied.len;
    if (!options_bool(options, FLAG_FETCH) && !needs_no_network)
        return use_without_fetching(task, def, dir, err);
    return run_rule(task, def, &marker, supplied, err);
}

/* ---- The node ---- */

static Str override_of(Task *task, Sym repo)
{
    return settings_repo_path(task, task_arena(task), FLAG_OVERRIDE_REPOSITORY, repo);
}

static const void *compute_repo(Task *task, NodeKey key, Diag *err)
{
    Sym repo = {key.extra};
    bool has_overlay = overlay_exists(repo);
    Str *dir = ARENA_NEW(arena_forever(), Str);
    *dir = has_overlay ? overlay_pinned_dir(task, repo)
                       : path_join(arena_forever(), task_layout(task)->external, sym_str(repo));
    Str override = override_of(task, repo);
    const RepoDef *def = NULL;
    bool ok = override.len ? repo_link(task, *dir, override, FLAG_OVERRIDE_REPOSITORY, err)
                           : sources_find(task, repo, &def, err) && repo_make(task, def, *dir, err);
    return ok && (!has_overlay || overlay_show_pinned(task, repo, err)) ? dir : NULL;
}

static void describe_repo(NodeKey key, Buf *out)
{
    buf_format(out, "the repository @%s", sym_cstr((Sym){key.extra}));
}

static const NodeKind repo_kind = {compute_repo, describe_repo};

static const void *compute_shadow_check(Task *task, NodeKey key, Diag *err)
{
    const RepoDef *def;
    if (!sources_find_patched(task, (Sym){key.extra}, &def, err))
        return NULL;
    if (def)
        shadowed_report(task, def);
    return key.kind;
}

static const NodeKind shadow_check_kind = {compute_shadow_check, describe_repo};

/* This is not left to the node, whose failure would outlast a later declaration. */
static bool is_declared(Task *task, Sym repo, bool *declared, Diag *err)
{
    const RepoDef *def = NULL;
    bool is_overridden = override_of(task, repo).len > 0;
    if (!is_overridden && !sources_find(task, repo, &def, err))
        return false;
    *declared = is_overridden || def;
    return true;
}

static bool fetch_declared(Task *task, Sym repo, Str path, Str *root, Diag *err)
{
    bool declared;
    if (!is_declared(task, repo, &declared, err))
        return false;
    if (!declared && !overlay_exists(repo))
        return sources_fail_undeclared(task, repo, err);
    if (!declared)
        return overlay_check_path(repo, path, err) && overlay_fetch(task, repo, root, err);
    const Str *dir = graph_get(task, (NodeKey){&repo_kind, .extra = repo.id}, err);
    if (dir)
        *root = *dir;
    return dir != NULL;
}

bool repo_fetch(Task *task, Sym repo, Str path, Str *root, Diag *err)
{
    if (!overlay_covers(repo, path) ||
        (overlay_gives_way(repo) && (override_of(task, repo).len || sources_is_chosen(task, repo))))
        return fetch_declared(task, repo, path, root, err);
    return graph_get(task, (NodeKey){&shadow_check_kind, .extra = repo.id}, err) &&
           overlay_fetch(task, repo, root, err);
}

void repo_prefetch(Task *task, Sym repo)
{
    bool declared;
    Diag ignored = {0};
    if (is_declared(task, repo, &declared, &ignored) && declared)
        graph_request(task, (NodeKey){&repo_kind, .extra = repo.id});
}

bool repo_fetch_whole(Task *task, Sym repo, Diag *err)
{
    Str root;
    return fetch_declared(task, repo, STR(""), &root, err);
}
