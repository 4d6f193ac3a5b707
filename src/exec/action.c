#include "exec/action.h"

#include "base/fs.h"
#include "exec/cause.h"
#include "exec/discovery.h"
#include "exec/internal_action.h"
#include "exec/keys.h"
#include "exec/sandbox_hint.h"
#include "exec/staging.h"
#include "os/traits.h"
#include "plan/expand.h"

static IdSpan outputs_of(const Build *build, ActionId id)
{
    return plan_set_items(build->plan, plan_action(build->plan, id)->outputs);
}

static const ActionRecord *last_record(Build *build, uint32_t id)
{
    return build->files[outputs_of(build, id).items[0]]->record;
}

/* The length of a path bounds the recursion. */
static void list_below(Arena *arena, const FileEntry *folder, StrList *paths)
{
    for (size_t i = 0; folder->children && i < folder->children->count; i++) {
        const FileEntry *entry = folder->children->items[i];
        if (entry->kind == OS_KIND_DIR)
            list_below(arena, entry, paths);
        else
            vec_push(arena, paths, entry->path);
    }
}

static bool list_tree(void *context, FileId tree, Arena *arena, StrList *paths, Diag *err)
{
    const Build *build = context;
    if (!build->files[tree] || !build->files[tree]->observed)
        return diag_set(err, "undeclared-tree", NO_LOC,
                        "the command line lists the files of '" STR_FMT "', which is not an input",
                        STR_ARG(plan_file_path(build->plan, tree)));
    StrList found = {0};
    list_below(arena, build->files[tree], &found);
    str_list_sort(&found);
    for (size_t i = 0; i < found.count; i++)
        vec_push(arena, paths, found.items[i]);
    return true;
}

static bool clear_outputs(Build *build, const Task *task, Diag *err)
{
    IdSpan outputs = outputs_of(build, task->id);
    for (size_t i = 0; i < outputs.count; i++) {
        FileId file = outputs.items[i];
        bool reused = plan_file(build->plan, file)->kind == FILE_RUNFILES;
        if (!reused && !build_clear_output(build, build->files[file], err))
            return false;
    }
    return true;
}

static bool begin(Build *build, Task *task, PlanCommand *command)
{
    Job *job = &task->job;
    ExpandOptions options = {list_tree, build, os_traits.command_bytes};
    task->message = plan_action_message(&job->arena, build->plan, task->id);
    return plan_expand(&job->arena, build->plan, task->id, &options, command, &job->err) &&
           clear_outputs(build, task, &job->err);
}

static bool check_output(Build *build, Task *task, FileId file)
{
    const FileEntry *entry = build->files[file];
    FileKind kind = plan_file(build->plan, file)->kind;
    const char *fault = NULL;
    if (entry->error)
        fault = os_error_text(entry->error);
    else if (entry->kind == OS_KIND_ABSENT)
        fault = "it was not created, or is a link that leads nowhere";
    else if (kind == FILE_TREE && entry->kind != OS_KIND_DIR)
        fault = "it is not a folder";
    else if (kind == FILE_SYMLINK && entry->kind != OS_KIND_LINK)
        fault = "it is not a link";
    return !fault || diag_set(&task->job.err, "missing-output", NO_LOC,
                              STR_FMT " failed to make the declared output '%s': %s",
                              STR_ARG(task->message), entry->path.ptr, fault);
}

/* Whether a compiler writes notes for gcov depends on its flags, and on the language. */
static bool supply_gcno(Build *build, Task *task, FileEntry *entry)
{
    if (entry->kind != OS_KIND_ABSENT || !str_ends_with(entry->path, STR(".gcno")) ||
        !(plan_action(build->plan, task->id)->flags & ACTION_MAY_LACK_GCNO))
        return true;
    Str path = site_path(&task->job.arena, build->site, entry->path);
    bool ok = fs_write(path, STR(""), 0555, &task->job.err);
    file_table_refresh(&build->table, entry);
    return ok;
}

static bool observe_outputs(Build *build, Task *task, FileEntries *files)
{
    IdSpan outputs = outputs_of(build, task->id);
    const FileState *hashed = task->job.result.outputs;
    for (size_t i = 0; i < outputs.count; i++) {
        FileEntry *entry = build->files[outputs.items[i]];
        if (hashed && hashed[i].mark != MARK_RACY)
            file_table_remember(&build->table, entry, &hashed[i]);
        file_table_refresh(&build->table, entry);
        if (!supply_gcno(build, task, entry) || !check_output(build, task, outputs.items[i]))
            return false;
        vec_push(&task->job.arena, files, entry);
    }
    return true;
}

/* As in Bazel, a string in triple quotes keeps the line ends of its file. */
static void suspect_line_ends(Job *job)
{
    for (size_t i = 0; i < job->spawn.argv.count; i++) {
        if (str_find(job->spawn.argv.items[i].text, STR("\r\n")) != STR_NPOS) {
            diag_note(&job->err, NO_LOC,
                      "its command has CRLF line ends, which Bash takes as text");
            diag_fix(&job->err,
                     "save the BUILD or .bzl file that holds the command with LF line ends");
            return;
        }
    }
}

/* A half-made output must not look like a result. If it cannot be removed, it still has no record.
 */
static Step fail(Build *build, Task *task)
{
    Diag ignored = {0};
    (void)!clear_outputs(build, task, &ignored);
    suspect_line_ends(&task->job);
    return task_fail(build, task);
}

static Step run_internal(Build *build, Task *task)
{
    Arena *arena = &task->job.arena;
    const PlanAction *action = plan_action(build->plan, task->id);
    PlanCommand command;
    FileEntries files = {0}, extra = {0};
    U32List inputs = {0};
    if (action->kind != ACTION_RUNFILES)
        plan_flatten(arena, build->plan, action->inputs, &inputs);
    if (!begin(build, task, &command) ||
        !internal_action_run(build, task, command.argv, inputs, &extra) ||
        !observe_outputs(build, task, &files))
        return fail(build, task);

    for (size_t i = 0; i < extra.count; i++)
        vec_push(arena, &files, extra.items[i]);
    build->result->ran[RAN_INTERNALLY]++;
    build->graph.nodes[task->node].flags |= NODE_STIRRED;
    if (keys_inputs_held(build, task, inputs))
        keys_record(build, task, files, files.count, 0);
    return STEP_DONE;
}

static Contents contents_of_inputs(Build *build, const PlanAction *action)
{
    Contents inputs = {action->env ? keys_of_environment(build, action->env) : (Fingerprint){0}};
    keys_add_set(build, &inputs, action->inputs);
    keys_add_set(build, &inputs, action->links);
    keys_add_set(build, &inputs, action->root_links);
    if (!action_discovers_headers(action))
        keys_add_set(build, &inputs, action->prunable);
    else if (!inputs.missing)
        inputs.missing = build->set_contents[action->prunable].missing;
    return inputs;
}

/* The links of a tree stay right when the files behind them change, but its users do not,
 * nor do copies. */
static void key_runfiles(Build *build, Task *task, FileId tree)
{
    bool legacy = build->site->legacy_external_runfiles;
    task->shape = fingerprint_add(task->shape, &legacy, sizeof legacy);
    keys_set_runfiles(build, tree,
                      fingerprint_add(task->shape, &task->inputs, sizeof task->inputs));
    bool linked = internal_action_links_runfiles(build, task);
    Fingerprint contents = task->inputs;
    task->inputs = fingerprint_add(fingerprint_of(build->site->layout->workspace), &linked, 1);
    if (linked && os_traits.copies_files)
        task->inputs = fingerprint_add(task->inputs, &contents, sizeof contents);
}

static Cause find_cause(Build *build, Task *task)
{
    const PlanAction *action = plan_action(build->plan, task->id);
    const ActionRecord *record = last_record(build, task->id);
    U32List inputs = {0};
    StrList env = {0};
    if (record && action->kind != ACTION_RUNFILES) {
        plan_flatten(&task->job.arena, build->plan, action->inputs, &inputs);
        if (!action_discovers_headers(action))
            plan_flatten(&task->job.arena, build->plan, action->prunable, &inputs);
        plan_flatten_strings(&task->job.arena, build->plan, action->env, &env);
    }
    return cause_find(build, task, record, inputs, env);
}

static Step visit(Build *build, Task *task)
{
    const PlanAction *action = plan_action(build->plan, task->id);
    IdSpan outputs = outputs_of(build, task->id);
    task->owner = action->owner;
    Contents inputs = contents_of_inputs(build, action);
    if (inputs.missing)
        return task_fail_missing(build, task, inputs.missing);
    task->shape = shape_of_action(build->shapes, task->id);
    task->inputs = inputs.contents;
    if (action->system_dirs)
        keys_find_namesakes(build, task, action->system_dirs);
    Str status = status_text(build->status, outputs.items[0]);
    if (status.len)
        task->inputs = fingerprint_of(status);
    if (action->kind == ACTION_RUNFILES)
        key_runfiles(build, task, outputs.items[0]);

    /* An output may be a link to a file that has been made again since it was observed. */
    if (build->graph.nodes[task->node].flags & NODE_STIRRED)
        for (size_t i = 0; i < outputs.count; i++)
            file_table_refresh(&build->table, build->files[outputs.items[i]]);

    if (keys_current_record(build, task, build->files[outputs.items[0]],
                            action->kind == ACTION_RUNFILES ? VIEW_STAT : VIEW_SOURCE))
        return STEP_DONE;
    task->cause = find_cause(build, task);
    if (action->kind != ACTION_SPAWN)
        return run_internal(build, task);
    if (!build_read_traits(build, action->exec_info, task))
        return task_fail(build, task);
    task->traits.exclusive = false; /* the tag is for tests */
    return STEP_SPAWN;
}

static bool write_param_files(Build *build, Job *job, const PlanCommand *command)
{
    for (size_t i = 0; i < command->param_files.count; i++) {
        const ParamFile *file = &command->param_files.items[i];
        if (!build_clear_output(build, file_table_entry(&build->table, file->path), &job->err) ||
            !fs_write(site_path(&job->arena, build->site, file->path), file->content, 0644,
                      &job->err))
            return false;
        vec_push(&job->arena, &job->spawn.param_files, file->path);
    }
    return true;
}

static bool prepare(Build *build, Task *task)
{
    const Plan *plan = build->plan;
    const PlanAction *action = plan_action(plan, task->id);
    Job *job = &task->job;
    Spawn *spawn = &job->spawn;
    PlanCommand command;
    if (!begin(build, task, &command) || !write_param_files(build, job, &command))
        return false;
    if (command.argv.count == 0)
        return diag_set(&job->err, "empty-command", NO_LOC, STR_FMT " has no command to run",
                        STR_ARG(task->message));

    spawn->mnemonic = plan_str(plan, action->mnemonic);
    spawn->read_only_outputs = true;
    spawn->needs_whole_output = action->flags & ACTION_SHOWS_INCLUDES;
    for (size_t i = 0; i < command.argv.count; i++)
        vec_push(&job->arena, &spawn->argv, (SpawnWord){command.argv.items[i]});
    StrList env = {0};
    plan_flatten_strings(&job->arena, plan, action->env, &env);
    spawn_env_add(&job->arena, &spawn->env, env);
    plan_flatten(&job->arena, plan, action->inputs, &spawn->inputs);
    task->sure_input_count = spawn->inputs.count;
    plan_flatten(&job->arena, plan, action->prunable, &spawn->inputs);
    if (!action_discovers_headers(action))
        task->sure_input_count = spawn->inputs.count;

    IdSpan outputs = outputs_of(build, task->id);
    for (size_t i = 0; i < outputs.count; i++) {
        FileKind kind = plan_file(plan, outputs.items[i])->kind;
        vec_push(&job->arena, &spawn->outputs,
                 (SpawnOutput){plan_file_path(plan, outputs.items[i]),
                               kind == FILE_TREE ? OUTPUT_DIR : OUTPUT_FILE, kind == FILE_SYMLINK,
                               build->files[outputs.items[i]]->may_be_remote});
    }
    return true;
}

static void describe_exit(Task *task)
{
    const SpawnResult *result = &task->job.result;
    Diag *err = &task->job.err;
    if (result->signal)
        diag_set(err, "action-failed", NO_LOC, STR_FMT " failed: signal %d ended it",
                 STR_ARG(task->message), result->signal);
    else
        diag_set(err, "action-failed", NO_LOC, STR_FMT " failed with exit code %d",
                 STR_ARG(task->message), result->exit_code);
}

static void show_output(Build *build, Task *task)
{
    const ExecListener *listener = &build->request->listener;
    if (!listener->finished || task->job.result.output.len == 0)
        return;
    ExecCommand command = build_command_of(build, task);
    listener->finished(listener->context, &command, task->job.result.output, NULL);
}

static Step conclude(Build *build, Task *task)
{
    Job *job = &task->job;
    bool discovers = action_discovers_headers(plan_action(build->plan, task->id));
    FileEntries files = {0};
    if (job->result.exit_code != 0) {
        /* A leftover header may be the very cause. */
        if (discovers && discover_headers(build, task, &files) == DISCOVERED_LEFTOVER)
            return STEP_SPAWN;
        describe_exit(task);
        if (!job->result.is_of_cluster && !str_equal(job->result.root, build->site->root))
            task->undeclared_source = sandbox_hint(job);
        return fail(build, task);
    }
    if (!observe_outputs(build, task, &files))
        return fail(build, task);

    size_t output_count = files.count;
    Discovered found = discovers ? discover_headers(build, task, &files) : DISCOVERED_ALL;
    if (found != DISCOVERED_ALL)
        return found == DISCOVERED_LEFTOVER || job->result.is_cached ? STEP_SPAWN
                                                                     : fail(build, task);
    discover_program(build, task, &files);

    if (!staging_suits_host(build, task, files, output_count))
        return STEP_SPAWN;
    const FileEntry *too_new = discovered_files_observe(build, task, files, output_count);
    if (too_new && !task->met_new_file) {
        task->met_new_file = true;
        return STEP_SPAWN;
    }
    show_output(build, task);
    U32List inputs = {job->spawn.inputs.items, task->sure_input_count};
    task->recorded = keys_inputs_held(build, task, inputs) &&
                     discovered_files_held(build, task, files, output_count, too_new);
    if (task->recorded)
        keys_record(build, task, files, output_count, 0);
    return STEP_DONE;
}

const TaskKind action_kind = {last_record, visit, prepare, conclude};
