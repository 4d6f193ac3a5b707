#include "net/extract.h"

#include "base/fs.h"
#include "base/limits.h"
#include "base/path.h"
#include "net/plugin.h"
#include "os/file_time.h"
#include "os/library.h"
#include "os/process.h"
#include "os/traits.h"

/* Sources and SDKs grow some 5 to 15 times, and LLVM's sources have under 200,000 files. */
enum { FREE_MIB = 1024, MOST_GROWTH = 100, MOST_ENTRIES = 1000000 };

typedef struct {
    const NetPlugin *plugin;
    ArchiveReader *reader;
    Str shown;
    uint64_t bytes_left;
    uint32_t entry_count;
} Reading;

typedef bool (*EntryVisitor)(void *context, Reading *reading, const ArchiveEntry *entry, Diag *err);

static bool fail_expansion(const Reading *reading, Diag *err)
{
    if (reading->entry_count > MOST_ENTRIES)
        diag_set(err, "archive-too-large", NO_LOC,
                 "cannot extract " STR_FMT ": it has more than %d entries", STR_ARG(reading->shown),
                 MOST_ENTRIES);
    else
        diag_set(err, "archive-too-large", NO_LOC,
                 "cannot extract " STR_FMT ": it grows to more than %d MiB plus %d times its size",
                 STR_ARG(reading->shown), FREE_MIB, MOST_GROWTH);
    return diag_fix(err, "if that is meant, unpack it yourself and use --override_repository");
}

static bool allow_bytes(Reading *reading, uint64_t size, Diag *err)
{
    if (size > reading->bytes_left)
        return fail_expansion(reading, err);
    reading->bytes_left -= size;
    return true;
}

/* An entry that is passed over counts too, since it may have to be unpacked to get past it. */
static bool allow_entry(Reading *reading, const ArchiveEntry *entry, Diag *err)
{
    return ++reading->entry_count > MOST_ENTRIES ? fail_expansion(reading, err)
                                                 : allow_bytes(reading, entry->size, err);
}

static bool read_archive(Str path, Str shown, EntryVisitor visit, void *context, Diag *err)
{
    OsStat stat;
    fs_stat(path, &stat);
    Reading reading = {net_plugin(err), NULL, shown, MIB(FREE_MIB) + MOST_GROWTH * stat.size};
    if (!reading.plugin)
        return false;
    ArenaMark scratch = scratch_begin(NULL);
    void *locale = os_utf8_begin();
    reading.reader = reading.plugin->archive_open(str_cstr(scratch.arena, path));
    arena_release(scratch);

    bool ok = reading.reader || fs_fail(err, "read", path, OS_NO_MEMORY);
    for (ArchiveEntry entry; ok && reading.plugin->archive_next(reading.reader, &entry);)
        ok = os_interrupted()
                 ? fs_fail(err, "extract", shown, OS_INTERRUPTED)
                 : allow_entry(&reading, &entry, err) && visit(context, &reading, &entry, err);
    if (ok && reading.plugin->archive_fault(reading.reader))
        ok = diag_set(err, "bad-archive", NO_LOC, "cannot extract " STR_FMT ": %s", STR_ARG(shown),
                      reading.plugin->archive_fault(reading.reader));
    if (reading.reader)
        reading.plugin->archive_close(reading.reader);
    os_utf8_end(locale);
    return ok;
}

/* ---- The names at the top ---- */

typedef struct {
    Arena *arena;
    StrMap seen;
    StrList *names;
} TopNames;

static bool visit_top(void *context, UNUSED Reading *reading, const ArchiveEntry *entry,
                      UNUSED Diag *err)
{
    TopNames *top = context;
    ArenaMark scratch = scratch_begin(top->arena);
    Str name, rest;
    bool is_dir =
        str_cut(path_normalize(scratch.arena, str_from(entry->path)), '/', &name, &rest) ||
        entry->kind == ENTRY_DIR;
    if (name.len && !str_map_find(&top->seen, name)) {
        Str kept = str_concat(top->arena, name, is_dir ? STR("/") : STR(""));
        str_map_add(top->arena, &top->seen, str_prefix(kept, name.len));
        vec_push(top->arena, top->names, kept);
    }
    arena_release(scratch);
    return true;
}

bool net_archive_top(Arena *arena, Str archive, StrList *names, Diag *err)
{
    return read_archive(archive, archive, visit_top, &(TopNames){arena, {0}, names}, err);
}

/* ---- Extracting ---- */

typedef struct {
    const Extraction *job;
    Arena kept;
    Arena arena; /* for one entry */
    Str prefix;
    Str root;        /* the output folder's real path */
    Buf ready_dir;   /* known to exist within the root */
    StrList links;   /* below the root */
    StrList waiting; /* targets and places, in turn, of links whose targets have not come yet */
    bool found_prefix;
} Extractor;

static bool refuse(const Extractor *x, Str entry, const char *fault, Diag *err)
{
    return diag_set(err, "unsafe-archive", NO_LOC,
                    "cannot extract " STR_FMT ": its entry '" STR_FMT "' %s",
                    STR_ARG(x->job->shown), STR_ARG(entry), fault);
}

static bool climbs_out(Str normal)
{
    return path_is_absolute(normal) || path_is_under(normal, STR(".."), NULL);
}

/* Whether the path, or else the nearest of its parents that exists, really lies within the root. */
static bool stays_within(Extractor *x, Str path)
{
    char real[OS_PATH_MAX];
    while (os_real_path(str_cstr(&x->arena, path), real) != OS_OK) {
        if (path.len <= x->root.len)
            return false;
        path = path_dirname(path);
    }
    return path_is_under(str_from(real), x->root, NULL);
}

static bool make_dir(Extractor *x, Str dir, Str entry, Diag *err)
{
    if (str_equal(dir, buf_str(&x->ready_dir)))
        return true;
    if (!stays_within(x, dir))
        return refuse(x, entry, "leads outside the folder through a link", err);
    if (!fs_make_dirs(dir, err))
        return false;
    x->ready_dir.len = 0;
    buf_add(&x->ready_dir, dir);
    return true;
}

/* What is there is removed first, so that a link is never written through. */
static bool create_file(Str path, OsFile *file, Diag *err)
{
    OsError error = os_open(OS_CWD, path.ptr, OS_OPEN_NEW, file);
    if (error == OS_EXISTS && os_remove_file(OS_CWD, path.ptr) == OS_OK)
        error = os_open(OS_CWD, path.ptr, OS_OPEN_NEW, file);
    return error == OS_OK || fs_fail(err, "write", path, error);
}

static uint32_t usable_mode(uint32_t mode)
{
    return (mode & 0777) ? (mode & 0777) | 0400 : 0644;
}

/* The bytes are the entry's own, or those of `original` if there is one. */
static bool write_file(Reading *reading, const ArchiveEntry *entry, const OsFile *original,
                       Str path, Diag *err)
{
    OsFile file;
    if (!create_file(path, &file, err))
        return false;
    char block[1 << 16];
    OsError error = OS_OK;
    bool is_allowed = true;
    reading->bytes_left += entry->size; /* a header may lie, so what comes is counted instead */
    for (size_t got = 1; got && is_allowed && error == OS_OK;) {
        if (original)
            error = os_read(*original, block, sizeof block, &got);
        else
            got = reading->plugin->archive_read(reading->reader, block, sizeof block);
        if (error == OS_OK && (is_allowed = allow_bytes(reading, got, err)))
            error = os_write(file, block, got);
    }
    /* Generated files in a release must not look older than their sources. */
    if (error == OS_OK)
        error = os_set_modified(file, entry->modified);
    OsError closed = os_close(file);
    if (error == OS_OK)
        error = closed != OS_OK ? closed : os_set_mode(OS_CWD, path.ptr, usable_mode(entry->mode));
    return is_allowed && (error == OS_OK || fs_fail(err, "write", path, error));
}

/* The name after renaming, as a normal path. */
static Str name_of(Extractor *x, const char *entry_path)
{
    const MapValue *renamed = str_map_find(&x->job->renames, str_from(entry_path));
    return path_normalize(&x->arena,
                          renamed ? *(const Str *)renamed->constant : str_from(entry_path));
}

static bool write_hard_link(Extractor *x, Reading *reading, const ArchiveEntry *entry, Str name,
                            Str path, Diag *err)
{
    Str target = name_of(x, entry->target), below;
    if (climbs_out(target) || !path_is_under(target, x->prefix, &below))
        return refuse(x, name, "is a hard link to a file outside the folder", err);
    Str original = path_join(&x->arena, x->root, below);
    if (!stays_within(x, original))
        return refuse(x, name, "leads outside the folder through a link", err);
    OsFile file;
    OsError error = os_open(OS_CWD, str_cstr(&x->arena, original), OS_OPEN_READ, &file);
    if (error != OS_OK)
        return fs_fail(err, "read", original, error);
    bool ok = str_equal(original, path) || write_file(reading, entry, &file, path, err);
    os_close(file);
    return ok;
}

static OsKind kind_behind(Extractor *x, Str target, Str link)
{
    return fs_kind(path_join(&x->arena, path_dirname(link), target));
}

static bool write_symlink(Extractor *x, const ArchiveEntry *entry, Str name, Str path, Diag *err)
{
    Str target = str_from(entry->target), parent = path_dirname(name);
    bool is_absolute = str_drop_prefix(&target, STR("/"));
    Str reached =
        path_normalize(&x->arena, is_absolute ? target : path_join(&x->arena, parent, target));
    if (climbs_out(reached))
        return refuse(x, name, "is a link that leads outside the folder", err);
    if (is_absolute && !path_is_under(reached, x->prefix, NULL))
        reached = path_join(&x->arena, x->prefix, reached);
    if (!path_is_under(reached, x->prefix, NULL)) {
        report(SEVERITY_WARNING, "archive-link-dropped", NO_LOC,
               "the link '" STR_FMT "' of " STR_FMT " is left out: it leads out of strip_prefix",
               STR_ARG(name), STR_ARG(x->job->shown));
        return true;
    }
    /* A way that passes above the prefix would leave the folder, once that is stripped. */
    Str below;
    path_is_under(parent, x->prefix, &below);
    if (is_absolute || climbs_out(path_normalize(&x->arena, path_join(&x->arena, below, target))))
        target = path_relative(&x->arena, parent, reached);

    x->ready_dir.len = 0;
    vec_push(&x->kept, &x->links, str_copy(&x->kept, path));
    target = target.len ? target : STR(".");
    OsKind kind = kind_behind(x, target, path);
    if (kind != OS_KIND_ABSENT || !os_traits.copies_files)
        return fs_link(target, path, kind == OS_KIND_DIR, err);
    vec_push(&x->kept, &x->waiting, str_copy(&x->kept, target));
    vec_push(&x->kept, &x->waiting, str_copy(&x->kept, path));
    return true;
}

/* Where a file's link is a copy, its target must exist. That may itself be a link that waits. */
static bool write_waiting_links(Extractor *x, Diag *err)
{
    enum { LONGEST_CHAIN = 40 };
    for (int round = 0; round < LONGEST_CHAIN && x->waiting.count; round++) {
        size_t left = 0;
        for (size_t i = 0; i < x->waiting.count; i += 2) {
            Str target = x->waiting.items[i], path = x->waiting.items[i + 1];
            arena_reset(&x->arena);
            OsKind kind = kind_behind(x, target, path);
            if (kind == OS_KIND_ABSENT) {
                x->waiting.items[left++] = target;
                x->waiting.items[left++] = path;
            } else if (!fs_link(target, path, kind == OS_KIND_DIR, err)) {
                return false;
            }
        }
        x->waiting.count = left;
    }
    for (size_t i = 1; i < x->waiting.count; i += 2)
        report(SEVERITY_WARNING, "archive-link-dropped", NO_LOC,
               "the link '%s' of " STR_FMT " is left out: it leads nowhere",
               x->waiting.items[i].ptr + x->root.len + 1, STR_ARG(x->job->shown));
    return true;
}

static bool extract_entry(void *context, Reading *reading, const ArchiveEntry *entry, Diag *err)
{
    Extractor *x = context;
    arena_reset(&x->arena);
    Str name = name_of(x, entry->path), below;
    if (climbs_out(name))
        return refuse(x, str_from(entry->path), "leads outside the folder", err);
    if (!path_is_under(name, x->prefix, &below))
        return true;
    x->found_prefix = true;
    if (!below.len)
        return true;

    Str path = path_join(&x->arena, x->root, below);
    if (!make_dir(x, entry->kind == ENTRY_DIR ? path : path_dirname(path), name, err))
        return false;
    switch (entry->kind) {
    case ENTRY_DIR:
        return true;
    case ENTRY_FILE:
        return write_file(reading, entry, NULL, path, err);
    case ENTRY_SYMLINK:
        return write_symlink(x, entry, name, path, err);
    case ENTRY_HARD_LINK:
        return write_hard_link(x, reading, entry, name, path, err);
    default:
        return refuse(x, name, "is a device or a pipe", err);
    }
}

/* A link that reads as harmless can still lead out by way of others. */
static bool check_links(Extractor *x, Diag *err)
{
    for (size_t i = 0; i < x->links.count; i++) {
        Str link = x->links.items[i];
        arena_reset(&x->arena);
        if (!stays_within(x, link)) {
            os_remove_file(OS_CWD, link.ptr);
            return refuse(x, str_skip(link, x->root.len + 1),
                          "is a link that leads outside the folder", err);
        }
    }
    return true;
}

static bool fail_prefix(Extractor *x, Diag *err)
{
    enum { MOST_SHOWN = 5 };
    StrList top = {0};
    if (!net_archive_top(&x->kept, x->job->archive, &top, err))
        return false;
    diag_set(err, "strip-prefix-not-found", NO_LOC, STR_FMT " has no folder '" STR_FMT "' to strip",
             STR_ARG(x->job->shown), STR_ARG(x->prefix));
    bool has_more = top.count > MOST_SHOWN;
    top.count = MIN(top.count, MOST_SHOWN);
    return diag_fix(err, "correct strip_prefix: the archive holds %s%s",
                    top.count ? str_join(&x->kept, top, STR(", ")).ptr : "nothing",
                    has_more ? " and more" : "");
}

static bool find_root(Extractor *x, Diag *err)
{
    char real[OS_PATH_MAX];
    if (!fs_make_dirs(x->job->output, err))
        return false;
    OsError error = os_real_path(str_cstr(&x->kept, x->job->output), real);
    if (error != OS_OK)
        return fs_fail(err, "resolve", x->job->output, error);
    x->root = str_copy(&x->kept, str_from(real));
    return true;
}

bool net_extract(const Extraction *extraction, Diag *err)
{
    Extractor x = {extraction};
    x.ready_dir.arena = &x.kept;
    x.prefix = path_normalize(&x.kept, extraction->strip_prefix);
    bool ok = find_root(&x, err) &&
              read_archive(extraction->archive, extraction->shown, extract_entry, &x, err) &&
              write_waiting_links(&x, err) && check_links(&x, err) &&
              (x.found_prefix || !x.prefix.len || fail_prefix(&x, err));
    arena_free(&x.arena);
    arena_free(&x.kept);
    return ok;
}
