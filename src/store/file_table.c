#include "store/file_table.h"

#include "base/parallel.h"
#include "base/path.h"

enum { OBSERVE_GRAIN = 64 };

/* The folders that a walk is within. Each part of a path takes two bytes or more, so OS_PATH_MAX
 * bounds the depth of the recursion. */
typedef struct Ancestor {
    StatMark mark;
    const struct Ancestor *parent;
} Ancestor;

void file_table_free(FileTable *table)
{
    vec_free(&table->entries);
    vec_free(&table->unsaved);
    str_map_free(&table->by_path);
}

FileEntry *file_table_entry(FileTable *table, Str path)
{
    const MapValue *found = str_map_find(&table->by_path, path);
    if (found)
        return found->pointer;
    FileEntry *entry = ARENA_NEW(table->arena, FileEntry);
    entry->path = str_copy(table->arena, path);
    entry->id = (uint32_t)table->entries.count;
    vec_push(NULL, &table->entries, entry);
    str_map_put(NULL, &table->by_path, entry->path, NULL)->pointer = entry;
    return entry;
}

void file_table_vouch(FileEntry *entry, StatMark mark)
{
    entry->mark = mark;
}

static void note_unsaved(FileTable *table, FileEntry *entry)
{
    if (!entry->unsaved)
        vec_push(NULL, &table->unsaved, entry);
    entry->unsaved = true;
}

void file_table_remember(FileTable *table, FileEntry *entry, const FileState *state)
{
    entry->known = *state;
    note_unsaved(table, entry);
}

void file_table_note_content(FileTable *table, FileEntry *entry, Fingerprint content)
{
    if (entry->last.since_ns && entry->last.content == (content.lo ^ content.hi))
        return;
    entry->last = (Sighting){content.lo ^ content.hi, table->now_ns};
    note_unsaved(table, entry);
}

static Fingerprint content_of(const FileState *state, FileView view)
{
    Fingerprint content = {state->mark, 0};
    if (view == VIEW_STAT)
        return content;
    memcpy(&content, state->digest.bytes, sizeof content);
    content.hi ^= state->kind << 1 | state->executable;
    return content;
}

/* The part of an observation that touches nothing but the entry, and so suits any thread. */
static void look(const FileTable *table, FileEntry *entry)
{
    if (!entry->may_be_remote && file_state_is_remote(&entry->known))
        entry->known.mark = MARK_RACY;
    FileState state = entry->view == VIEW_STAT ? (FileState){.mark = entry->mark} : entry->known;
    if (entry->mark == MARK_RACY || entry->mark != state.mark)
        entry->error = file_state_read(table->root, entry->path.ptr, entry->view, &entry->known,
                                       &state, &entry->hashed);
    if (entry->error)
        state = (FileState){.mark = MARK_RACY};
    else if (entry->hashed)
        entry->known = state;
    else if (state.kind == OS_KIND_ABSENT && entry->may_be_remote &&
             file_state_is_remote(&entry->known))
        state = entry->known;
    entry->mark = state.mark;
    entry->kind = (uint8_t)state.kind;
    entry->executable = state.executable;
    entry->content = content_of(&state, entry->view);
    entry->looked = true;
}

typedef struct {
    Arena *arena;
    StrList names;
} NameList;

static void add_name(void *context, const char *name, OsKind kind)
{
    NameList *list = context;
    (void)kind;
    Str copy = str_copy(list->arena, str_from(name));
    vec_push(list->arena, &list->names, copy);
}

static bool is_ancestor(const Ancestor *ancestor, StatMark mark)
{
    while (ancestor && ancestor->mark != mark)
        ancestor = ancestor->parent;
    return ancestor != NULL;
}

static void observe(FileTable *table, FileEntry *entry, const Ancestor *above);

static void reset(FileEntry *entry)
{
    entry->looked = entry->observed = false;
    entry->mark = MARK_RACY;
    entry->error = OS_OK;
    entry->children = NULL;
}

static void observe_folder(FileTable *table, FileEntry *folder, const Ancestor *above)
{
    Ancestor self = {file_mark(table->root, folder->path.ptr, true), above};
    if (is_ancestor(above, self.mark))
        return; /* a link that leads back up adds nothing */

    ArenaMark scratch = scratch_begin(table->arena);
    NameList list = {scratch.arena};
    folder->error = os_list(table->root, folder->path.ptr, add_name, &list);
    if (folder->error) {
        folder->kind = OS_KIND_ABSENT;
        folder->mark = MARK_RACY;
    }
    str_list_sort(&list.names);
    folder->children = ARENA_NEW(table->arena, FileEntries);
    for (size_t i = 0; i < list.names.count; i++) {
        Str name = list.names.items[i];
        FileEntry *child = file_table_entry(table, path_join(scratch.arena, folder->path, name));
        child->view = folder->view;
        if (child->observed && folder->view == VIEW_OUTPUT)
            reset(child);
        observe(table, child, &self);
        vec_push(table->arena, folder->children, child);
        folder->content = fingerprint_add_str(folder->content, name);
        folder->content = fingerprint_add(folder->content, &child->content, sizeof child->content);
    }
    arena_release(scratch);
}

static void observe(FileTable *table, FileEntry *entry, const Ancestor *above)
{
    if (entry->observed)
        return;
    if (!entry->looked)
        look(table, entry);
    if (entry->hashed) {
        entry->hashed = false;
        table->files_hashed++;
        note_unsaved(table, entry);
    }
    entry->observed = true;
    entry->observed_at = ++table->observations;
    if (entry->kind == OS_KIND_DIR && view_follows_links(entry->view))
        observe_folder(table, entry, above);
    file_table_note_content(table, entry, entry->content);
}

void file_table_observe(FileTable *table, FileEntry *entry)
{
    observe(table, entry, NULL);
}

typedef struct {
    const FileTable *table;
    FileEntries entries;
} Batch;

static void look_at_range(void *context, size_t first, size_t end)
{
    const Batch *batch = context;
    for (size_t i = first; i < end; i++)
        if (!batch->entries.items[i]->looked)
            look(batch->table, batch->entries.items[i]);
}

void file_table_observe_all(FileTable *table, FileEntries entries)
{
    parallel_for(entries.count, OBSERVE_GRAIN, look_at_range, &(Batch){table, entries});
    for (size_t i = 0; i < entries.count; i++)
        observe(table, entries.items[i], NULL);
}

void file_table_refresh(FileTable *table, FileEntry *entry)
{
    reset(entry);
    observe(table, entry, NULL);
}

void file_table_forget(FileEntry *entry)
{
    for (size_t i = 0; entry->children && i < entry->children->count; i++)
        file_table_forget(entry->children->items[i]);
    entry->known.mark = MARK_RACY;
    reset(entry);
}

/* With no mark to go by, equal bytes have to do. */
static bool same_content(const FileTable *table, const FileEntry *entry)
{
    FileState now, unknown = {.mark = MARK_RACY};
    bool hashed;
    if (file_state_read(table->root, entry->path.ptr, entry->view, &unknown, &now, &hashed))
        return entry->error != OS_OK;
    return now.kind == OS_KIND_DIR
               ? entry->kind == OS_KIND_DIR
               : fingerprint_equal(content_of(&now, entry->view), entry->content);
}

bool file_table_undisturbed(const FileTable *table, const FileEntry *entry)
{
    for (size_t i = 0; entry->children && i < entry->children->count; i++)
        if (!file_table_undisturbed(table, entry->children->items[i]))
            return false;
    if (file_entry_is_remote(entry))
        return true; /* it may have been fetched, but only with this digest */
    if (entry->mark == MARK_RACY)
        return same_content(table, entry);
    return file_mark(table->root, entry->path.ptr, view_follows_links(entry->view)) == entry->mark;
}
