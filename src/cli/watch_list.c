#include "cli/watch_list.h"

#include "base/path.h"

void watch_list_add_fact(WatchList *list, FactType type, Str path, const Observation *seen)
{
    if (type != FACT_VARIABLE)
        vec_push(list->arena, &list->items,
                 (Watched){str_copy(list->arena, path), .type = type, .seen = *seen});
}

void watch_list_add_source(WatchList *list, Str path, const FileState *state)
{
    vec_push(list->arena, &list->items,
             (Watched){str_copy(list->arena, path), .is_source = true, .state = *state});
}

void watch_list_add_file(WatchList *list, const Layout *layout, Str path, int64_t since_ns)
{
    Sight sight;
    path = str_copy(list->arena, path);
    Observation seen = fact_observe(list->arena, layout, FACT_FILE, path, &sight);
    if (seen.stat.ctime_ns > since_ns && seen.stat.ctime_ns <= os_file_clock_ns())
        seen = (Observation){0}; /* it may have been read before that change */
    watch_list_add_fact(list, FACT_FILE, path, &seen);
}

bool watch_list_write(const WatchList *list, Str path, Diag *err)
{
    Buf file = {0};
    for (size_t i = 0; i < list->items.count; i++) {
        const Watched *item = &list->items.items[i];
        buf_add_bytes(&file, item, sizeof *item);
        buf_add_bytes(&file, item->path.ptr, item->path.len + 1);
    }
    bool ok = fs_write(path, buf_str(&file), 0644, err);
    buf_free(&file);
    return ok;
}

/* A local repository is a link out of the output base, and is the user's to edit. */
static bool lies_in_output_base(const Layout *layout, Str path)
{
    ArenaMark scratch = scratch_begin(NULL);
    char real[OS_PATH_MAX];
    while (path_is_under(path, layout->output_base, NULL) &&
           os_real_path(str_cstr(scratch.arena, path), real) != OS_OK)
        path = path_dirname(path);
    arena_release(scratch);
    return path_is_under(path, layout->output_base, NULL) &&
           path_is_under(str_from(real), layout->output_base, NULL);
}

bool watch_list_read(WatchList *list, const Layout *layout, Str path, Diag *err)
{
    Str rest;
    if (!fs_read(list->arena, path, &rest, err))
        return false;
    while (rest.len) {
        Watched item;
        memcpy(&item, rest.ptr, sizeof item);
        item.path.ptr = rest.ptr + sizeof item;
        rest = str_skip(rest, sizeof item + item.path.len + 1);
        if (!lies_in_output_base(layout, item.path))
            vec_push(list->arena, &list->items, item);
    }
    return true;
}

static bool source_has_changed(Watched *item)
{
    FileState before = item->state, *now = &item->state;
    bool hashed;
    if (file_state_read(OS_CWD, item->path.ptr, VIEW_SOURCE, &before, now, &hashed))
        *now = (FileState){0}; /* as a build sees a file that cannot be read */
    if (now->kind != before.kind || now->executable != before.executable)
        return true;
    if (now->kind == OS_KIND_DIR)
        return before.mark != MARK_RACY && now->mark != before.mark;
    return now->kind == OS_KIND_FILE &&
           memcmp(now->digest.bytes, before.digest.bytes, sizeof now->digest.bytes) != 0;
}

/* A file that was absent and still is needs no attempt to read it, whose error would be kept. */
static bool stat_shows_no_change(const Watched *item)
{
    bool has_stat = item->type == FACT_FILE || item->type == FACT_LISTING;
    if (!has_stat || !(item->seen.stat_vouches || item->seen.outcome != OS_OK))
        return false;
    OsStat stat;
    os_stat(OS_CWD, item->path.ptr, &stat);
    return memcmp(&stat, &item->seen.stat, sizeof stat) == 0;
}

static bool fact_has_changed(Watched *item, const Layout *layout)
{
    if (stat_shows_no_change(item))
        return false;
    ArenaMark scratch = scratch_begin(NULL);
    Sight sight;
    Observation before = item->seen;
    item->seen = fact_observe(scratch.arena, layout, item->type, item->path, &sight);
    arena_release(scratch);
    return !observation_agrees(&before, &item->seen);
}

Str watch_list_poll(WatchList *list, const Layout *layout)
{
    Str changed = {0};
    for (size_t i = 0; i < list->items.count; i++) {
        Watched *item = &list->items.items[i];
        bool differs = item->is_source ? source_has_changed(item) : fact_has_changed(item, layout);
        if (differs && (!changed.len || item->type != FACT_LISTING)) /* a file says more */
            changed = item->path;
    }
    return changed;
}
