#include "exec/sandbox.h"

#include "base/fs.h"
#include "base/path.h"
#include "exec/runfiles.h"
#include "os/machine.h"
#include "os/traits.h"
#include "plan/expand.h"

/* A tree is staged file by file, so that `find` and `cp -r` see a folder and not a link. The length
 * of a path bounds the recursion. */
static bool stage_tree(Job *job, Forest *forest, Str path)
{
    Listing listing;
    forest_add(forest, path, FOREST_DIR, (Str){0});
    if (!fs_list(forest->arena, site_path(forest->arena, job->site, path), &listing, &job->err))
        return false;
    for (size_t i = 0; i < listing.count; i++) {
        Str child = path_join(forest->arena, path, listing.items[i].name);
        if (listing.items[i].kind != OS_KIND_DIR)
            forest_add(forest, child, FOREST_LINK, site_path(forest->arena, job->site, child));
        else if (!stage_tree(job, forest, child))
            return false;
    }
    return true;
}

static bool stage_input(Job *job, Forest *forest, FileId file);

/* Without a tree the files lie as they do in the execution root, and so a program's DLLs lie beside
 * it. */
static bool stage_bare_runfiles(Job *job, Forest *forest, FileId tree)
{
    const Plan *plan = job->site->plan;
    runfiles_lay_out_bare(job->site, tree, plan_file_path(plan, tree), forest);
    U32List files = {0};
    plan_flatten(forest->arena, plan, plan_action(plan, plan_file(plan, tree)->producer)->inputs,
                 &files);
    for (size_t i = 0; i < files.count; i++)
        if (plan_file(plan, files.items[i])->kind != FILE_RUNFILES &&
            !stage_input(job, forest, files.items[i]))
            return false;
    return true;
}

static bool stage_input(Job *job, Forest *forest, FileId file)
{
    const Site *site = job->site;
    Str path = plan_file_path(site->plan, file);
    switch ((FileKind)plan_file(site->plan, file)->kind) {
    case FILE_HOST:
        return true;
    case FILE_TREE:
        return stage_tree(job, forest, path);
    case FILE_RUNFILES:
        if (!runfiles_have_tree(site, file))
            return stage_bare_runfiles(job, forest, file);
        runfiles_lay_out(site, file, path, forest);
        return true;
    default:
        forest_add(forest, path, FOREST_LINK, site_link_target(forest->arena, site, file));
        return true;
    }
}

bool sandbox_lay_out(Job *job, Forest *forest)
{
    const Spawn *spawn = &job->spawn;
    for (size_t i = 0; i < spawn->inputs.count; i++)
        if (!stage_input(job, forest, spawn->inputs.items[i]))
            return false;
    for (size_t i = 0; i < spawn->param_files.count; i++)
        forest_add(forest, spawn->param_files.items[i], FOREST_LINK,
                   site_path(forest->arena, job->site, spawn->param_files.items[i]));
    for (size_t i = 0; i < spawn->outputs.count; i++) {
        SpawnOutput output = spawn->outputs.items[i];
        if (!path_is_absolute(output.path))
            forest_add(forest, output.kind == OUTPUT_FILE ? path_dirname(output.path) : output.path,
                       FOREST_DIR, (Str){0});
    }
    forest_add(forest, spawn->dir, FOREST_DIR, (Str){0});
    return true;
}

bool sandbox_stage(Job *job, Str root)
{
    ArenaMark scratch = scratch_begin(&job->arena);
    Forest forest = {.arena = scratch.arena};
    bool ok = sandbox_lay_out(job, &forest) && forest_sync_or_remake(&forest, root, &job->err);
    arena_release(scratch);
    return ok;
}

/* A link into the sandbox would dangle once that is used again. */
static bool mend_links(Job *job, Str root, Str path, OsKind kind)
{
    Arena *arena = &job->arena;
    char text[OS_PATH_MAX];
    Str rest;
    if (kind == OS_KIND_LINK && !os_read_link(OS_CWD, path.ptr, text) &&
        path_is_under(str_from(text), root, &rest))
        return fs_link(site_path(arena, job->site, rest), path, false, &job->err);
    if (kind != OS_KIND_DIR)
        return true;

    Listing listing;
    os_set_mode(OS_CWD, path.ptr, 0755); /* to change or move it; if this fails, so will that */
    bool ok = fs_list(arena, path, &listing, &job->err);
    for (size_t i = 0; ok && i < listing.count; i++)
        ok = mend_links(job, root, path_join(arena, path, listing.items[i].name),
                        listing.items[i].kind);
    return ok;
}

bool sandbox_collect(Job *job, Str root)
{
    for (size_t i = 0; i < job->spawn.outputs.count; i++) {
        SpawnOutput output = job->spawn.outputs.items[i];
        Str made = path_join(&job->arena, root, output.path);
        OsStat stat;
        if (output.kind == OUTPUT_SCRATCH || os_lstat(OS_CWD, made.ptr, &stat))
            continue;
        if (!mend_links(job, root, made, stat.kind))
            return false;
        OsError error = os_rename(made.ptr, site_path(&job->arena, job->site, output.path).ptr);
        if (error)
            return fs_fail(&job->err, "move", made, error);
    }
    return true;
}

typedef VEC(struct OsFolderAccess) Folders;

/* Only a change needs a mount. */
static void set_access(Arena *arena, Folders *folders, Str path, bool is_writable)
{
    bool was_writable = false;
    for (size_t i = 0; i < folders->count; i++)
        if (path_is_under(path, str_from(folders->items[i].path), NULL))
            was_writable = folders->items[i].is_writable;
    if (path_is_absolute(path) && is_writable != was_writable)
        vec_push(arena, folders, (struct OsFolderAccess){str_cstr(arena, path), is_writable});
}

/* The workspace and the output base may lie in a scratch folder themselves. */
const OsIsolation *sandbox_isolation(Job *job, Str root, StrList extra)
{
    Arena *arena = &job->arena;
    const Spawn *spawn = &job->spawn;
    Folders folders = {0};
    set_access(arena, &folders, STR("/tmp"), true);
    set_access(arena, &folders, STR("/dev/shm"), true);
    for (const char *const *name = os_traits.temp_variables; *name; name++) {
        Str own = spawn_env_get(spawn->env, str_from(*name));
        set_access(arena, &folders, own.ptr ? own : str_from(os_getenv(*name)), true);
    }
    set_access(arena, &folders, job->site->layout->workspace, false);
    set_access(arena, &folders, job->site->layout->output_base, false);
    set_access(arena, &folders, root, true);
    for (size_t i = 0; i < spawn->outputs.count; i++)
        if (spawn->outputs.items[i].kind == OUTPUT_SCRATCH)
            set_access(arena, &folders, spawn->outputs.items[i].path, true);
    for (size_t i = 0; i < extra.count; i++)
        set_access(arena, &folders, extra.items[i], true);
    OsIsolation isolation = {folders.items, folders.count, spawn->blocks_network};
    return arena_copy(arena, &isolation, sizeof isolation);
}
