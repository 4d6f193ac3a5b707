#include "exec/cause.h"

#include "exec/keys.h"
#include "os/machine.h"

static FileEntry *variable_entry(Build *build, Str name)
{
    ArenaMark scratch = scratch_begin(build->arena);
    FileEntry *entry = file_table_entry(
        &build->table, str_concat(scratch.arena, STR(CAUSE_VARIABLE_PREFIX), name));
    arena_release(scratch);
    return entry;
}

void cause_observe_variable(Build *build, Str name)
{
    const char *value = os_getenv(name.ptr);
    file_table_note_content(&build->table, variable_entry(build, name),
                            value ? fingerprint_of(str_from(value)) : (Fingerprint){0});
}

static void blame(Cause *cause, const FileEntry *entry)
{
    for (size_t i = 0; i < MIN(cause->file_count, MOST_CAUSES); i++)
        if (cause->files[i] == entry->id)
            return;
    if (cause->file_count < MOST_CAUSES)
        cause->files[cause->file_count] = entry->id;
    cause->file_count++;
}

static void blame_if_changed(Cause *cause, const FileEntry *entry, const ActionRecord *record)
{
    if (entry->last.since_ns > record->ran_ns)
        blame(cause, entry);
}

/* A runfiles tree counts as changed if its list of files has. */
static void blame_inputs(Build *build, Cause *cause, const ActionRecord *record, U32List inputs)
{
    ArenaMark scratch = scratch_begin(build->arena);
    U32List all = keys_with_runfiles(scratch.arena, build->plan, inputs);
    for (size_t i = 0; i < all.count; i++) {
        const FileEntry *entry = build->files[all.items[i]];
        const ActionRecord *made = entry->record;
        if (all.items[i] == build->status->volatile_file)
            continue;
        if (plan_file(build->plan, all.items[i])->kind != FILE_RUNFILES)
            blame_if_changed(cause, entry, record);
        else if (made && made->ran_ns > record->ran_ns &&
                 !fingerprint_equal(made->shape, made->cause.earlier_shape))
            blame(cause, entry);
    }
    arena_release(scratch);
}

Cause cause_find(Build *build, const Task *task, const ActionRecord *record, U32List inputs,
                 StrList env)
{
    if (!record)
        return (Cause){.kind = CAUSE_FIRST_RUN};
    Cause cause = {record->shape, CAUSE_INPUTS};
    FileEntry **entries = build->table.entries.items;
    for (size_t i = record->output_count; i < record->file_count; i++)
        blame_if_changed(&cause, entries[record->files[i]], record);
    blame_inputs(build, &cause, record, inputs);
    for (size_t i = 0; i < env.count; i++)
        if (str_find_char(env.items[i], '=') == STR_NPOS)
            blame_if_changed(&cause, variable_entry(build, env.items[i]), record);
    if (cause.file_count || !fingerprint_equal(record->shape, task->shape))
        return cause;

    cause.kind = CAUSE_OUTPUTS;
    for (size_t i = 0; i < record->output_count; i++)
        blame_if_changed(&cause, build->table.entries.items[record->files[i]], record);
    FileEntries folders = namesakes_folders(task->namesakes);
    if (cause.file_count || !folders.count)
        return cause;

    cause.kind = CAUSE_INPUTS;
    for (size_t i = 0; i < folders.count; i++)
        blame_if_changed(&cause, folders.items[i], record);
    return cause;
}
