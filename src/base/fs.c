#include "base/fs.h"

#include "base/limits.h"
#include "base/path.h"
#include "os/link.h"
#include "os/machine.h"
#include "os/traits.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A path with its NUL. One that does not fit, or holds a NUL, becomes one that the system refuses
 * as too long. */
typedef struct {
    char text[OS_PATH_MAX + 1];
} CPath;

static const char *c_path(CPath *out, Str path)
{
    size_t len = MIN(path.len, OS_PATH_MAX);
    if (len)
        memcpy(out->text, path.ptr, len);
    if (memchr(out->text, '\0', len))
        memset(out->text, '?', len = OS_PATH_MAX);
    out->text[len] = '\0';
    return out->text;
}

bool fs_fail(Diag *err, const char *verb, Str path, OsError error)
{
    diag_set(err, "file-system", NO_LOC, "cannot %s '" STR_FMT "': %s", verb, STR_ARG(path),
             os_error_text(error));
    if (error == OS_BUSY)
        diag_fix(err, "close the program that has it open");
    else if (error == OS_NO_LINKS)
        diag_fix(err, "turn on Developer Mode in the settings of Windows, and use an NTFS drive");
    err->exit_code = EXIT_ENVIRONMENT;
    return false;
}

static bool check(OsError error, const char *verb, Str path, Diag *err)
{
    return error == OS_OK || fs_fail(err, verb, path, error);
}

OsError fs_stat(Str path, OsStat *out)
{
    CPath name;
    return os_stat(OS_CWD, c_path(&name, path), out);
}

Str fs_real_path(Arena *arena, Str path)
{
    CPath name;
    char real[OS_PATH_MAX];
    return os_real_path(c_path(&name, path), real) ? path : str_copy(arena, str_from(real));
}

OsKind fs_kind(Str path)
{
    OsStat st;
    fs_stat(path, &st);
    return st.kind;
}

/* The size is only a first guess, since the file may be a pipe or still growing. */
static OsError read_all(Arena *arena, OsFile file, Str *text, bool *is_too_large)
{
    OsStat st;
    OsError error = os_file_stat(file, &st);
    Buf buf = {.arena = arena};
    for (size_t wanted = st.size + 1, got; !error; wanted = MAX(buf.len, 4096)) {
        if ((*is_too_large = MAX(st.size, buf.len) > MIB(LIMIT_FILE_MIB)))
            return OS_OK;
        wanted = MIN(wanted, MIB(LIMIT_FILE_MIB) + 1 - buf.len);
        error = os_read(file, buf_extend(&buf, wanted), wanted, &got);
        buf.len -= wanted - got;
        if (got < wanted)
            break;
    }
    *text = buf_str(&buf);
    return error;
}

bool fs_read(Arena *arena, Str path, Str *text, Diag *err)
{
    CPath name;
    OsFile file;
    OsError error = os_open(OS_CWD, c_path(&name, path), OS_OPEN_READ, &file);
    bool is_too_large = false;
    if (!error)
        error = read_all(arena, file, text, &is_too_large);
    os_close(file);
    if (is_too_large)
        return diag_set(err, "file-too-large", NO_LOC,
                        "cannot read '" STR_FMT "': it has more than %d MiB", STR_ARG(path),
                        LIMIT_FILE_MIB);
    return check(error, "read", path, err);
}

bool fs_digest(Str path, Digest *out, Diag *err)
{
    CPath name;
    OsFile file;
    OsError error = os_open(OS_CWD, c_path(&name, path), OS_OPEN_READ, &file);
    Digester digester;
    digester_init(&digester);
    char block[1 << 16];
    for (size_t got = sizeof block; !error && got == sizeof block;) {
        error = os_read(file, block, sizeof block, &got);
        digester_add(&digester, block, got);
    }
    os_close(file);
    *out = digester_end(&digester);
    return check(error, "read", path, err);
}

static OsError make_dirs(Str path)
{
    CPath name;
    c_path(&name, path);
    OsError error = os_make_dir(OS_CWD, name.text);
    Str parent = path_dirname(path);
    if (error == OS_NOT_FOUND && parent.len > 0 && parent.len < path.len) {
        error = make_dirs(parent);
        if (!error)
            error = os_make_dir(OS_CWD, name.text);
    }
    return error && fs_kind(path) == OS_KIND_DIR ? OS_OK : error;
}

bool fs_make_dirs(Str path, Diag *err)
{
    return path.len == 0 || check(make_dirs(path), "make the folder", path, err);
}

/* A name beside `path` that no other thread or process uses. */
static const char *temporary_beside(CPath *out, Str path)
{
    static atomic_uint serial;
    ArenaMark scratch = scratch_begin(NULL);
    Str name = str_format(scratch.arena, ".thyme-%u-%u.tmp", os_process_id(), serial++);
    c_path(out, path_join(scratch.arena, path_dirname(path), name));
    arena_release(scratch);
    return out->text;
}

/* Renames `temporary` over `path` unless making it failed, and leaves no temporary behind. */
static OsError switch_to(const char *temporary, Str path, OsError error)
{
    CPath name;
    if (!error)
        error = os_rename(temporary, c_path(&name, path));
    if (error)
        os_remove_file(OS_CWD, temporary);
    return error;
}

static bool write_parts(Str path, const Str *parts, size_t count, uint32_t mode, Diag *err)
{
    CPath name;
    const char *temporary = temporary_beside(&name, path);
    OsFile file;
    OsError error = os_open(OS_CWD, temporary, OS_OPEN_WRITE, &file);
    if (error == OS_NOT_FOUND && (error = make_dirs(path_dirname(path))) == OS_OK)
        error = os_open(OS_CWD, temporary, OS_OPEN_WRITE, &file);
    for (size_t i = 0; !error && i < count; i++)
        error = os_write(file, parts[i].ptr, parts[i].len);
    OsError closed = os_close(file);
    if (!error)
        error = closed ? closed : os_set_mode(OS_CWD, temporary, mode);
    return check(switch_to(temporary, path, error), "write", path, err);
}

bool fs_write(Str path, Str text, uint32_t mode, Diag *err)
{
    return write_parts(path, &text, 1, mode, err);
}

bool fs_write_derived(Str path, const Str *parts, size_t count, Diag *err)
{
    return fs_remove(path, err) && write_parts(path, parts, count, 0644, err);
}

typedef OsError (*LinkMaker)(const char *target, OsDir base, const char *link);

static bool put_link(LinkMaker make, Str target, Str link, Diag *err)
{
    CPath name, target_name;
    if (os_link_is_current(c_path(&target_name, target), OS_CWD, c_path(&name, link)))
        return true;

    const char *temporary = temporary_beside(&name, link);
    OsError error = make(target_name.text, OS_CWD, temporary);
    if (error == OS_NOT_FOUND && (error = make_dirs(path_dirname(link))) == OS_OK)
        error = make(target_name.text, OS_CWD, temporary);
    return check(switch_to(temporary, link, error), "make the link", link, err);
}

bool fs_link(Str target, Str link, bool to_dir, Diag *err)
{
    return put_link(to_dir ? os_link_dir : os_link_file, target, link, err);
}

bool fs_link_symbolic(Str target, Str link, Diag *err)
{
    return put_link(os_link_symbolic, target, link, err);
}

typedef struct {
    Arena *arena;
    Listing *listing;
} Lister;

static void add_entry(void *context, const char *name, OsKind kind)
{
    Lister *lister = context;
    DirEntry entry = {str_copy(lister->arena, str_from(name)), kind};
    vec_push(lister->arena, lister->listing, entry);
}

static int compare_entries(const void *a, const void *b)
{
    return str_compare(((const DirEntry *)a)->name, ((const DirEntry *)b)->name);
}

bool fs_list(Arena *arena, Str path, Listing *out, Diag *err)
{
    CPath name;
    *out = (Listing){0};
    OsError error = os_list(OS_CWD, c_path(&name, path), add_entry, &(Lister){arena, out});
    if (out->count > 1)
        qsort(out->items, out->count, sizeof *out->items, compare_entries);
    return check(error, "list", path, err);
}

static bool is_gone(OsError error)
{
    return error == OS_OK || error == OS_NOT_FOUND || error == OS_NOT_DIR;
}

/* The depth is bounded by the longest path that the system takes. */
static bool remove_entry(Arena *arena, Str path, OsKind kind, Diag *err)
{
    if (kind != OS_KIND_DIR) {
        OsError error = os_remove_file(OS_CWD, path.ptr);
        return is_gone(error) || fs_fail(err, "remove", path, error);
    }
    os_set_mode(OS_CWD, path.ptr, 0755); /* if this fails, so does the next step */
    ArenaMark mark = arena_mark(arena);
    Listing listing = {0};
    bool ok =
        check(os_list(OS_CWD, path.ptr, add_entry, &(Lister){arena, &listing}), "list", path, err);
    for (size_t i = 0; ok && i < listing.count; i++) {
        DirEntry entry = listing.items[i];
        ok = remove_entry(arena, path_join(arena, path, entry.name), entry.kind, err);
    }
    arena_release(mark);
    return ok && check(os_remove_dir(OS_CWD, path.ptr), "remove", path, err);
}

bool fs_remove(Str path, Diag *err)
{
    CPath name;
    OsStat st;
    OsError error = os_lstat(OS_CWD, c_path(&name, path), &st);
    if (error)
        return is_gone(error) || fs_fail(err, "remove", path, error);
    Arena arena = {0};
    bool ok = remove_entry(&arena, str_from(name.text), st.kind, err);
    arena_free(&arena);
    return ok;
}

Str fs_which(Arena *arena, Str name, Str search_path)
{
    for (Str rest = search_path, dir; str_next(&rest, os_path_list_separator(), &dir);) {
        if (!path_is_absolute(dir))
            continue;
        ArenaMark mark = arena_mark(arena);
        StrList paths = path_program_names(arena, path_join(arena, dir, name));
        for (size_t i = 0; i < paths.count; i++) {
            OsStat st;
            if (!fs_stat(paths.items[i], &st) && st.kind == OS_KIND_FILE && (st.mode & 0111))
                return os_traits.takes_backslashes ? path_normalize(arena, paths.items[i])
                                                   : paths.items[i];
        }
        arena_release(mark);
    }
    return STR("");
}
