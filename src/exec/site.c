#include "exec/site.h"

#include "base/fs.h"
#include "base/path.h"
#include "exec/forest.h"
#include "os/link.h"
#include "os/traits.h"

Site site_of(Arena *arena, const ExecRequest *request)
{
    const Layout *layout = request->layout;
    const Plan *plan = request->plan;
    Str name = plan_str(plan, plan_info(plan)->workspace_name);
    return (Site){.layout = layout,
                  .plan = plan,
                  .workspace_name = name,
                  .root = str_copy(arena, layout_exec_root(arena, layout, name)),
                  .root_dir = OS_CWD,
                  .legacy_external_runfiles = request->options.legacy_external_runfiles,
                  .runfiles_trees = request->options.runfiles_trees};
}

static bool link_workspace(const Site *site, Forest *forest, Diag *err)
{
    Listing top;
    if (!fs_list(forest->arena, site->layout->workspace, &top, err))
        return false;
    for (size_t i = 0; i < top.count; i++) {
        Str name = top.items[i].name;
        bool convenience =
            top.items[i].kind == OS_KIND_LINK && str_starts_with(name, STR("bazel-"));
        if (!convenience && !str_is(name, "external") && !str_is(name, "bazel-out"))
            forest_add(forest, name, FOREST_LINK,
                       path_join(forest->arena, site->layout->workspace, name));
    }
    return true;
}

/* All of them and not only this plan's, so that builds of other targets find theirs in place. */
static bool link_repositories(const Site *site, Forest *forest, Diag *err)
{
    Listing all = {0};
    Str external = site->layout->external;
    if (fs_kind(external) == OS_KIND_DIR && !fs_list(forest->arena, external, &all, err))
        return false;
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].kind != OS_KIND_FILE)
            forest_add(forest, path_join(forest->arena, STR("external"), all.items[i].name),
                       FOREST_LINK, path_join(forest->arena, external, all.items[i].name));
    return true;
}

static bool has_private_links(const Site *site, const Forest *forest)
{
    for (size_t i = 0; i < forest->nodes.count; i++) {
        const ForestNode *node = &forest->nodes.items[i];
        if (node->kind == FOREST_LINK && os_link_is_private(site->root_dir, node->path.ptr) &&
            fs_kind(node->target) == OS_KIND_DIR)
            return true;
    }
    return false;
}

bool site_open(Site *site, bool *relinked, Diag *err)
{
    ArenaMark scratch = scratch_begin(NULL);
    Forest forest = {.arena = scratch.arena, .is_loose = true};
    forest_add(&forest, STR("bazel-out"), FOREST_OWN_DIR, (Str){0});
    bool ok = link_workspace(site, &forest, err) && link_repositories(site, &forest, err) &&
              forest_sync(&forest, site->root, err);
    *relinked = forest.made > 0;
    OsError error = ok ? os_dir_open(site->root.ptr, &site->root_dir) : OS_OK;
    site->is_private = ok && !error && has_private_links(site, &forest);
    arena_release(scratch);
    return ok && (!error || fs_fail(err, "open", site->root, error));
}

void site_close(Site *site)
{
    os_dir_close(site->root_dir);
    site->root_dir = OS_CWD;
}

Str site_path(Arena *arena, const Site *site, Str path)
{
    return path_join(arena, site->root, path);
}

Str site_path_from_root(Arena *arena, const Site *site, Str absolute)
{
    Str rest;
    if (path_is_under(absolute, site->root, &rest))
        return rest;
    if (path_is_under(absolute, site->layout->external, &rest))
        return path_join(arena, STR("external"), rest);
    return path_is_under(absolute, site->layout->workspace, &rest) ? rest : absolute;
}

Str site_real_path(Arena *arena, const Site *site, FileId file)
{
    Str path = plan_file_path(site->plan, file);
    /* A source at the top is known by its copy in the root, and an edit must not slip past that. */
    if (plan_file(site->plan, file)->kind != FILE_SOURCE ||
        (os_traits.copies_files && str_find_char(path, '/') == STR_NPOS))
        return path_join(arena, site->root, path);
    bool external = str_drop_prefix(&path, STR("external/"));
    return path_join(arena, external ? site->layout->external : site->layout->workspace, path);
}

Str site_link_target(Arena *arena, const Site *site, FileId file)
{
    Str path = site_real_path(arena, site, file);
    char text[OS_PATH_MAX];
    if (plan_file(site->plan, file)->kind == FILE_SYMLINK && !os_read_link(OS_CWD, path.ptr, text))
        return str_copy(arena, str_from(text));
    return path;
}

/* The length of a path bounds the recursion. */
bool site_make_folder(const Site *site, Arena *arena, StrMap *ready, Str dir, Diag *err)
{
    if (dir.len == 0 || str_map_find(ready, dir))
        return true;
    if (!site_make_folder(site, arena, ready, path_dirname(dir), err))
        return false;
    str_map_add(arena, ready, dir);

    Str path = site_path(arena, site, dir);
    OsStat stat;
    os_lstat(OS_CWD, path.ptr, &stat);
    if (stat.kind != OS_KIND_DIR)
        return (stat.kind == OS_KIND_ABSENT || fs_remove(path, err)) && fs_make_dirs(path, err);

    /* It may have been a tree, which is read-only. */
    OsError error = (stat.mode & 0700) == 0700 ? OS_OK : os_set_mode(OS_CWD, path.ptr, 0755);
    return !error || fs_fail(err, "write to", path, error);
}

Loc target_loc(const Plan *plan, const PlanTarget *target)
{
    return (Loc){sym_intern(plan_str(plan, target->build_file)), target->line, target->column};
}
