#include "repo/overlay.h"

#include "base/path.h"
#include "os/traits.h"
#include "repo/embedded.h"
#include "repo/marker.h"
#include "repo/sources.h"

/* Takes the next embedded file of the repository: `for (size_t at = 0; next_file(...);)`. */
static bool next_file(Sym repo, size_t *at, EmbeddedFile *file)
{
    Str name = sources_builtin_name(repo);
    while (name.len && *at < embedded_file_count) {
        *file = embedded_files[(*at)++];
        if (path_is_under(file->path, name, &file->path))
            return true;
    }
    return false;
}

bool overlay_exists(Sym repo)
{
    size_t at = 0;
    EmbeddedFile file;
    return next_file(repo, &at, &file);
}

/* Unrelated rule sets have gone by this name, and the best known can download toolkits. */
bool overlay_gives_way(Sym repo)
{
    return str_is(sources_builtin_name(repo), "rules_cuda");
}

bool overlay_hides(Sym repo, Str file)
{
    /* A built-in BUILD file takes the place of a BUILD.bazel too. */
    if (str_is(path_basename(file), "BUILD.bazel"))
        str_drop_suffix(&file, STR(".bazel"));
    EmbeddedFile own;
    for (size_t at = 0; next_file(repo, &at, &own);)
        if (str_equal(own.path, file))
            return true;
    return false;
}

bool overlay_covers(Sym repo, Str path)
{
    bool is_folder = false, in_package = false;
    EmbeddedFile file;
    for (size_t at = 0; next_file(repo, &at, &file);) {
        is_folder |= path_is_under(file.path, path, NULL);
        in_package |= str_is(path_basename(file.path), "BUILD") &&
                      path_is_under(path, path_dirname(file.path), NULL);
    }
    return (is_folder && in_package) || overlay_hides(repo, path);
}

bool overlay_check_path(Sym repo, Str path, Diag *err)
{
    StrList names = {0};
    EmbeddedFile file;
    bool found = false;
    for (size_t at = 0; !found && next_file(repo, &at, &file);) {
        found = path_is_under(file.path, path, NULL);
        bool is_build = str_is(path_basename(file.path), "BUILD");
        vec_push(NULL, &names, is_build ? path_dirname(file.path) : file.path);
    }
    if (!found) {
        diag_set(err, "not-built-in", NO_LOC, "Thyme's built-in '@%s' has no '" STR_FMT "'",
                 sym_cstr(repo), STR_ARG(path));
        diag_fix(err,
                 "declare that repository, or pass --override_repository=%s=FOLDER; it then "
                 "supplies what the built-in one lacks",
                 sym_cstr(repo));
        diag_suggest_nearest(err, path, names);
    }
    vec_free(&names);
    return found;
}

static Str view_dir(Task *task, Sym repo)
{
    return path_join(arena_forever(), task_layout(task)->external, sym_str(repo));
}

static Str builtin_dir(Task *task, Sym repo)
{
    return marker_sibling(arena_forever(), view_dir(task, repo), "builtin");
}

Str overlay_pinned_dir(Task *task, Sym repo)
{
    return marker_sibling(arena_forever(), view_dir(task, repo), "pinned");
}

static Fingerprint files_fingerprint(Sym repo)
{
    Fingerprint fingerprint = {0};
    EmbeddedFile file;
    for (size_t at = 0; next_file(repo, &at, &file);)
        fingerprint = fingerprint_add_str(fingerprint_add_str(fingerprint, file.path), file.text);
    return fingerprint;
}

static bool write_files(Task *task, Sym repo, Str dir, Diag *err)
{
    EmbeddedFile file;
    for (size_t at = 0; next_file(repo, &at, &file);) {
        uint32_t mode = str_starts_with(file.text, STR("#!")) ? 0555 : 0444;
        if (!fs_write(path_join(task_arena(task), dir, file.path), file.text, mode, err))
            return false;
    }
    return true;
}

static bool files_are_sound(Sym repo, Str dir)
{
    bool is_sound = true;
    EmbeddedFile file;
    for (size_t at = 0; is_sound && next_file(repo, &at, &file);) {
        ArenaMark scratch = scratch_begin(NULL);
        Str text;
        is_sound =
            fs_read(scratch.arena, path_join(scratch.arena, dir, file.path), &text, &(Diag){0}) &&
            str_equal(text, file.text);
        arena_release(scratch);
    }
    return is_sound;
}

/* Starlark that is read becomes a fact anyway. The other files are inputs of actions, and damage to
 * one must break the seal as well. */
static void watch_action_inputs(Task *task, Sym repo, Str dir)
{
    EmbeddedFile file;
    for (size_t at = 0; next_file(repo, &at, &file);)
        if (!str_ends_with(file.path, STR(".bzl")) && !str_is(path_basename(file.path), "BUILD"))
            task_watch_stat(task, path_join(task_arena(task), dir, file.path));
}

/* Links into `view` each entry of `from` that `above`, which may be empty, lacks. */
static bool link_entries(Arena *arena, Listing entries, Str from, Str above, Str view, Diag *err)
{
    for (size_t i = 0; i < entries.count; i++) {
        Str name = entries.items[i].name;
        Str target = path_join(arena, from, name);
        if (above.len && fs_kind(path_join(arena, above, name)) != OS_KIND_ABSENT)
            continue;
        if (!fs_link(target, path_join(arena, view, name), fs_kind(target) == OS_KIND_DIR, err))
            return false;
    }
    return true;
}

/* Makes `view` show `builtin` over `pinned`, which may be empty. It nests only as deep as the
 * built-in files do. */
static bool merge(Task *task, Str builtin, Str pinned, Str view, Diag *err)
{
    Arena *arena = task_arena(task);
    Listing above = {0}, below = {0};
    if (!fs_remove(view, err) || !fs_make_dirs(view, err) ||
        !fs_list(arena, builtin, &above, err) ||
        !link_entries(arena, above, builtin, (Str){0}, view, err))
        return false;
    if (!pinned.len)
        return true;
    if (!task_list_dir(task, pinned, &below, err) ||
        !link_entries(arena, below, pinned, builtin, view, err))
        return false;
    for (size_t i = 0; os_traits.copies_files && i < below.count; i++) {
        if (below.items[i].kind != OS_KIND_DIR)
            task_watch_stat(task, path_join(arena, pinned, below.items[i].name));
    }
    for (size_t i = 0; i < above.count; i++) {
        Str name = above.items[i].name;
        Str beneath = path_join(arena, pinned, name);
        if (above.items[i].kind == OS_KIND_DIR && task_file_kind(task, beneath) == OS_KIND_DIR &&
            !merge(task, path_join(arena, builtin, name), beneath, path_join(arena, view, name),
                   err))
            return false;
    }
    return true;
}

/* Present while the view holds the pinned folder too. */
static Str merged_stamp(Task *task, Sym repo)
{
    return marker_sibling(task_arena(task), view_dir(task, repo), "merged");
}

static bool write_builtin(Task *task, Sym repo, const Marker *marker, Diag *err)
{
    Str view = view_dir(task, repo);
    return marker_clear(task, marker->dir, err) && fs_remove(merged_stamp(task, repo), err) &&
           write_files(task, repo, marker->dir, err) &&
           merge(task, marker->dir, (Str){0}, view, err) &&
           marker_write(task, marker, (Str){0}, err);
}

/* A merge that was cut short leaves its mark, and the view is then made anew. */
static Str merging_stamp(Task *task, Sym repo)
{
    return marker_sibling(task_arena(task), view_dir(task, repo), "merging");
}

static const void *compute_builtin(Task *task, NodeKey key, Diag *err)
{
    Sym repo = {key.extra};
    Marker *marker = ARENA_NEW(arena_forever(), Marker);
    *marker = (Marker){builtin_dir(task, repo), files_fingerprint(repo)};
    Str merging = merging_stamp(task, repo);
    bool view_is_whole =
        fs_kind(view_dir(task, repo)) == OS_KIND_DIR && fs_kind(merging) == OS_KIND_ABSENT;
    if (!(view_is_whole && files_are_sound(repo, marker->dir) && marker_holds(task, marker)) &&
        !(write_builtin(task, repo, marker, err) && fs_remove(merging, err)))
        return NULL;
    task_file_kind(task, view_dir(task, repo));
    task_file_kind(task, merging);
    watch_action_inputs(task, repo, marker->dir);
    return marker;
}

static void describe_builtin(NodeKey key, Buf *out)
{
    buf_format(out, "the built-in repository @%s", sym_cstr((Sym){key.extra}));
}

static const NodeKind builtin_kind = {compute_builtin, describe_builtin};

bool overlay_fetch(Task *task, Sym repo, Str *root, Diag *err)
{
    const Marker *marker = graph_get(task, (NodeKey){&builtin_kind, .extra = repo.id}, err);
    if (marker)
        *root = marker->dir;
    return marker != NULL;
}

bool overlay_read(Task *task, Sym repo, Str name, Str *path, Str *text, Diag *err)
{
    Str root;
    if (!overlay_fetch(task, repo, &root, err))
        return false;
    *path = path_join(arena_forever(), root, name);
    return task_read_file(task, arena_forever(), *path, text, err);
}

bool overlay_show_pinned(Task *task, Sym repo, Diag *err)
{
    Str builtin, text;
    Str merging = merging_stamp(task, repo), merged = merged_stamp(task, repo);
    Str pinned = overlay_pinned_dir(task, repo);
    return overlay_fetch(task, repo, &builtin, err) && fs_write(merging, (Str){0}, 0644, err) &&
           merge(task, builtin, pinned, view_dir(task, repo), err) &&
           fs_write(merged, pinned, 0644, err) && fs_remove(merging, err) &&
           task_read_file(task, task_arena(task), merged, &text, err);
}
