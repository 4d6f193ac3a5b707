#include "exec/build.h"

#include "base/fs.h"
#include "base/path.h"
#include "plan/expand.h"

ExecCommand build_command_of(const Build *build, Task *task)
{
    Arena *arena = &task->job.arena;
    const Spawn *spawn = &task->job.spawn;
    bool is_action =
        task->node >= build->graph.first_action && task->node < build->graph.first_test;
    return (ExecCommand){.action = is_action ? task->id : 0,
                         .owner = task->owner,
                         .message = task->message,
                         .argv = spawn_words_at(arena, spawn->argv, build->site->root),
                         .env = spawn_words_at(arena, spawn->env, build->site->root),
                         .dir = site_path(arena, build->site, spawn->dir),
                         .undeclared_source = task->undeclared_source};
}

Step task_fail(Build *build, Task *task)
{
    Job *job = &task->job;
    diag_locate(&job->err, target_loc(build->plan, plan_target(build->plan, task->owner)));
    if (job->result.kept.len)
        diag_note(&job->err, NO_LOC, "its sandbox is kept in " STR_FMT, STR_ARG(job->result.kept));
    if (build->result->failed_actions++ == 0)
        build->result->failure =
            job->err.exit_code == EXIT_REMOTE_FAILED ? EXIT_REMOTE_FAILED : EXIT_BUILD_FAILED;
    const ExecListener *listener = &build->request->listener;
    if (listener->finished) {
        ExecCommand command = build_command_of(build, task);
        listener->finished(listener->context, &command, job->result.output, &job->err);
    }
    return STEP_FAILED;
}

/* The likeliest cause is a typo. */
static void suggest_neighbour(Arena *arena, Str path, Diag *err)
{
    Listing listing;
    Diag ignored = {0};
    StrList names = {0};
    if (fs_list(arena, path_dirname(path), &listing, &ignored))
        for (size_t i = 0; i < listing.count; i++)
            if (!str_equal(listing.items[i].name, path_basename(path)))
                vec_push(arena, &names, listing.items[i].name);
    diag_suggest_nearest(err, path_basename(path), names);
}

Step task_fail_missing(Build *build, Task *task, FileId source)
{
    if (!int_map_add(build->arena, &build->missing_reported, source))
        return STEP_FAILED;
    const FileEntry *entry = build->files[source];
    Str label = plan_str(build->plan, plan_target(build->plan, task->owner)->label);
    Diag *err = &task->job.err;
    if (entry->error) {
        diag_set(err, "unreadable-input", NO_LOC, STR_FMT ": cannot read the input '%s': %s",
                 STR_ARG(label), entry->path.ptr, os_error_text(entry->error));
    } else {
        diag_set(err, "missing-input", NO_LOC, STR_FMT ": missing input file '%s'", STR_ARG(label),
                 entry->path.ptr);
        diag_fix(err, "create the file, or remove it from the rule that lists it");
        suggest_neighbour(&task->job.arena, site_path(&task->job.arena, build->site, entry->path),
                          err);
    }
    return task_fail(build, task);
}

bool build_clear_output(Build *build, FileEntry *output, Diag *err)
{
    file_table_forget(output);
    ArenaMark scratch = scratch_begin(build->arena);
    bool ok = site_make_folder(build->site, build->arena, &build->ready_dirs,
                               path_dirname(output->path), err) &&
              fs_remove(site_path(scratch.arena, build->site, output->path), err);
    arena_release(scratch);
    return ok;
}

/* "NAME:AMOUNT" */
static bool read_need(const Build *build, Str tag, Str need, Task *task)
{
    StrList names = build->settings->resource_names;
    size_t colon = str_rfind_char(need, ':'), slot = 0;
    double amount;
    if (colon == STR_NPOS || !parse_amount(str_skip(need, colon + 1), &amount)) {
        diag_set(&task->job.err, "bad-resource-tag", NO_LOC,
                 "the tag '" STR_FMT "' does not end in an amount", STR_ARG(tag));
        return diag_fix(&task->job.err, "write it like cpu:4 or resources:memory:2000");
    }
    Str name = str_prefix(need, colon);
    while (slot < names.count && !str_equal(names.items[slot], name))
        slot++;
    if (slot == names.count) {
        diag_set(&task->job.err, "unknown-resource", NO_LOC,
                 "the tag '" STR_FMT "' asks for a resource that has no budget", STR_ARG(tag));
        return diag_fix(&task->job.err, "add --local_resources=" STR_FMT "=AMOUNT", STR_ARG(name));
    }
    task->traits.needs.of[slot] = amount;
    return true;
}

bool build_read_traits(const Build *build, SetId info, Task *task)
{
    ArenaMark scratch = scratch_begin(NULL);
    StrList words = {0};
    plan_flatten_strings(scratch.arena, build->plan, info, &words);
    Traits *traits = &task->traits;
    traits->requirements = info;
    bool ok = true;
    for (size_t i = 0; ok && i < words.count; i++) {
        Str key, value;
        str_cut(words.items[i], '=', &key, &value);
        traits->no_sandbox |= str_is(key, "local") || str_is(key, "no-sandbox");
        traits->no_cache |= str_is(key, "local") || str_is(key, "no-cache");
        traits->exclusive |= str_is(key, "exclusive") || str_is(key, "exclusive-if-local");
        traits->external |= str_is(key, "external");
        bool stays_here = str_is(key, "local") || str_is(key, "no-remote");
        traits->no_remote_cache |= stays_here || str_is(key, "no-remote-cache");
        traits->no_remote_upload |= str_is(key, "no-remote-cache-upload");
        traits->no_cluster |=
            stays_here || str_is(key, "no-remote-exec") || str_is(key, "exclusive");
        traits->requires_network |= str_is(key, "requires-network");
        traits->blocks_network |= str_is(key, "block-network");
        Str need = key;
        if (str_starts_with(key, STR("cpu:")) || str_drop_prefix(&need, STR("resources:")))
            ok = read_need(build, key,
                           value.len ? str_format(scratch.arena, STR_FMT ":" STR_FMT, STR_ARG(need),
                                                  STR_ARG(value))
                                     : need,
                           task);
    }
    arena_release(scratch);
    return ok;
}
