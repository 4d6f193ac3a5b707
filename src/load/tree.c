#include "load/tree.h"

#include "base/path.h"
#include "base/saved_text.h"
#include "load/builder.h"
#include "load/glob_pattern.h"
#include "load/loader.h"

static bool read_bazelignore(Task *task, Tree *tree, Diag *err)
{
    Str path = path_join(task_arena(task), tree->root, STR(".bazelignore")), text;
    if (task_file_kind(task, path) != OS_KIND_FILE)
        return true;
    if (!task_read_file(task, task_arena(task), path, &text, err) ||
        !saved_text_check(path, &text, err))
        return false;

    Loc loc = {sym_intern(path), 0, 1};
    for (Str rest = text, line; str_next(&rest, '\n', &line);) {
        loc.line++;
        line = str_trim(line);
        if (line.len == 0 || line.ptr[0] == '#')
            continue;
        if (path_is_absolute(line)) {
            diag_set(err, "bad-bazelignore", loc, "'" STR_FMT "' is an absolute path",
                     STR_ARG(line));
            return diag_fix(err, "name the folder from the repository's root, with no leading /");
        }
        Str folder = str_copy(arena_forever(), path_normalize(task_arena(task), line));
        if (folder.len > 0)
            vec_push(arena_forever(), &tree->ignored, folder);
    }
    return true;
}

/* The key's `config` is the repository, and its `extra` the root. */
static const void *compute_tree(Task *task, NodeKey key, Diag *err)
{
    Tree *tree = ARENA_NEW(arena_forever(), Tree);
    tree->repo = (Sym){key.config};
    tree->root = sym_str((Sym){key.extra});

    /* Outputs are not sources, even where they lie in the workspace. */
    const Layout *layout = task_layout(task);
    Str outputs[] = {layout->output_base, layout->output_user_root}, rest;
    for (size_t i = 0; i < ARRAY_LEN(outputs); i++) {
        if (path_is_under(outputs[i], tree->root, &rest) && rest.len > 0)
            vec_push(arena_forever(), &tree->ignored, rest);
    }
    return read_bazelignore(task, tree, err) && repo_file_read(task, tree, err) ? tree : NULL;
}

static void describe_tree(NodeKey key, Buf *out)
{
    buf_format(out, "@@%s//:REPO.bazel", sym_cstr((Sym){key.config}));
}

static const NodeKind tree_kind = {compute_tree, describe_tree};

const Tree *tree_for(Task *task, Sym repo, Str path, Diag *err)
{
    const Loader *loader = task_loader(task);
    if (loader->flag_error.name) {
        *err = loader->flag_error;
        return NULL;
    }
    Str root = task_layout(task)->workspace;
    if (repo.id && !loader->hooks->fetch(task, repo, path, &root, err))
        return NULL;
    return graph_get(task, (NodeKey){&tree_kind, NO_LABEL, repo.id, sym_intern(root).id}, err);
}

bool tree_ignores(const Tree *tree, Str path)
{
    for (size_t i = 0; i < tree->ignored.count; i++) {
        if (path_is_under(path, tree->ignored.items[i], NULL))
            return true;
    }
    for (size_t i = 0; i < tree->ignored_globs.count; i++) {
        for (Str above = path; above.len > 0; above = path_dirname(above)) {
            if (glob_pattern_matches(tree->ignored_globs.items[i], above))
                return true;
        }
    }
    return false;
}

static bool is_deleted(const Task *task, const Tree *tree, Str path)
{
    const IntMap *deleted = &task_loader(task)->deleted_packages;
    return deleted->count > 0 &&
           int_map_find(deleted, package_key((PackageId){tree->repo, sym_intern(path)}));
}

Str tree_build_file(Task *task, const Tree *tree, Str path)
{
    static const Str names[] = {STR_INIT("BUILD.bazel"), STR_INIT("BUILD")};
    if (tree_ignores(tree, path) || is_deleted(task, tree, path))
        return (Str){0};

    ArenaMark scratch = scratch_begin(NULL);
    Str dir = path_join(scratch.arena, tree->root, path), found = {0};
    for (size_t i = 0; found.len == 0 && i < ARRAY_LEN(names); i++) {
        if (task_file_kind(task, path_join(scratch.arena, dir, names[i])) == OS_KIND_FILE)
            found = names[i];
    }
    arena_release(scratch);
    return found;
}

Str tree_nearest_entry(Task *task, Str dir, Str name)
{
    Listing listing;
    Diag ignored = {0};
    if (!task_list_dir(task, dir, &listing, &ignored))
        return (Str){0};
    StrList names = {0};
    for (size_t i = 0; i < listing.count; i++) {
        if (!str_equal(listing.items[i].name, name))
            vec_push(task_arena(task), &names, listing.items[i].name);
    }
    return nearest_name(name, names);
}

/* The path with each missing folder replaced by the nearest that exists, or empty. */
static Str respell(Task *task, const Tree *tree, Str path)
{
    Arena *arena = task_arena(task);
    Str spelled = {0};
    for (Str rest = path, name; str_next(&rest, '/', &name);) {
        Str dir = path_join(arena, tree->root, spelled);
        if (task_file_kind(task, path_join(arena, dir, name)) != OS_KIND_DIR)
            name = tree_nearest_entry(task, dir, name);
        if (name.len == 0)
            return (Str){0};
        spelled = path_join(arena, spelled, name);
    }
    return spelled;
}

static void suggest_package(Task *task, const Tree *tree, Str path, Diag *err)
{
    Arena *arena = task_arena(task);
    Str near = respell(task, tree, path);
    if (near.len > 0 && tree_build_file(task, tree, near).len > 0) {
        diag_fix(err, "did you mean '%s'?",
                 package_id_cstr(arena, (PackageId){tree->repo, sym_intern(near)}));
        return;
    }
    Str dir = path_join(arena, tree->root, path), rest;
    if (task_file_kind(task, dir) == OS_KIND_ABSENT)
        return;
    diag_fix(err, "add a BUILD file to " STR_FMT, STR_ARG(dir));
    for (Str above = path; above.len > 0;) {
        above = path_dirname(above);
        if (tree_build_file(task, tree, above).len > 0 && path_is_under(path, above, &rest)) {
            diag_fix(err, "it belongs to the package above, so write '%s:" STR_FMT "%s'",
                     package_id_cstr(arena, (PackageId){tree->repo, sym_intern(above)}),
                     STR_ARG(rest), task_file_kind(task, dir) == OS_KIND_DIR ? "/NAME" : "");
            return;
        }
    }
}

bool tree_need_package(Task *task, const Tree *tree, Sym path, Str *build_file, Diag *err)
{
    *build_file = tree_build_file(task, tree, sym_str(path));
    if (build_file->len > 0)
        return true;

    Arena *arena = task_arena(task);
    const char *name = package_id_cstr(arena, (PackageId){tree->repo, path});
    if (is_deleted(task, tree, sym_str(path)))
        return diag_set(err, "no-such-package", NO_LOC,
                        "no such package '%s': --deleted_packages names it", name);
    if (tree_ignores(tree, sym_str(path)))
        return diag_set(err, "no-such-package", NO_LOC,
                        "no such package '%s': .bazelignore or REPO.bazel ignores its folder",
                        name);
    Str dir = path_join(arena, tree->root, sym_str(path));
    diag_set(err, "no-such-package", NO_LOC, "no such package '%s': there is no %s " STR_FMT, name,
             task_file_kind(task, dir) == OS_KIND_DIR ? "BUILD file in" : "folder", STR_ARG(dir));
    suggest_package(task, tree, sym_str(path), err);
    return false;
}

bool tree_check_boundary(Task *task, const Tree *tree, Label label, Diag *err)
{
    Arena *arena = task_arena(task);
    Str name = sym_str(label_name(label)), base = sym_str(label_package(label).path);
    for (Str dir = path_dirname(name); dir.len > 0; dir = path_dirname(dir)) {
        Str path = path_join(arena, base, dir);
        if (tree_build_file(task, tree, path).len == 0)
            continue;
        PackageId inner = {tree->repo, sym_intern(path)};
        diag_set(err, "crosses-package", NO_LOC, "%s reaches into the subpackage %s",
                 label_cstr(label), package_id_cstr(arena, inner));
        return diag_fix(err, "did you mean '%s'?",
                        label_cstr(label_make(inner, sym_intern(str_skip(name, dir.len + 1)))));
    }
    return true;
}

Folder folder_at(Arena *arena, const Tree *tree, Str path)
{
    return (Folder){.path = path, .absolute = path_join(arena, tree->root, path)};
}

Folder folder_child(Arena *arena, Folder *parent, DirEntry entry)
{
    return (Folder){
        .parent = parent,
        .path = path_join(arena, parent->path, entry.name),
        .absolute = path_join(arena, parent->absolute, entry.name),
        .is_link = entry.kind == OS_KIND_LINK,
    };
}

OsKind folder_entry_kind(Task *task, Arena *arena, const Folder *folder, DirEntry entry)
{
    if (entry.kind != OS_KIND_LINK)
        return entry.kind;
    return task_file_kind(task, path_join(arena, folder->absolute, entry.name));
}

static Str real_path(Task *task, Arena *arena, Folder *folder)
{
    if (folder->real.len > 0)
        return folder->real;
    if (folder->parent && !folder->is_link)
        folder->real =
            path_join(arena, real_path(task, arena, folder->parent), path_basename(folder->path));
    else if (task_real_path(task, arena, folder->absolute, &folder->real) != OS_OK)
        folder->real = folder->absolute;
    return folder->real;
}

bool folder_check_loop(Task *task, Arena *arena, Folder *folder, Diag *err)
{
    for (Folder *above = folder->parent; folder->is_link && above; above = above->parent) {
        if (path_is_under(real_path(task, arena, above), real_path(task, arena, folder), NULL))
            return diag_set(err, "symlink-loop", NO_LOC,
                            "the link " STR_FMT " leads back to " STR_FMT ", so it has no end",
                            STR_ARG(folder->absolute), STR_ARG(folder->real));
    }
    return true;
}
