#include "store/file_state.h"

#include "os/thread.h"

#define SECOND_NS INT64_C(1000000000)

/* Longer than a tick of the clock that the kernel stamps files with. */
enum { SETTLE_MS = 12, READ_SIZE = 64 << 10 };

static StatMark mark_of(const OsStat *stat)
{
    StatMark mark = str_hash((Str){(const char *)stat, sizeof *stat});
    return mark == MARK_RACY ? 1 : mark;
}

static OsError stat_as(OsDir base, const char *path, bool follow_links, OsStat *out)
{
    OsError error = follow_links ? os_stat(base, path, out) : os_lstat(base, path, out);
    return error == OS_NOT_FOUND || error == OS_NOT_DIR || error == OS_LINK_LOOP ? OS_OK : error;
}

StatMark file_mark(OsDir base, const char *path, bool follow_links)
{
    OsStat stat;
    stat_as(base, path, follow_links, &stat);
    return mark_of(&stat);
}

/* How long a write would still leave the file's ctime as it is. Nobody can set a ctime, so mtime
 * does not matter. A time with no fraction stems from a file system that keeps only seconds. */
static int64_t racy_for_ns(const OsStat *stat)
{
    int64_t step = stat->ctime_ns % SECOND_NS ? 1 : 2 * SECOND_NS;
    return stat->ctime_ns + step - os_file_clock_ns();
}

/* Waits out a tick of the clock, so that a file saved just now need not be hashed again by the next
 * build. Returns whether any later write will show in the stat data. */
static bool settle(const OsStat *stat)
{
    for (int waited = 0; waited < SETTLE_MS; waited++) {
        int64_t left = racy_for_ns(stat);
        if (left <= 0 || left > SETTLE_MS * (SECOND_NS / 1000))
            return left <= 0;
        os_sleep_ms(1);
    }
    return false;
}

static OsError digest_file(OsDir base, const char *path, Digest *out)
{
    OsFile file;
    OsError error = os_open(base, path, OS_OPEN_READ, &file);
    if (error)
        return error;
    Digester digester;
    digester_init(&digester);
    char chunk[READ_SIZE];
    for (size_t got = sizeof chunk; !error && got == sizeof chunk;) {
        error = os_read(file, chunk, sizeof chunk, &got);
        if (!error)
            digester_add(&digester, chunk, got);
    }
    os_close(file);
    *out = digester_end(&digester);
    return error;
}

static OsError digest_link(OsDir base, const char *path, Digest *out)
{
    char text[OS_PATH_MAX];
    OsError error = os_read_link(base, path, text);
    if (!error)
        *out = digest_of(str_from(text));
    return error;
}

OsError file_state_read(OsDir base, const char *path, FileView view, const FileState *known,
                        FileState *out, bool *hashed)
{
    OsStat stat;
    OsError error = stat_as(base, path, view_follows_links(view), &stat);
    *out = (FileState){.mark = mark_of(&stat),
                       .kind = stat.kind,
                       .executable = stat.kind == OS_KIND_FILE && (stat.mode & 0100)};
    *hashed = false;
    if (error || view == VIEW_STAT || stat.kind == OS_KIND_ABSENT)
        return error;
    if (out->mark == known->mark) {
        out->digest = known->digest;
        return OS_OK;
    }

    if (view == VIEW_SOURCE && !settle(&stat))
        out->mark = MARK_RACY;
    *hashed = stat.kind == OS_KIND_FILE || stat.kind == OS_KIND_LINK;
    if (!*hashed)
        return OS_OK;
    return (stat.kind == OS_KIND_FILE ? digest_file : digest_link)(base, path, &out->digest);
}

FileState file_state_of_output(Str path, const Digest *digest)
{
    FileState known = {file_mark(OS_CWD, path.ptr, true), *digest}, state;
    bool hashed;
    return file_state_read(OS_CWD, path.ptr, VIEW_OUTPUT, &known, &state, &hashed) ? (FileState){0}
                                                                                   : state;
}

FileState file_state_of_remote(const Digest *digest)
{
    return (FileState){mark_of(&(OsStat){0}), *digest, OS_KIND_FILE, true};
}

bool file_state_is_remote(const FileState *state)
{
    return state->kind == OS_KIND_FILE && state->mark == mark_of(&(OsStat){0});
}
