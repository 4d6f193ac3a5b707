#include "remote/disk_store.h"

#include "base/fs.h"
#include "os/file_time.h"
#include "os/machine.h"

enum { CHUNK_BYTES = 128 << 10, ENTRY_MODE = 0644 };

static Str entry_path(const DiskStore *disk, Arena *arena, const char *kind, const Digest *digest)
{
    const char *hash = digest_hash(arena, digest).ptr;
    return str_format(arena, STR_FMT "/%s/%.2s/%s", STR_ARG(disk->dir), kind, hash, hash);
}

void disk_store_set_time(Str path, int64_t time_ns)
{
    OsFile file;
    if (os_open(OS_CWD, path.ptr, OS_OPEN_UPDATE, &file))
        return; /* a cache that may only be read works all the same */
    os_set_modified(file, time_ns / 1000000000);
    os_close(file);
}

static void note_use(Str path)
{
    disk_store_set_time(path, os_wall_ns());
}

static void get_result(Store *store, Ask *ask, const Digest *action, PbActionResult **out)
{
    Str path = entry_path((DiskStore *)store, ask->arena, "ac", action), bytes;
    Diag err;
    if (fs_kind(path) != OS_KIND_FILE || !fs_read(ask->arena, path, &bytes, &err))
        ask_fail(ask, FAULT_ABSENT, "there is no entry");
    else if (!(*out = PB_DECODE(ask->arena, ActionResult, bytes)))
        ask_fail(ask, FAULT_DAMAGED, "%s is no result of an action", path.ptr);
    else
        note_use(path);
}

static void put_result(Store *store, Ask *ask, const Digest *action, PbActionResult *result)
{
    DiskStore *disk = (DiskStore *)store;
    Str bytes = pb_encode(ask->arena, result);
    Diag err;
    if (!fs_write(entry_path(disk, ask->arena, "ac", action), bytes, ENTRY_MODE, &err))
        ask_fail(ask, FAULT_SERVICE, STR_FMT, STR_ARG(err.message));
    disk->bytes_added += bytes.len;
}

static bool copy_out(OsFile entry, BlobWriter *writer)
{
    char chunk[CHUNK_BYTES];
    for (size_t got = sizeof chunk; got == sizeof chunk;) {
        if (os_read(entry, chunk, sizeof chunk, &got))
            return ask_fail(writer->ask, FAULT_DAMAGED, "an entry cannot be read");
        if (!blob_write(writer, (Str){chunk, got}))
            return false;
    }
    return blob_writer_finish(writer);
}

/* A damaged entry is removed, so that the next result takes its place. */
static void get_blob(const DiskStore *disk, Ask *ask, Blob *blob)
{
    Str path = entry_path(disk, ask->arena, "cas", &blob->digest);
    OsFile entry;
    if (os_open(OS_CWD, path.ptr, OS_OPEN_READ, &entry)) {
        ask_fail(ask, FAULT_ABSENT, "%s is missing", path.ptr);
        return;
    }
    BlobWriter writer = {blob, ask};
    bool ok = copy_out(entry, &writer);
    blob_writer_drop(&writer);
    os_close(entry);
    if (ok)
        note_use(path);
    else if (ask->fault == FAULT_DAMAGED)
        os_remove_file(OS_CWD, path.ptr);
}

static void get_blobs(Store *store, Ask *ask, Blobs blobs)
{
    for (size_t i = 0; i < blobs.count && !ask->fault; i++)
        get_blob((DiskStore *)store, ask, blobs.items[i]);
}

static bool copy_in(BlobReader *reader, BlobWriter *writer)
{
    char chunk[CHUNK_BYTES];
    while (blob_left(reader)) {
        size_t size = (size_t)MIN(blob_left(reader), sizeof chunk);
        if (!blob_read(reader, chunk, size) || !blob_write(writer, (Str){chunk, size}))
            return false;
    }
    return blob_writer_finish(writer);
}

/* An entry that is there is read, since one that a miss did not get as far as may be damaged too.
 */
static void put_blob(DiskStore *disk, Ask *ask, const Blob *blob)
{
    Blob entry = {blob->digest, entry_path(disk, ask->arena, "cas", &blob->digest)};
    Digest held;
    Diag ignored;
    if (fs_kind(entry.path) == OS_KIND_FILE && fs_digest(entry.path, &held, &ignored) &&
        digest_equal(&held, &blob->digest)) {
        note_use(entry.path);
        return;
    }
    BlobReader reader = {blob, ask};
    BlobWriter writer = {&entry, ask, ENTRY_MODE};
    if (copy_in(&reader, &writer))
        disk->bytes_added += blob->digest.size;
    blob_reader_close(&reader);
    blob_writer_drop(&writer);
}

static void put_blobs(Store *store, Ask *ask, Blobs blobs)
{
    for (size_t i = 0; i < blobs.count && !ask->fault; i++)
        put_blob((DiskStore *)store, ask, blobs.items[i]);
}

void disk_store_init(DiskStore *disk, Str dir)
{
    *disk = (DiskStore){{NULL, get_result, put_result, get_blobs, put_blobs}, dir};
}
