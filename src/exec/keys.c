#include "exec/keys.h"

#include "exec/cause.h"
#include "exec/residence.h"
#include "plan/expand.h"

/* Fingerprints in a row, hashed a batch at a time. */
typedef struct {
    Fingerprint items[64];
    size_t count;
} Chain;

static Fingerprint chain_end(const Chain *chain)
{
    return fingerprint_of((Str){(const char *)chain->items, chain->count * sizeof *chain->items});
}

static void chain_add(Chain *chain, Fingerprint item)
{
    if (chain->count == ARRAY_LEN(chain->items)) {
        chain->items[0] = chain_end(chain);
        chain->count = 1;
    }
    chain->items[chain->count++] = item;
}

void keys_observe_files(Build *build)
{
    static const FileView views[] = {
        [FILE_SOURCE] = VIEW_SOURCE, [FILE_HOST] = VIEW_SOURCE,  [FILE_OUTPUT] = VIEW_OUTPUT,
        [FILE_TREE] = VIEW_OUTPUT,   [FILE_SYMLINK] = VIEW_LINK, [FILE_RUNFILES] = VIEW_STAT,
    };
    build->files = ARENA_ARRAY(build->arena, FileEntry *, plan_file_count(build->plan));
    FileEntries entries = {0};
    vec_reserve(NULL, &entries, build->graph.files.count);
    for (size_t i = 0; i < build->graph.files.count; i++) {
        FileId file = build->graph.files.items[i];
        FileEntry *entry = file_table_entry(&build->table, plan_file_path(build->plan, file));
        entry->view = (uint8_t)views[plan_file(build->plan, file)->kind];
        build->files[file] = entries.items[entries.count++] = entry;
    }
    residence_decide(build);
    file_table_observe_all(&build->table, entries);
    vec_free(&entries);
}

static Contents contents_of(const Build *build, FileId file)
{
    const FileEntry *entry = build->files[file];
    FileKind kind = plan_file(build->plan, file)->kind;
    if (kind == FILE_RUNFILES)
        return (Contents){
            *(const Fingerprint *)int_map_find(&build->runfiles_keys, file)->constant};
    if (file == build->status->volatile_file)
        return (Contents){0};
    bool missing = kind != FILE_HOST && entry->kind == OS_KIND_ABSENT;
    return (Contents){entry->content, missing ? file : 0};
}

static void gather(Chain *chain, FileId *missing, Contents part)
{
    chain_add(chain, part.contents);
    if (!*missing)
        *missing = part.missing;
}

void keys_finish_set(Build *build, SetId set)
{
    const Plan *plan = build->plan;
    IdSpan items = plan_set_items(plan, set), children = plan_set_children(plan, set);
    bool links = plan_set(plan, set)->items == ITEMS_LINKS;
    Chain chain;
    chain.count = 0;
    FileId missing = 0;
    for (size_t i = 0; i < items.count; i++)
        gather(&chain, &missing,
               contents_of(build, links ? plan_link(plan, items.items[i])->file : items.items[i]));
    for (size_t i = 0; i < children.count; i++)
        gather(&chain, &missing, build->set_contents[children.items[i]]);
    build->set_contents[set] = (Contents){chain_end(&chain), missing};
}

static void add_part(Contents *contents, Contents part)
{
    contents->contents = fingerprint_add(contents->contents, &part.contents, sizeof part.contents);
    if (!contents->missing)
        contents->missing = part.missing;
}

void keys_add_file(Build *build, Contents *contents, FileId file)
{
    if (file)
        add_part(contents, contents_of(build, file));
}

void keys_add_set(Build *build, Contents *contents, SetId set)
{
    if (set)
        add_part(contents, build->set_contents[set]);
}

void keys_set_runfiles(Build *build, FileId tree, Fingerprint key)
{
    int_map_put(build->arena, &build->runfiles_keys, tree, NULL)->constant =
        arena_copy(build->arena, &key, sizeof key);
}

void keys_note_inherited(Build *build, StrList words)
{
    for (size_t i = 0; i < words.count; i++) {
        Str word = words.items[i];
        if (str_find_char(word, '=') != STR_NPOS || str_list_has(build->inherited, word))
            continue;
        Str name = str_copy(build->arena, word);
        vec_push(build->arena, &build->inherited, name);
        cause_observe_variable(build, name);
    }
}

Fingerprint keys_of_environment(Build *build, SetId env)
{
    bool added;
    MapValue *memo = int_map_put(build->arena, &build->env_keys, env, &added);
    if (added) {
        ArenaMark scratch = scratch_begin(build->arena);
        StrList words = {0};
        SpawnWords variables = {0};
        plan_flatten_strings(scratch.arena, build->plan, env, &words);
        keys_note_inherited(build, words);
        spawn_env_add(scratch.arena, &variables, words);
        Fingerprint key = spawn_words_key((Fingerprint){0}, variables);
        memo->constant = arena_copy(build->arena, &key, sizeof key);
        arena_release(scratch);
    }
    return *(const Fingerprint *)memo->constant;
}

void keys_find_namesakes(Build *build, Task *task, SetId system_dirs)
{
    MapValue *memo = int_map_put(build->arena, &build->namesakes, system_dirs, NULL);
    if (!memo->pointer)
        memo->pointer = namesakes_find(&build->table, build->plan, system_dirs, &build->incomplete);
    task->namesakes = memo->pointer;
}

Fingerprint keys_content(const Task *task, const FileEntry *file)
{
    return (Fingerprint){file->content.lo ^ namesakes_key(task->namesakes, file), file->content.hi};
}

const ActionRecord *keys_current_record(Build *build, const Task *task, const FileEntry *output,
                                        FileView view)
{
    const ActionRecord *record = output->record;
    if (!record || !fingerprint_equal(record->shape, task->shape))
        return NULL;
    Chain chain;
    chain.count = 0;
    chain_add(&chain, task->inputs);
    for (size_t i = 0; i < record->file_count; i++) {
        FileEntry *entry = build->table.entries.items[record->files[i]];
        if (!entry->observed) {
            entry->view = (uint8_t)view;
            file_table_observe(&build->table, entry);
        }
        chain_add(&chain, keys_content(task, entry));
    }
    return fingerprint_equal(record->key, chain_end(&chain)) ? record : NULL;
}

void keys_record(Build *build, const Task *task, FileEntries files, size_t output_count,
                 uint32_t outcome)
{
    Chain chain;
    chain.count = 0;
    chain_add(&chain, task->inputs);
    for (size_t i = 0; i < files.count; i++)
        chain_add(&chain, keys_content(task, files.items[i]));
    ActionRecord head = {.shape = task->shape,
                         .key = chain_end(&chain),
                         .cause = task->cause,
                         .duration_ms = task->job.result.duration_ms,
                         .peak_memory_mb = (uint32_t)(task->job.result.peak_memory >> 20),
                         .outcome = outcome,
                         .output_count = (uint32_t)output_count};
    journal_put(build->journal, files.items[0], &head, files);
}

bool keys_warn_disturbed(Build *build, const Task *task, const FileEntry *input)
{
    build->incomplete = true;
    if (int_map_add(build->arena, &build->disturbed_reported, input->id))
        report(SEVERITY_WARNING, "input-changed",
               target_loc(build->plan, plan_target(build->plan, task->owner)),
               "'%s' changed during the build, so what read it will be built again next time",
               input->path.ptr);
    return false;
}

bool keys_input_held(Build *build, const Task *task, const FileEntry *input)
{
    return file_table_undisturbed(&build->table, input) || keys_warn_disturbed(build, task, input);
}

/* Appends the files that a runfiles tree leads to. */
static void add_runfiles(Arena *arena, const Plan *plan, FileId tree, U32List *files)
{
    const PlanAction *action = plan_action(plan, plan_file(plan, tree)->producer);
    U32List links = {0};
    plan_flatten(arena, plan, action->inputs, files);
    plan_flatten(arena, plan, action->links, &links);
    plan_flatten(arena, plan, action->root_links, &links);
    for (size_t i = 0; i < links.count; i++)
        vec_push(arena, files, plan_link(plan, links.items[i])->file);
}

U32List keys_with_runfiles(Arena *arena, const Plan *plan, U32List files)
{
    U32List all = {0};
    for (size_t i = 0; i < files.count; i++)
        vec_push(arena, &all, files.items[i]);
    for (size_t i = 0; i < all.count; i++)
        if (plan_file(plan, all.items[i])->kind == FILE_RUNFILES)
            add_runfiles(arena, plan, all.items[i], &all);
    return all;
}

bool keys_inputs_held(Build *build, const Task *task, U32List files)
{
    ArenaMark scratch = scratch_begin(build->arena);
    U32List all = keys_with_runfiles(scratch.arena, build->plan, files);
    bool held = true;
    for (size_t i = 0; held && i < all.count; i++)
        held = plan_file(build->plan, all.items[i])->kind == FILE_RUNFILES ||
               keys_input_held(build, task, build->files[all.items[i]]);
    arena_release(scratch);
    return held;
}
