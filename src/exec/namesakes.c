#include "exec/namesakes.h"

#include "base/fs.h"
#include "base/path.h"
#include "os/machine.h"
#include "plan/expand.h"

typedef struct {
    uint64_t key;
    bool is_known;
} Memo;

struct Namesakes {
    FileTable *table;
    StrMap by_name; /* by the last part alone, as compilers spell the folders in their own ways */
    VEC(Memo) by_id;
    FileEntries folders;
    IntMap compared; /* the sets of folders that are done, for links may lead in a circle */
    bool is_racy;
};

/* Observes each, and drops what is no folder or a second name for one. */
static StrList distinct_folders(Namesakes *self, Arena *arena, StrList paths)
{
    StrList folders = {0};
    IntMap seen = {0};
    uint64_t all = 0;
    for (size_t i = 0; i < paths.count; i++) {
        /* This view follows no link at the end of a path. */
        FileEntry *entry =
            file_table_entry(self->table, str_concat(arena, paths.items[i], STR("/.")));
        entry->view = VIEW_STAT;
        int64_t now_ns = os_file_clock_ns();
        file_table_observe(self->table, entry);
        vec_push(self->table->arena, &self->folders, entry);
        OsStat stat;
        fs_stat(paths.items[i], &stat);
        self->is_racy |= stat.ctime_ns >= now_ns && stat.ctime_ns <= os_wall_ns();
        if (stat.kind == OS_KIND_DIR && int_map_add(arena, &seen, entry->mark >> 1)) {
            vec_push(arena, &folders, paths.items[i]);
            all += entry->mark;
        }
    }
    return folders.count > 1 && int_map_add(self->table->arena, &self->compared, all >> 1)
               ? folders
               : (StrList){0};
}

/* The length of a path bounds the recursion. */
static void compare_folders(Namesakes *self, Arena *arena, StrList paths)
{
    StrList folders = distinct_folders(self, arena, paths), shared = {0};
    StrMap holders = {0}; /* from a name to the StrList of the folders that have it */
    for (size_t i = 0; i < folders.count; i++) {
        Listing listing = {0};
        Diag ignored = {0}; /* a compiler can open files in a folder that cannot be listed */
        (void)!fs_list(arena, folders.items[i], &listing, &ignored);
        for (size_t j = 0; j < listing.count; j++) {
            MapValue *slot = str_map_put(arena, &holders, listing.items[j].name, NULL);
            StrList *list = slot->pointer =
                slot->pointer ? slot->pointer : ARENA_NEW(arena, StrList);
            vec_push(arena, list, folders.items[i]);
            if (list->count == 2)
                vec_push(arena, &shared, listing.items[j].name);
        }
    }

    for (size_t i = 0; i < shared.count; i++) {
        const StrList *list = str_map_find(&holders, shared.items[i])->pointer;
        StrList below = {0};
        uint64_t key = 0;
        for (size_t j = 0; j < list->count; j++) {
            Str path = path_join(arena, list->items[j], shared.items[i]);
            if (fs_kind(path) == OS_KIND_DIR)
                vec_push(arena, &below, path);
            else
                key += fingerprint_of(path).lo;
        }
        Arena *kept = self->table->arena;
        str_map_put(kept, &self->by_name, str_copy(kept, shared.items[i]), NULL)->number += key;
        if (below.count > 1)
            compare_folders(self, arena, below);
    }
}

/* A folder in the execution root holds declared inputs, whose names are in an action's shape. */
Namesakes *namesakes_find(FileTable *table, const Plan *plan, SetId system_dirs, bool *is_racy)
{
    Namesakes *self = ARENA_NEW(table->arena, Namesakes);
    self->table = table;
    ArenaMark scratch = scratch_begin(table->arena);
    StrList all = {0}, absolute = {0};
    plan_flatten_strings(scratch.arena, plan, system_dirs, &all);
    for (size_t i = 0; i < all.count; i++)
        if (path_is_absolute(all.items[i]))
            vec_push(scratch.arena, &absolute, all.items[i]);
    if (absolute.count > 1)
        compare_folders(self, scratch.arena, absolute);
    arena_release(scratch);
    *is_racy |= self->is_racy;
    return self;
}

uint64_t namesakes_key(Namesakes *self, const FileEntry *file)
{
    if (!self)
        return 0;
    while (self->by_id.count <= file->id)
        vec_push(self->table->arena, &self->by_id, (Memo){0});
    Memo *memo = &self->by_id.items[file->id];
    if (!memo->is_known && path_is_absolute(file->path)) {
        const MapValue *found = str_map_find(&self->by_name, path_basename(file->path));
        memo->key = found ? found->number : 0;
    }
    memo->is_known = true;
    return memo->key;
}

FileEntries namesakes_folders(const Namesakes *self)
{
    return self ? self->folders : (FileEntries){0};
}
