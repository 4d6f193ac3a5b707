#include "repo/patch.h"

#include "base/fs.h"
#include "base/path.h"

enum { MAX_FUZZ = 2 };

/* One file while its hunks are applied. */
typedef struct {
    Str name;
    StrList lines; /* with their ends */
    Str line_end;
    size_t copied;   /* how many of the lines have been dealt with */
    ptrdiff_t drift; /* how far the last hunk lay from where it said */
    Buf out;
} Patching;

/* The lines of a hunk that must match. */
typedef struct {
    const HunkLine *items;
    size_t count, old_count;
    size_t start;
} Window;

static StrList split_lines(Arena *arena, Str text)
{
    StrList lines = {0};
    while (text.len) {
        size_t end = str_find_char(text, '\n');
        Str line = end == STR_NPOS ? text : str_prefix(text, end + 1);
        vec_push(arena, &lines, line);
        text = str_skip(text, line.len);
    }
    return lines;
}

static Window window_of(const Hunk *hunk, size_t fuzz)
{
    Window window = {hunk->lines.items, hunk->lines.count, 0, hunk->start};
    for (size_t i = 0; i < fuzz; i++) {
        if (window.count && window.items[0].mark == ' ') {
            window.items++;
            window.count--;
            window.start++;
        }
        if (window.count && window.items[window.count - 1].mark == ' ')
            window.count--;
    }
    for (size_t i = 0; i < window.count; i++)
        window.old_count += window.items[i].mark != '+';
    return window;
}

static bool fits(const Patching *file, const Window *window, size_t at)
{
    for (size_t i = 0; i < window->count; i++) {
        if (window->items[i].mark == '+')
            continue;
        Str line = file->lines.items[at++];
        str_drop_suffix(&line, STR("\n"));
        str_drop_suffix(&line, STR("\r"));
        if (!str_equal(line, window->items[i].text))
            return false;
    }
    return true;
}

/* The place nearest to where the hunk is expected, after the hunks before it. */
static bool locate(const Patching *file, const Window *window, size_t *at)
{
    if (file->copied + window->old_count > file->lines.count)
        return false;
    ptrdiff_t first = (ptrdiff_t)file->copied;
    ptrdiff_t last = (ptrdiff_t)(file->lines.count - window->old_count);
    ptrdiff_t wanted = (ptrdiff_t)MIN(window->start, (size_t)INT32_MAX) + file->drift;
    wanted = MAX(first, MIN(wanted, last));
    for (ptrdiff_t step = 0; wanted + step <= last || wanted - step >= first; step++) {
        *at = (size_t)(wanted + step);
        if (wanted + step <= last && fits(file, window, *at))
            return true;
        *at = (size_t)(wanted - step);
        if (step && wanted - step >= first && fits(file, window, *at))
            return true;
    }
    return false;
}

static void end_open_line(Patching *file)
{
    if (file->out.len && file->out.ptr[file->out.len - 1] != '\n')
        buf_add(&file->out, file->line_end);
}

static void copy_until(Patching *file, size_t end)
{
    for (; file->copied < end; file->copied++) {
        end_open_line(file);
        buf_add(&file->out, file->lines.items[file->copied]);
    }
}

static void replace_at(Patching *file, const Window *window, size_t at)
{
    copy_until(file, at);
    for (size_t i = 0; i < window->count; i++) {
        const HunkLine *line = &window->items[i];
        if (line->mark == ' ') {
            copy_until(file, file->copied + 1);
        } else if (line->mark == '-') {
            file->copied++;
        } else {
            end_open_line(file);
            buf_add(&file->out, line->text);
            buf_add(&file->out, line->lacks_newline ? STR("") : file->line_end);
        }
    }
}

static bool apply_hunk(Patching *file, const Hunk *hunk, Diag *err)
{
    for (size_t fuzz = 0; fuzz <= MAX_FUZZ; fuzz++) {
        Window window = window_of(hunk, fuzz);
        size_t at;
        if ((fuzz && !window.old_count) || !locate(file, &window, &at))
            continue;
        if (fuzz)
            report(SEVERITY_WARNING, "inexact-patch", hunk->loc,
                   "this hunk fits line %zu of '" STR_FMT "' only if some context is ignored",
                   at + 1, STR_ARG(file->name));
        file->drift = (ptrdiff_t)at - (ptrdiff_t)MIN(window.start, (size_t)INT32_MAX);
        replace_at(file, &window, at);
        return true;
    }
    diag_set(err, "patch-does-not-apply", hunk->loc, "this hunk fits nowhere in '" STR_FMT "'",
             STR_ARG(file->name));
    return diag_fix(err, "make the patch again from the version that is declared");
}

static bool apply_hunks(Arena *arena, const FileDiff *diff, Str name, Str *text, Diag *err)
{
    Patching file = {name, split_lines(arena, *text), STR("\n"), .out = {arena}};
    if (file.lines.count && str_ends_with(file.lines.items[0], STR("\r\n")))
        file.line_end = STR("\r\n");
    for (size_t i = 0; i < diff->hunks.count; i++)
        if (!apply_hunk(&file, &diff->hunks.items[i], err))
            return false;
    copy_until(&file, file.lines.count);
    *text = buf_str(&file.out);
    return true;
}

/* ---- Files ---- */

typedef struct {
    Arena *arena;
    Str dir; /* a real path */
    unsigned strip;
} Place;

static bool lies_within(const Place *place, Str path)
{
    char real[OS_PATH_MAX];
    do
        path = path_dirname(path);
    while (path_basename(path).len && os_real_path(str_cstr(place->arena, path), real) != OS_OK);
    return path_basename(path).len && path_is_under(str_from(real), place->dir, NULL);
}

/* An empty name gives an empty path. */
static bool path_of(const Place *place, const FileDiff *diff, Str name, Str *path, Diag *err)
{
    *path = (Str){0};
    if (!name.len)
        return true;
    Str stripped = diff_strip(name, place->strip);
    if (!stripped.len) {
        diag_set(err, "patch-does-not-apply", diff->loc, "'" STR_FMT "' has no %u folders to strip",
                 STR_ARG(name), place->strip);
        return diag_fix(err, "give a lower number in patch_args = [\"-pN\"]");
    }
    *path = path_normalize(place->arena, path_join(place->arena, place->dir, stripped));
    return lies_within(place, *path) ||
           diag_set(err, "unsafe-patch", diff->loc, "'" STR_FMT "' lies outside the repository",
                    STR_ARG(name));
}

static bool fail_absent(const Place *place, const FileDiff *diff, Diag *err)
{
    Str name = diff_strip(diff->old_name, place->strip);
    diag_set(err, "patch-does-not-apply", diff->loc, "there is no file '" STR_FMT "' to patch",
             STR_ARG(name));
    for (unsigned strip = 0; (name = diff_strip(diff->old_name, strip)).len; strip++)
        if (fs_kind(path_join(place->arena, place->dir, name)) == OS_KIND_FILE)
            return diag_fix(err, "set patch_args = [\"-p%u\"]", strip);
    return false;
}

static bool only_adds(const FileDiff *diff)
{
    return diff->hunks.count == 1 && window_of(&diff->hunks.items[0], 0).old_count == 0;
}

static bool apply_file(const Place *place, const FileDiff *diff, Diag *err)
{
    Str from, to, text = {0};
    if (!path_of(place, diff, diff->old_name, &from, err) ||
        !path_of(place, diff, diff->new_name, &to, err))
        return false;
    /* The two names of a plain diff are those of copies, and either may be the file's own. */
    if (from.len && to.len && !diff->is_rename && !diff->is_copy)
        from = to = fs_kind(from) == OS_KIND_FILE ? from : to;

    OsStat stat = {.mode = 0644};
    if (from.len && fs_kind(from) == OS_KIND_FILE) {
        fs_stat(from, &stat);
        if (!fs_read(place->arena, from, &text, err))
            return false;
    } else if (from.len && !only_adds(diff)) {
        return fail_absent(place, diff, err);
    }
    Str name = diff_strip(from.len ? diff->old_name : diff->new_name, place->strip);
    if (!apply_hunks(place->arena, diff, name, &text, err) ||
        (to.len && !fs_write(to, text, diff->mode ? diff->mode : stat.mode, err)))
        return false;
    return !from.len || str_equal(from, to) || diff->is_copy || fs_remove(from, err);
}

bool patch_apply(const Diff *diff, unsigned strip, Str dir, Diag *err)
{
    Arena arena = {0};
    char real[OS_PATH_MAX];
    OsError error = os_real_path(str_cstr(&arena, dir), real);
    bool ok = error == OS_OK || fs_fail(err, "resolve", dir, error);
    for (size_t i = 0; ok && i < diff->count; i++) {
        ok = apply_file(&(Place){&arena, str_from(real), strip}, &diff->items[i], err);
        arena_reset(&arena);
    }
    arena_free(&arena);
    return ok;
}
