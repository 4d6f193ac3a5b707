#include "net/sink.h"

#include "base/path.h"
#include "os/machine.h"

#include <stdatomic.h>

bool sink_open(Sink *sink, Arena *arena, Str path, HashKind kind, Diag *err)
{
    /* Other threads and processes may be writing the same file of a cache. */
    static atomic_uint serial;
    Str dir = path_dirname(path);
    *sink = (Sink){.path = str_copy(arena, path), .kind = kind};
    sink->partial = str_format(arena, STR_FMT "/.partial-%u-%u", STR_ARG(dir), os_process_id(),
                               atomic_fetch_add(&serial, 1));
    hasher_init(&sink->sha256, HASH_SHA256);
    hasher_init(&sink->other, kind == HASH_SHA256 ? HASH_NONE : kind);
    if (!fs_make_dirs(dir, err))
        return false;
    OsError error = os_open(OS_CWD, sink->partial.ptr, OS_OPEN_WRITE, &sink->file);
    return error == OS_OK || fs_fail(err, "write", path, error);
}

bool sink_write(Sink *sink, const void *bytes, size_t size)
{
    hasher_add(&sink->sha256, bytes, size);
    hasher_add(&sink->other, bytes, size);
    if (sink->error == OS_OK)
        sink->error = os_write(sink->file, bytes, size);
    return sink->error == OS_OK;
}

OsError sink_copy(Sink *sink, Arena *arena, Str from)
{
    OsFile file;
    OsError error = os_open(OS_CWD, str_cstr(arena, from), OS_OPEN_READ, &file);
    if (error != OS_OK)
        return error;
    char block[1 << 16];
    size_t got;
    do
        error = os_read(file, block, sizeof block, &got);
    while (error == OS_OK && sink_write(sink, block, got) && got == sizeof block);
    os_close(file);
    return error;
}

SinkSums sink_sums(Sink *sink)
{
    SinkSums sums = {hasher_end(&sink->sha256), hasher_end(&sink->other)};
    if (sink->kind == HASH_SHA256)
        sums.wanted_kind = sums.sha256;
    return sums;
}

bool sink_finish(Sink *sink, bool keep, Diag *err)
{
    OsError error = os_close(sink->file);
    if (sink->error != OS_OK)
        error = sink->error;
    if (keep && error == OS_OK)
        error = os_rename(sink->partial.ptr, sink->path.ptr);
    if (!keep || error != OS_OK)
        os_remove_file(OS_CWD, sink->partial.ptr);
    return error == OS_OK || fs_fail(err, "write", sink->path, error);
}
