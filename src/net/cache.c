#include "net/cache.h"

#include "base/path.h"
#include "net/sink.h"

static Str entry_path(Arena *arena, Str cache, const Checksum *checksum, Str name)
{
    return str_format(arena, STR_FMT "/content_addressable/%s/%s/" STR_FMT, STR_ARG(cache),
                      hash_name(checksum->kind), checksum_hex(arena, checksum).ptr, STR_ARG(name));
}

static Str id_path(Arena *arena, Str cache, const Checksum *checksum, Str canonical_id)
{
    Checksum hash = checksum_of(checksum->kind, canonical_id);
    return entry_path(arena, cache, checksum,
                      str_concat(arena, STR("id-"), checksum_hex(arena, &hash)));
}

Str cache_find(Arena *arena, Str cache, const Checksum *checksum, Str canonical_id)
{
    Str file = entry_path(arena, cache, checksum, STR("file"));
    bool has_id =
        !canonical_id.len || fs_kind(id_path(arena, cache, checksum, canonical_id)) == OS_KIND_FILE;
    return has_id && fs_kind(file) == OS_KIND_FILE ? file : (Str){0};
}

static bool add(Arena *arena, Str cache, const Checksum *checksum, Str canonical_id, Str file,
                Diag *err)
{
    Sink sink;
    if (!sink_open(&sink, arena, entry_path(arena, cache, checksum, STR("file")), HASH_NONE, err))
        return false;
    OsError error = sink_copy(&sink, arena, file);
    if (!sink_finish(&sink, error == OS_OK, err))
        return false;
    if (error != OS_OK)
        return fs_fail(err, "read", file, error);
    return !canonical_id.len ||
           fs_write(id_path(arena, cache, checksum, canonical_id), (Str){0}, 0644, err);
}

void cache_add(Arena *arena, Str cache, const Checksum *checksum, Str canonical_id, Str file)
{
    Diag fault = {0};
    if (!add(arena, cache, checksum, canonical_id, file, &fault))
        report(SEVERITY_WARNING, "repository-cache-unwritable", NO_LOC,
               "a download is not kept in the repository cache: " STR_FMT, STR_ARG(fault.message));
}
