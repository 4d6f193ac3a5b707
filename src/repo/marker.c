#include "repo/marker.h"

#include "base/path.h"

#define HEADER "thyme-marker 2 "

Str marker_sibling(Arena *arena, Str dir, const char *suffix)
{
    Str parent = path_dirname(dir), name = path_basename(dir);
    return str_format(arena, STR_FMT "/@" STR_FMT ".%s", STR_ARG(parent), STR_ARG(name), suffix);
}

static Str marker_path(Task *task, Str dir)
{
    return marker_sibling(task_arena(task), dir, "marker");
}

/* The folder is part of it because rules record absolute paths, which a moved output base breaks.
 */
static Str first_line(Arena *arena, const Marker *marker)
{
    Fingerprint definition = fingerprint_add_str(marker->definition, marker->dir);
    return str_format(arena, HEADER "%s %s\n", marker->local ? "local" : "kept",
                      hex_encode(arena, &definition, sizeof definition).ptr);
}

static Str last_line(Arena *arena, Str before)
{
    Fingerprint checksum = fingerprint_of(before);
    return str_format(arena, "end %s\n", hex_encode(arena, &checksum, sizeof checksum).ptr);
}

static bool drop_last_line(Arena *arena, Str *text)
{
    size_t length = last_line(arena, STR("")).len;
    return text->len >= length &&
           str_drop_suffix(text, last_line(arena, str_prefix(*text, text->len - length)));
}

/* A fact keeps its first answer, so this must wait until the folder is as it will stay. */
static bool record_facts(Task *task, Str dir, Diag *err)
{
    Str text;
    task_file_kind(task, dir);
    return task_read_file(task, task_arena(task), marker_path(task, dir), &text, err);
}

bool marker_exists(Task *task, Str dir)
{
    return fs_kind(marker_path(task, dir)) == OS_KIND_FILE && fs_kind(dir) == OS_KIND_DIR;
}

bool marker_holds(Task *task, const Marker *marker)
{
    Arena *arena = task_arena(task);
    Str text;
    Diag ignored = {0};
    return marker_exists(task, marker->dir) &&
           fs_read(arena, marker_path(task, marker->dir), &text, &ignored) &&
           drop_last_line(arena, &text) && str_drop_prefix(&text, first_line(arena, marker)) &&
           inputs_hold(task, text) && record_facts(task, marker->dir, &ignored);
}

bool marker_clear(Task *task, Str dir, Diag *err)
{
    return fs_remove(marker_path(task, dir), err) && fs_remove(dir, err);
}

bool marker_write(Task *task, const Marker *marker, Str inputs, Diag *err)
{
    Buf text = {.arena = task_arena(task)};
    buf_add(&text, first_line(text.arena, marker));
    buf_add(&text, inputs);
    buf_add(&text, last_line(text.arena, buf_str(&text)));
    return fs_write(marker_path(task, marker->dir), buf_str(&text), 0644, err) &&
           record_facts(task, marker->dir, err);
}

static bool void_if_local(Arena *arena, Str path, Diag *err)
{
    Str text;
    return fs_read(arena, path, &text, err) &&
           (!str_starts_with(text, STR(HEADER "local ")) || fs_remove(path, err));
}

bool marker_void_local(const Layout *layout, Diag *err)
{
    if (fs_kind(layout->external) != OS_KIND_DIR)
        return true;
    ArenaMark scratch = scratch_begin(NULL);
    Listing listing = {0};
    bool ok = fs_list(scratch.arena, layout->external, &listing, err);
    for (size_t i = 0; ok && i < listing.count; i++) {
        Str name = listing.items[i].name;
        if (str_starts_with(name, STR("@")) && str_ends_with(name, STR(".marker")))
            ok =
                void_if_local(scratch.arena, path_join(scratch.arena, layout->external, name), err);
    }
    arena_release(scratch);
    return ok;
}
