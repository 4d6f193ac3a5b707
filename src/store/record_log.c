#include "store/record_log.h"

#include "base/fs.h"
#include "base/path.h"

enum { MAGIC = 0x676f4c54, ALIGNMENT = 8 };

typedef struct {
    uint32_t magic, version;
} LogHeader;

typedef struct {
    uint32_t length, checksum;
} Frame;

struct RecordLog {
    Arena arena;
    Str path;
    LogHeader header;
    OsFile file;
    OsMapping mapping;
    Buf pending;
    bool restarted;
};

static size_t padded(size_t size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* Returns the size of the sound part of the file. */
static size_t read_records(const RecordLog *log, RecordReader read, void *context)
{
    const char *bytes = log->mapping.bytes;
    size_t size = log->mapping.size, at = sizeof(LogHeader);
    if (size < at || memcmp(bytes, &log->header, at) != 0)
        return 0;
    while (size - at >= sizeof(Frame)) {
        const Frame *frame = (const Frame *)(bytes + at);
        Str payload = {(const char *)(frame + 1), frame->length};
        if (padded(payload.len) > size - at - sizeof(Frame) ||
            (uint32_t)str_hash(payload) != frame->checksum || !read(context, payload))
            break;
        at += sizeof(Frame) + padded(payload.len);
    }
    return at;
}

static void free_log(RecordLog *log)
{
    buf_free(&log->pending);
    arena_free(&log->arena);
    mem_free(log);
}

static void release_file(RecordLog *log)
{
    os_unmap(&log->mapping);
    os_close(log->file);
}

/* The mapping stays in use, and Windows shortens no mapped file. So a new file takes its name. */
static bool drop_damage(RecordLog *log, size_t sound, Diag *err)
{
    os_close(log->file);
    log->file = OS_NO_FILE;
    if (!fs_write(log->path, (Str){log->mapping.bytes, sound}, 0644, err))
        return false;
    OsError error = os_open(OS_CWD, log->path.ptr, OS_OPEN_APPEND, &log->file);
    return !error || fs_fail(err, "open", log->path, error);
}

RecordLog *record_log_open(Str path, uint32_t version, RecordReader read, void *context, Diag *err)
{
    if (!fs_make_dirs(path_dirname(path), err))
        return NULL;
    RecordLog *log = mem_alloc(sizeof *log);
    log->path = str_copy(&log->arena, path);
    log->header = (LogHeader){MAGIC, version};
    OsError error = os_open(OS_CWD, log->path.ptr, OS_OPEN_APPEND, &log->file);
    if (error) {
        fs_fail(err, "open", path, error);
        free_log(log);
        return NULL;
    }

    error = os_map(log->path.ptr, &log->mapping);
    size_t sound = error ? 0 : read_records(log, read, context);
    if (error)
        fs_fail(err, "read", path, error);
    if (error || (sound < log->mapping.size && !drop_damage(log, sound, err))) {
        release_file(log);
        free_log(log);
        return NULL;
    }
    if (sound == 0)
        buf_add_bytes(&log->pending, &log->header, sizeof log->header);
    return log;
}

void record_log_add(RecordLog *log, Str head, Str tail)
{
    size_t length = head.len + tail.len;
    assert(length <= UINT32_MAX);
    char *start = buf_extend(&log->pending, sizeof(Frame) + padded(length));
    char *payload = start + sizeof(Frame);
    if (head.len)
        memcpy(payload, head.ptr, head.len);
    if (tail.len)
        memcpy(payload + head.len, tail.ptr, tail.len);
    memset(payload + length, 0, padded(length) - length);
    Frame frame = {(uint32_t)length, (uint32_t)str_hash((Str){payload, length})};
    memcpy(start, &frame, sizeof frame);
}

bool record_log_flush(RecordLog *log, Diag *err)
{
    assert(!log->restarted);
    OsError error = os_write(log->file, log->pending.ptr, log->pending.len);
    log->pending.len = 0;
    return !error || fs_fail(err, "write", log->path, error);
}

void record_log_restart(RecordLog *log)
{
    log->restarted = true;
    log->pending.len = 0;
    buf_add_bytes(&log->pending, &log->header, sizeof log->header);
}

bool record_log_close(RecordLog *log, Diag *err)
{
    bool ok = log->restarted || record_log_flush(log, err);
    release_file(log);
    if (log->restarted)
        ok = fs_write(log->path, buf_str(&log->pending), 0644, err);
    free_log(log);
    return ok;
}
