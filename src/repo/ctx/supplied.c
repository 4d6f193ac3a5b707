#include "repo/ctx/supplied.h"

#include "base/path.h"

static bool take(RepoCtx *ctx, Str *path, Diag *err)
{
    *path = ctx->supplied;
    ctx->supplied = (Str){0};
    return task_file_kind(ctx->task, *path) != OS_KIND_ABSENT ||
           diag_set(err, "bad-repository-source",
                    options_loc(task_options(ctx->task), FLAG_REPOSITORY_SOURCE),
                    "--repository_source names '" STR_FMT "', which does not exist",
                    STR_ARG(*path));
}

static bool copy_file(Arena *arena, Str from, Str to, HashKind kind, SinkSums *sums, Diag *err)
{
    Sink sink;
    if (!sink_open(&sink, arena, to, kind, err))
        return false;
    OsError error = sink_copy(&sink, arena, from);
    *sums = sink_sums(&sink);
    return sink_finish(&sink, error == OS_OK, err) &&
           (error == OS_OK || fs_fail(err, "read", from, error));
}

bool supplied_download(RepoCtx *ctx, const Download *download, SinkSums *sums, Diag *err)
{
    Str path;
    if (!take(ctx, &path, err))
        return false;
    repo_ctx_watch(ctx, INPUT_CONTENT, path);
    if (!copy_file(ctx->arena, path, download->output, download->checksum.kind, sums, err))
        return false;
    if (!checksum_equal(&sums->wanted_kind, &download->checksum))
        report(SEVERITY_WARNING, "supplied-source-differs", NO_LOC,
               "'" STR_FMT "' is used for '@%s', though it lacks the declared checksum",
               STR_ARG(path), sym_cstr(ctx->name));
    return true;
}

/* ---- Folders ---- */

static bool copy_entry(Arena *arena, Str from, Str to, OsKind kind, Diag *err);

/* The depth is bounded by the length of a path. */
static bool copy_folder(Str from, Str to, Diag *err)
{
    Arena arena = {0};
    Listing listing = {0};
    bool ok = fs_make_dirs(to, err) && fs_list(&arena, from, &listing, err);
    for (size_t i = 0; ok && i < listing.count; i++) {
        Str name = listing.items[i].name;
        ok = copy_entry(&arena, path_join(&arena, from, name), path_join(&arena, to, name),
                        listing.items[i].kind, err);
    }
    arena_free(&arena);
    return ok;
}

static bool copy_entry(Arena *arena, Str from, Str to, OsKind kind, Diag *err)
{
    if (kind == OS_KIND_DIR)
        return copy_folder(from, to, err);
    if (kind == OS_KIND_LINK) {
        char target[OS_PATH_MAX];
        OsError error = os_read_link(OS_CWD, from.ptr, target);
        return error == OS_OK ? fs_link(str_from(target), to, fs_kind(from) == OS_KIND_DIR, err)
                              : fs_fail(err, "read", from, error);
    }
    SinkSums sums;
    OsStat stat;
    if (kind != OS_KIND_FILE || fs_stat(from, &stat) != OS_OK)
        return fs_fail(err, "copy", from, OS_INVALID);
    if (!copy_file(arena, from, to, HASH_NONE, &sums, err))
        return false;
    OsError error = os_set_mode(OS_CWD, to.ptr, stat.mode | 0600);
    return error == OS_OK || fs_fail(err, "write", to, error);
}

/* A working copy has these, and no release does. */
static bool is_workshop_entry(DirEntry entry)
{
    return str_is(entry.name, ".git") ||
           (entry.kind == OS_KIND_LINK && str_starts_with(entry.name, STR("bazel-")));
}

/* The sources are copied, since patches must not change the user's. */
static bool copy_sources(RepoCtx *ctx, Str folder, Str output, Diag *err)
{
    if (fs_kind(folder) != OS_KIND_DIR)
        return diag_set(err, "strip-prefix-not-found", NO_LOC,
                        "the sources of '@%s' should be in '%s', which is not a folder",
                        sym_cstr(ctx->name), folder.ptr);
    if (path_is_under(output, folder, NULL))
        return diag_set(err, "bad-repository-source", NO_LOC,
                        "--repository_source names '%s', which holds the output base", folder.ptr);
    Listing listing = {0};
    repo_ctx_watch(ctx, INPUT_LISTING, folder);
    bool ok = fs_make_dirs(output, err) && fs_list(ctx->arena, folder, &listing, err);
    for (size_t i = 0; ok && i < listing.count; i++) {
        DirEntry entry = listing.items[i];
        Str from = path_join(ctx->arena, folder, entry.name);
        if (is_workshop_entry(entry))
            continue;
        repo_ctx_watch(ctx, INPUT_TREE, from);
        ok = copy_entry(ctx->arena, from, path_join(ctx->arena, output, entry.name), entry.kind,
                        err);
    }
    return ok;
}

/* ---- Finding the sources in what is supplied ---- */

/* Gives `wanted` if the archive has that top folder, else its only one, else nothing. */
static bool choose_top(RepoCtx *ctx, Str archive, Str wanted, Str *top, Diag *err)
{
    StrList names = {0};
    if (!net_archive_top(ctx->arena, archive, &names, err))
        return false;
    *top = (Str){0};
    if (str_list_has(names, str_concat(ctx->arena, wanted, STR("/"))))
        *top = wanted;
    else if (names.count == 1 && str_ends_with(names.items[0], STR("/")))
        *top = names.items[0];
    return true;
}

static bool extract_folder(RepoCtx *ctx, const Extraction *extraction, Str wanted, Str below,
                           Diag *err)
{
    Str top;
    Listing listing = {0};
    if (!take(ctx, &top, err))
        return false;
    if (extraction->renames.count)
        return diag_set(err, "bad-repository-source", NO_LOC,
                        "'@%s' uses rename_files, and so needs an archive, not a folder",
                        sym_cstr(ctx->name));
    repo_ctx_watch(ctx, INPUT_LISTING, top);
    if (!fs_list(ctx->arena, top, &listing, err))
        return false;
    /* Beside other entries, a folder of that name is just one of the project's own. */
    if (listing.count == 1 && str_equal(listing.items[0].name, wanted))
        top = path_join(ctx->arena, top, wanted);
    return copy_sources(ctx, path_join(ctx->arena, top, below), extraction->output, err);
}

bool supplied_extract(RepoCtx *ctx, const Download *download, Extraction extraction, SinkSums *sums,
                      Diag *err)
{
    Str wanted, below, top;
    str_cut(path_normalize(ctx->arena, extraction.strip_prefix), '/', &wanted, &below);
    *sums = (SinkSums){0};
    if (fs_kind(ctx->supplied) == OS_KIND_DIR)
        return extract_folder(ctx, &extraction, wanted, below, err);
    extraction.shown = ctx->supplied;
    if (!supplied_download(ctx, download, sums, err))
        return false;
    if (wanted.len) {
        if (!choose_top(ctx, extraction.archive, wanted, &top, err))
            return false;
        extraction.strip_prefix = path_join(ctx->arena, top, below);
    }
    return net_extract(&extraction, err);
}

bool supplied_checkout(RepoCtx *ctx, Str folder, Diag *err)
{
    Str path, top;
    if (!take(ctx, &path, err))
        return false;
    if (fs_kind(path) == OS_KIND_DIR)
        return copy_sources(ctx, path_join(ctx->arena, path, folder), ctx->dir, err);
    repo_ctx_watch(ctx, INPUT_CONTENT, path);
    if (!choose_top(ctx, path, STR(""), &top, err))
        return false;
    Extraction extraction = {path, path, ctx->dir, path_join(ctx->arena, top, folder)};
    return net_extract(&extraction, err);
}
