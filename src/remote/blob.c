#include "remote/blob.h"

#include "base/fs.h"
#include "base/path.h"
#include "os/machine.h"

enum { OUTPUT_MODE = 0555, MOST_IN_MEMORY = 1 << 30 };

Blob *blob_of_bytes(Arena *arena, Str bytes)
{
    Blob *blob = ARENA_NEW(arena, Blob);
    *blob = (Blob){digest_of(bytes), .bytes = bytes};
    return blob;
}

Str digest_hash(Arena *arena, const Digest *digest)
{
    return hex_encode(arena, digest->bytes, sizeof digest->bytes);
}

Str digest_name(Arena *arena, const Digest *digest)
{
    return str_format(arena, "%s/%llu", digest_hash(arena, digest).ptr,
                      (unsigned long long)digest->size);
}

static bool fail_on_file(Ask *ask, const char *verb, Str path, OsError error)
{
    return ask_fail(ask, FAULT_LOCAL, "cannot %s '%s': %s", verb, path.ptr, os_error_text(error));
}

static bool open_source(BlobReader *reader)
{
    const Blob *blob = reader->blob;
    OsError error = os_open(OS_CWD, blob->path.ptr, OS_OPEN_READ, &reader->file);
    if (error && blob->is_remote)
        return ask_fail(reader->ask, FAULT_LOST, "'%s' has left the remote cache", blob->path.ptr);
    digester_init(&reader->digester);
    reader->is_open = !error;
    return !error || fail_on_file(reader->ask, "read", blob->path, error);
}

bool blob_read(BlobReader *reader, void *into, size_t size)
{
    const Blob *blob = reader->blob;
    if (!blob->path.len) {
        if (size)
            memcpy(into, blob->bytes.ptr + reader->offset, size);
        reader->offset += size;
        return true;
    }
    if (!reader->is_open && !open_source(reader))
        return false;
    size_t got;
    OsError error = os_read(reader->file, into, size, &got);
    if (error)
        return fail_on_file(reader->ask, "read", blob->path, error);
    digester_add(&reader->digester, into, got);
    reader->offset += size;
    if (got == size && blob_left(reader))
        return true;
    Digest seen = digester_end(&reader->digester);
    return digest_equal(&seen, &blob->digest) ||
           ask_fail(reader->ask, FAULT_LOCAL, "'%s' changed during the build", blob->path.ptr);
}

void blob_reader_close(BlobReader *reader)
{
    if (reader->is_open)
        os_close(reader->file);
    *reader = (BlobReader){reader->blob, reader->ask};
}

static bool begin_writing(BlobWriter *writer)
{
    static atomic_uint serial;
    const Blob *blob = writer->blob;
    digester_init(&writer->digester);
    writer->bytes = (Buf){.arena = writer->ask->arena};
    if (!blob->path.len)
        return (writer->is_begun = blob->digest.size <= MOST_IN_MEMORY) ||
               ask_fail(writer->ask, FAULT_DAMAGED, "a listing or a log is larger than 1 GiB");
    writer->temporary =
        str_format(writer->ask->arena, STR_FMT "/.thyme-%lu-%u", STR_ARG(path_dirname(blob->path)),
                   (unsigned long)os_process_id(), serial++);
    OsError error = os_open(OS_CWD, writer->temporary.ptr, OS_OPEN_WRITE, &writer->file);
    Diag ignored;
    if (error == OS_NOT_FOUND && fs_make_dirs(path_dirname(blob->path), &ignored))
        error = os_open(OS_CWD, writer->temporary.ptr, OS_OPEN_WRITE, &writer->file);
    writer->is_begun = !error;
    return !error || fail_on_file(writer->ask, "write", blob->path, error);
}

static bool refuse_damaged(BlobWriter *writer)
{
    const Blob *blob = writer->blob;
    return ask_fail(writer->ask, FAULT_DAMAGED, "the blob %s%s%s does not match its digest",
                    digest_name(writer->ask->arena, &blob->digest).ptr,
                    blob->path.len ? " for " : "",
                    blob->path.len ? path_basename(blob->path).ptr : "");
}

bool blob_write(BlobWriter *writer, Str bytes)
{
    if (!writer->is_begun && !begin_writing(writer))
        return false;
    if (bytes.len > writer->blob->digest.size - writer->digester.size)
        return refuse_damaged(writer);
    digester_add(&writer->digester, bytes.ptr, bytes.len);
    if (!writer->blob->path.len) {
        buf_add(&writer->bytes, bytes);
        return true;
    }
    OsError error = os_write(writer->file, bytes.ptr, bytes.len);
    return !error || fail_on_file(writer->ask, "write", writer->blob->path, error);
}

static bool put_in_place(BlobWriter *writer)
{
    const Blob *blob = writer->blob;
    const char *temporary = writer->temporary.ptr;
    writer->is_begun = false;
    OsError error = os_close(writer->file);
    bool is_needless = blob->keeps_file && fs_kind(blob->path) == OS_KIND_FILE;
    if (!error && !is_needless &&
        !(error = os_set_mode(OS_CWD, temporary, writer->mode ? writer->mode : OUTPUT_MODE)))
        error = os_rename(temporary, blob->path.ptr);
    if (error || is_needless)
        os_remove_file(OS_CWD, temporary);
    return !error || fail_on_file(writer->ask, "write", blob->path, error);
}

bool blob_writer_finish(BlobWriter *writer)
{
    if (!writer->is_begun && !begin_writing(writer))
        return false;
    Digest seen = digester_end(&writer->digester);
    if (!digest_equal(&seen, &writer->blob->digest)) {
        blob_writer_drop(writer);
        return refuse_damaged(writer);
    }
    if (writer->blob->path.len)
        return put_in_place(writer);
    writer->is_begun = false;
    writer->blob->bytes = buf_str(&writer->bytes);
    return true;
}

void blob_writer_drop(BlobWriter *writer)
{
    if (writer->is_begun && writer->blob->path.len) {
        os_close(writer->file);
        os_remove_file(OS_CWD, writer->temporary.ptr);
    }
    writer->is_begun = false;
}

bool blob_fill(Blob *blob, Ask *ask, Str bytes)
{
    BlobWriter writer = {blob, ask};
    bool ok = blob_write(&writer, bytes) && blob_writer_finish(&writer);
    blob_writer_drop(&writer);
    return ok;
}
