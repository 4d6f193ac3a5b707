#include "exec/forest.h"

#include "base/fs.h"
#include "base/path.h"
#include "os/link.h"
#include "os/traits.h"

typedef struct {
    Forest *forest;
    Str root;
    OsDir dir;
    Str listed;     /* the folder whose entries are being visited */
    Listing strays; /* the entries of it that must go, by absolute path */
    Buf path;
} Sync;

/* The length of a path bounds the recursion. */
static uint32_t node_at(Forest *forest, Str path)
{
    if (forest->nodes.count == 0)
        vec_push(forest->arena, &forest->nodes, (ForestNode){.path = STR("")});
    if (path.len == 0)
        return 0;
    const MapValue *found = str_map_find(&forest->by_path, path);
    if (found)
        return (uint32_t)found->number;

    size_t slash = str_rfind_char(path, '/');
    uint32_t parent = node_at(forest, str_prefix(path, slash == STR_NPOS ? 0 : slash));
    uint32_t index = (uint32_t)forest->nodes.count;
    ForestNode node = {.path = str_copy(forest->arena, path),
                       .next_sibling = forest->nodes.items[parent].first_child};
    vec_push(forest->arena, &forest->nodes, node);
    forest->nodes.items[parent].first_child = index;
    str_map_put(forest->arena, &forest->by_path, node.path, NULL)->number = index;
    return index;
}

void forest_add(Forest *forest, Str path, ForestKind kind, Str target)
{
    uint32_t index = node_at(forest, path);
    if (kind == FOREST_DIR || index == 0)
        return;
    forest->nodes.items[index].kind = kind;
    forest->nodes.items[index].target = target;
}

bool forest_has(const Forest *forest, Str path)
{
    return str_map_find(&forest->by_path, path) != NULL;
}

void forest_walk(const Forest *forest, U32List *nodes)
{
    const ForestNode *all = forest->nodes.items;
    size_t next = nodes->count;
    if (forest->nodes.count)
        vec_push(forest->arena, nodes, 0);
    for (; next < nodes->count; next++) {
        const ForestNode *node = &all[nodes->items[next]];
        if (node->kind == FOREST_DIR)
            for (uint32_t child = node->first_child; child; child = all[child].next_sibling)
                vec_push(forest->arena, nodes, child);
    }
}

static bool is_right(const Sync *sync, const ForestNode *node, OsKind found)
{
    OsStat stat;
    switch (node->kind) {
    case FOREST_LINK:
        return (found == OS_KIND_LINK || os_traits.copies_files) &&
               os_link_is_current(node->target.ptr, sync->dir, node->path.ptr);
    case FOREST_EMPTY_FILE:
        return found == OS_KIND_FILE && !os_lstat(sync->dir, node->path.ptr, &stat) &&
               stat.size == 0;
    default:
        return found == OS_KIND_DIR;
    }
}

static void compare_entry(void *context, const char *name, OsKind kind)
{
    Sync *sync = context;
    Forest *forest = sync->forest;
    sync->path.len = 0;
    buf_add(&sync->path, sync->listed);
    if (sync->listed.len)
        buf_add_char(&sync->path, '/');
    buf_add(&sync->path, str_from(name));
    Str path = buf_str(&sync->path);

    const MapValue *found = str_map_find(&forest->by_path, path);
    if (found && is_right(sync, &forest->nodes.items[found->number], kind)) {
        forest->nodes.items[found->number].present = true;
    } else {
        DirEntry stray = {path_join(forest->arena, sync->root, path), kind};
        vec_push(forest->arena, &sync->strays, stray);
    }
}

/* Renames a stray folder to a missing one, which costs far less than removing and making one.
 * `next` runs through the siblings that might be missing. */
static bool recycle(Sync *sync, Str stray, uint32_t *next)
{
    Forest *forest = sync->forest;
    while (*next) {
        ForestNode *node = &forest->nodes.items[*next];
        *next = node->next_sibling;
        if (node->kind != FOREST_DIR || node->present)
            continue;
        forest->made++;
        node->present = !os_rename(stray.ptr, path_join(forest->arena, sync->root, node->path).ptr);
        return node->present;
    }
    return false;
}

/* Marks the entries that are right, and removes the others. */
static bool weed(Sync *sync, const ForestNode *folder, Diag *err)
{
    sync->listed = folder->path;
    sync->strays.count = 0;
    OsError error =
        os_list(sync->dir, folder->path.len ? folder->path.ptr : ".", compare_entry, sync);
    if (error)
        return fs_fail(err, "list", path_join(sync->forest->arena, sync->root, folder->path),
                       error);
    uint32_t next = folder->first_child;
    for (size_t i = 0; i < sync->strays.count; i++) {
        DirEntry stray = sync->strays.items[i];
        if (!(stray.kind == OS_KIND_DIR && recycle(sync, stray.name, &next)) &&
            !fs_remove(stray.name, err))
            return false;
    }
    return true;
}

/* Where no other program could follow a link to a folder, the folder is made anew. The length of a
 * path bounds the recursion. */
static OsError link_or_imitate(const Sync *sync, Str target, Str path)
{
    OsError error = os_link_file(target.ptr, sync->dir, path.ptr);
    if (error != OS_NO_LINKS)
        return error;
    Arena *arena = sync->forest->arena;
    Listing listing;
    Diag ignored = {0};
    if (!fs_list(arena, target, &listing, &ignored))
        return error;
    error = os_make_dir(sync->dir, path.ptr);
    for (size_t i = 0; !error && i < listing.count; i++)
        error = link_or_imitate(sync, path_join(arena, target, listing.items[i].name),
                                path_join(arena, path, listing.items[i].name));
    return error;
}

/* A file that another program has locked cannot be copied, and matters only if it is an input. */
static OsError link_loosely(const Sync *sync, const ForestNode *node)
{
    OsError error = os_link_file(node->target.ptr, sync->dir, node->path.ptr);
    if (error == OS_NO_LINKS)
        return os_link_dir(node->target.ptr, sync->dir, node->path.ptr);
    return error == OS_BUSY ? OS_OK : error;
}

static OsError make(const Sync *sync, const ForestNode *node)
{
    OsDir dir = sync->dir;
    if (node->kind == FOREST_LINK)
        return sync->forest->is_loose ? link_loosely(sync, node)
                                      : link_or_imitate(sync, node->target, node->path);
    if (node->kind != FOREST_EMPTY_FILE)
        return os_make_dir(dir, node->path.ptr);
    OsFile file;
    OsError error = os_open(dir, node->path.ptr, OS_OPEN_NEW, &file);
    return error ? error : os_close(file);
}

static bool sync_node(Sync *sync, ForestNode *node, Diag *err)
{
    if (node->present)
        return node->kind != FOREST_DIR || weed(sync, node, err);
    sync->forest->made++;
    OsError error = make(sync, node);
    return !error ||
           fs_fail(err, "make", path_join(sync->forest->arena, sync->root, node->path), error);
}

bool forest_sync(Forest *forest, Str root, Diag *err)
{
    Sync sync = {.forest = forest, .root = root, .path = {.arena = forest->arena}};
    const char *root_text = str_cstr(forest->arena, root);
    OsStat stat;
    os_lstat(OS_CWD, root_text, &stat);
    if (stat.kind != OS_KIND_DIR && !(fs_remove(root, err) && fs_make_dirs(root, err)))
        return false;
    OsError error = os_dir_open(root_text, &sync.dir);
    if (error)
        return fs_fail(err, "open", root, error);

    node_at(forest, STR(""));
    for (size_t i = 0; i < forest->nodes.count; i++)
        forest->nodes.items[i].present = i == 0;
    U32List order = {0};
    forest_walk(forest, &order);
    bool ok = true;
    for (size_t i = 0; ok && i < order.count; i++)
        ok = sync_node(&sync, &forest->nodes.items[order.items[i]], err);
    os_dir_close(sync.dir);
    return ok;
}

bool forest_sync_or_remake(Forest *forest, Str root, Diag *err)
{
    return forest_sync(forest, root, err) ||
           (fs_remove(root, err) && forest_sync(forest, root, err));
}
