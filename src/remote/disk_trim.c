/* Walking a large cache takes seconds, so gc/size keeps a running estimate of its size, and the
 * walk is made only when that passes the limit, or once a day. Its time is that of the last walk.
 */
#include "base/fs.h"
#include "base/path.h"
#include "os/machine.h"
#include "remote/disk_store.h"

#include <stdlib.h>

#define SECOND_NS INT64_C(1000000000)

enum { DAY_S = 86400, HASH_DIGITS = 64, KEPT_PERCENT = 90 };

typedef struct {
    Str path;
    uint64_t size;
    int64_t used_ns;
    bool is_result;
} Entry;

typedef struct {
    Arena arena;
    VEC(Entry) entries;
    uint64_t bytes;
    int64_t now_ns;
} Survey;

/* Only what a cache has made is touched, whatever else the folder holds. */
static void add_entry(Survey *survey, Str dir, Str name, bool is_result)
{
    Str path = path_join(&survey->arena, dir, name);
    OsStat stat;
    if (os_lstat(OS_CWD, path.ptr, &stat) || stat.kind != OS_KIND_FILE)
        return;
    if (name.len == HASH_DIGITS && strspn(name.ptr, "0123456789abcdef") == HASH_DIGITS) {
        vec_push(NULL, &survey->entries, (Entry){path, stat.size, stat.mtime_ns, is_result});
        survey->bytes += stat.size;
    } else if (str_starts_with(name, STR(".thyme-")) &&
               survey->now_ns - stat.mtime_ns > DAY_S * SECOND_NS) {
        os_remove_file(OS_CWD, path.ptr); /* a killed build left it */
    }
}

static bool add_entries(Survey *survey, Str top, bool is_result, Diag *err)
{
    Listing folders = {0}, files;
    if (fs_kind(top) == OS_KIND_DIR && !fs_list(&survey->arena, top, &folders, err))
        return false;
    for (size_t i = 0; i < folders.count; i++) {
        Str dir = path_join(&survey->arena, top, folders.items[i].name);
        if (folders.items[i].kind != OS_KIND_DIR || folders.items[i].name.len != 2)
            continue;
        if (!fs_list(&survey->arena, dir, &files, err))
            return false;
        for (size_t j = 0; j < files.count; j++)
            add_entry(survey, dir, files.items[j].name, is_result);
    }
    return true;
}

/* A result goes before the blobs that it names. */
static int compare_entries(const void *first, const void *second)
{
    const Entry *a = first, *b = second;
    if (a->used_ns != b->used_ns)
        return a->used_ns < b->used_ns ? -1 : 1;
    return b->is_result - a->is_result;
}

/* Leaves some room, so that the next build need not walk again. */
static void remove_oldest(Survey *survey, uint64_t most_bytes, int64_t most_age_s)
{
    uint64_t goal =
        most_bytes && survey->bytes > most_bytes ? most_bytes / 100 * KEPT_PERCENT : survey->bytes;
    if (survey->entries.count)
        qsort(survey->entries.items, survey->entries.count, sizeof(Entry), compare_entries);
    for (size_t i = 0; i < survey->entries.count; i++) {
        const Entry *entry = &survey->entries.items[i];
        bool is_old = most_age_s && (survey->now_ns - entry->used_ns) / SECOND_NS >= most_age_s;
        if ((is_old || survey->bytes > goal) && !os_remove_file(OS_CWD, entry->path.ptr))
            survey->bytes -= entry->size;
    }
}

static bool trim(DiskStore *disk, Survey *survey, uint64_t most_bytes, int64_t most_age_s,
                 Diag *err)
{
    Arena *arena = &survey->arena;
    Str tally = path_join(arena, disk->dir, STR("gc/size")), text;
    OsStat stat;
    int64_t estimate;
    int64_t period_s = most_age_s ? MIN(most_age_s, DAY_S) : DAY_S;
    bool is_known = !fs_stat(tally, &stat) && fs_read(arena, tally, &text, err) &&
                    str_to_int(str_trim(text), &estimate) && estimate >= 0 &&
                    survey->now_ns - stat.mtime_ns < period_s * SECOND_NS;
    if (is_known && (!most_bytes || (uint64_t)estimate + disk->bytes_added <= most_bytes)) {
        survey->bytes = (uint64_t)estimate + disk->bytes_added;
    } else {
        if (!add_entries(survey, path_join(arena, disk->dir, STR("ac")), true, err) ||
            !add_entries(survey, path_join(arena, disk->dir, STR("cas")), false, err))
            return false;
        remove_oldest(survey, most_bytes, most_age_s);
        stat.mtime_ns = survey->now_ns;
    }
    if (!fs_write(tally, str_format(arena, "%llu\n", (unsigned long long)survey->bytes), 0644, err))
        return false;
    disk_store_set_time(tally, stat.mtime_ns);
    return true;
}

bool disk_store_trim(DiskStore *disk, uint64_t most_bytes, int64_t most_age_s, Diag *err)
{
    if (!disk->bytes_added || (!most_bytes && !most_age_s))
        return true;
    Survey survey = {.now_ns = os_wall_ns()};
    Str lock_path = path_join(&survey.arena, disk->dir, STR("gc/thyme.lock"));
    OsFile lock = OS_NO_FILE;
    bool ok = fs_make_dirs(path_dirname(lock_path), err);
    OsError error = ok ? os_open(OS_CWD, lock_path.ptr, OS_OPEN_UPDATE, &lock) : OS_OK;
    if (ok && (error || (error = os_lock(lock, true))))
        ok = fs_fail(err, "lock", lock_path, error);
    ok = ok && trim(disk, &survey, most_bytes, most_age_s, err);
    os_close(lock);
    vec_free(&survey.entries);
    arena_free(&survey.arena);
    return ok;
}
