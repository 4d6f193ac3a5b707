#include "exec/internal_action.h"

#include "base/fs.h"
#include "base/path.h"
#include "exec/def_file.h"
#include "exec/runfiles.h"
#include "os/traits.h"

/* Bazel leaves every output read-only and executable, whatever the rule asked for. */
enum { OUTPUT_MODE = 0555 };

typedef struct {
    Build *build;
    Task *task;
    Arena *arena;
    Diag *err;
    const PlanAction *action;
    StrList args;
    U32List inputs;
    FileId output;
    Str output_path; /* absolute */
} Work;

static bool expand_template(const Work *work)
{
    Str text;
    if (!fs_read(work->arena, site_real_path(work->arena, work->build->site, work->inputs.items[0]),
                 &text, work->err))
        return false;
    for (size_t i = 0; i + 1 < work->args.count; i += 2)
        if (work->args.items[i].len)
            text = str_replace(work->arena, text, work->args.items[i], work->args.items[i + 1]);
    return fs_write(work->output_path, text, OUTPUT_MODE, work->err);
}

static bool make_link(const Work *work)
{
    if (work->args.count)
        return fs_link_symbolic(work->args.items[0], work->output_path, work->err);

    const Build *build = work->build;
    const FileEntry *input = build->files[work->inputs.items[0]];
    if (work->action->flags & ACTION_EXECUTABLE && !input->executable) {
        diag_set(work->err, "not-executable", NO_LOC, STR_FMT " failed: '%s' is not executable",
                 STR_ARG(work->task->message), input->path.ptr);
        return diag_fix(work->err, "chmod +x '%s'", input->path.ptr);
    }
    return fs_link(site_real_path(work->arena, build->site, work->inputs.items[0]),
                   work->output_path, input->kind == OS_KIND_DIR, work->err);
}

static bool write_def_file(const Work *work)
{
    StrList objects = {0};
    for (size_t i = 0; i < work->inputs.count; i++)
        vec_push(work->arena, &objects,
                 site_real_path(work->arena, work->build->site, work->inputs.items[i]));
    Str text;
    return def_file_make(work->arena, work->args.items[0], objects, &text, work->err) &&
           fs_write(work->output_path, text, OUTPUT_MODE, work->err);
}

bool internal_action_links_runfiles(const Build *build, const Task *task)
{
    FileId tree = plan_set_items(build->plan, plan_action(build->plan, task->id)->outputs).items[0];
    return (build->request->options.build_runfile_links ||
            build->graph.nodes[task->node].flags & NODE_CONSUMED) &&
           runfiles_have_tree(build->site, tree);
}

static void watch(const Work *work, Str path, FileView view, FileEntries *extra)
{
    FileEntry *entry = file_table_entry(&work->build->table, path);
    entry->view = (uint8_t)view;
    file_table_refresh(&work->build->table, entry);
    vec_push(work->arena, extra, entry);
}

/* No link can be added, removed or changed without a change to its folder's stat data. A copy can.
 */
static void watch_tree(const Work *work, const Forest *forest, Str top, FileEntries *extra)
{
    U32List nodes = {0};
    forest_walk(forest, &nodes);
    for (size_t i = 1; i < nodes.count; i++) {
        const ForestNode *node = &forest->nodes.items[nodes.items[i]];
        if (node->kind != FOREST_LINK || os_traits.copies_files)
            watch(work, path_join(work->arena, top, node->path), VIEW_STAT, extra);
    }
}

static bool make_runfiles(const Work *work, FileEntries *extra)
{
    Build *build = work->build;
    Str top = build->files[work->output]->path;
    FileEntry *manifest =
        file_table_entry(&build->table, str_concat(work->arena, top, STR("_manifest")));
    Str manifest_path = site_path(work->arena, build->site, manifest->path);
    bool declared = plan_set_items(build->plan, work->action->outputs).count > 1;

    Forest forest = {.arena = work->arena};
    runfiles_lay_out(build->site, work->output, (Str){0}, &forest);
    if (!build_clear_output(build, manifest, work->err) ||
        !fs_write(manifest_path, runfiles_manifest(build->site, &forest), OUTPUT_MODE, work->err))
        return false;

    if (!internal_action_links_runfiles(build, work->task))
        forest = (Forest){.arena = work->arena};
    if (runfiles_have_tree(build->site, work->output))
        forest_add(&forest, STR("MANIFEST"), FOREST_LINK, manifest_path);
    else
        runfiles_lay_out_bare(build->site, work->output, (Str){0}, &forest);
    if (!forest_sync_or_remake(&forest, work->output_path, work->err))
        return false;
    if (!declared)
        watch(work, manifest->path, VIEW_STAT, extra);
    watch_tree(work, &forest, top, extra);
    return true;
}

bool internal_action_run(Build *build, Task *task, StrList args, U32List inputs, FileEntries *extra)
{
    const PlanAction *action = plan_action(build->plan, task->id);
    Work work = {build, task, &task->job.arena, &task->job.err, action, args, inputs};
    work.output = plan_set_items(build->plan, action->outputs).items[0];
    work.output_path = site_real_path(work.arena, build->site, work.output);
    Str status = status_text(build->status, work.output);
    Str argument = status.len ? status : args.count ? args.items[0] : STR("");
    switch (action->kind) {
    case ACTION_WRITE:
        return fs_write(work.output_path, argument, OUTPUT_MODE, work.err);
    case ACTION_TEMPLATE:
        return expand_template(&work);
    case ACTION_SYMLINK:
        return make_link(&work);
    case ACTION_DEF_FILE:
        return write_def_file(&work);
    case ACTION_RUNFILES:
        return make_runfiles(&work, extra);
    default:
        assert(action->kind == ACTION_FAIL);
        return diag_set(work.err, "action-failed", NO_LOC, STR_FMT, STR_ARG(argument));
    }
}
