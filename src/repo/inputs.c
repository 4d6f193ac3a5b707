#include "repo/inputs.h"

#include "base/path.h"
#include "os/machine.h"
#include "repo/fetch.h"
#include "repo/settings.h"

/* Deeper than this, a tree is taken to be a loop of links. */
enum { MAX_TREE_DEPTH = 64 };

static Fingerprint of_number(uint64_t number)
{
    return fingerprint_add((Fingerprint){0}, &number, sizeof number);
}

static Fingerprint variable_state(Task *task, UNUSED Arena *arena, Str name)
{
    Str value;
    return settings_getenv(task, name, &value) ? fingerprint_of(value) : (Fingerprint){0};
}

static Fingerprint repo_state_of(Task *task, UNUSED Arena *arena, Str key)
{
    Str name, path, root;
    Diag ignored = {0};
    str_cut(key, '/', &name, &path);
    return repo_fetch(task, sym_intern(name), path, &root, &ignored) ? fingerprint_of(root)
                                                                     : (Fingerprint){0};
}

static Fingerprint kind_state(Task *task, UNUSED Arena *arena, Str path)
{
    return of_number(task_file_kind(task, path));
}

static Fingerprint content_state(Task *task, Arena *arena, Str path)
{
    if (task_file_kind(task, path) != OS_KIND_FILE)
        return kind_state(task, arena, path);
    ArenaMark scratch = scratch_begin(arena);
    Str text;
    Diag ignored = {0};
    Fingerprint state = {0};
    if (task_read_file(task, scratch.arena, path, &text, &ignored))
        state = fingerprint_of(text);
    arena_release(scratch);
    return state;
}

static Listing list_or_empty(Task *task, Str path)
{
    Listing listing = {0};
    Diag ignored = {0};
    if (task_file_kind(task, path) != OS_KIND_DIR || !task_list_dir(task, path, &listing, &ignored))
        return (Listing){0};
    return listing;
}

static Fingerprint listing_state(Task *task, Arena *arena, Str path)
{
    Fingerprint state = kind_state(task, arena, path);
    Listing listing = list_or_empty(task, path);
    for (size_t i = 0; i < listing.count; i++)
        state = fingerprint_add_str(state, listing.items[i].name);
    return state;
}

/* Whether the link leads to a folder that holds the link. */
static bool leads_above(Arena *arena, Str link)
{
    char target[OS_PATH_MAX], parent[OS_PATH_MAX];
    return os_real_path(str_cstr(arena, link), target) == OS_OK &&
           os_real_path(str_cstr(arena, path_dirname(link)), parent) == OS_OK &&
           path_is_under(str_from(parent), str_from(target), NULL);
}

static Fingerprint tree_below(Task *task, Arena *arena, Str path, unsigned depth)
{
    Fingerprint state = content_state(task, arena, path);
    Listing listing = depth < MAX_TREE_DEPTH ? list_or_empty(task, path) : (Listing){0};
    for (size_t i = 0; i < listing.count; i++) {
        Str child = path_join(arena, path, listing.items[i].name);
        state = fingerprint_add_str(state, listing.items[i].name);
        if (listing.items[i].kind == OS_KIND_LINK && leads_above(arena, child))
            continue;
        Fingerprint below = tree_below(task, arena, child, depth + 1);
        state = fingerprint_add(state, &below, sizeof below);
    }
    return state;
}

static Fingerprint tree_state(Task *task, Arena *arena, Str path)
{
    return tree_below(task, arena, path, 0);
}

static Fingerprint real_path_state(Task *task, Arena *arena, Str path)
{
    Str real;
    return task_real_path(task, arena, path, &real) == OS_OK ? fingerprint_of(real)
                                                             : (Fingerprint){0};
}

static Fingerprint which_state(Task *task, Arena *arena, Str name)
{
    Str search_path = {0};
    settings_getenv(task, STR("PATH"), &search_path);
    for (Str rest = search_path, dir; str_next(&rest, os_path_list_separator(), &dir);) {
        if (!path_is_absolute(dir))
            continue;
        StrList paths = path_program_names(arena, path_join(arena, dir, name));
        for (size_t i = 0; i < paths.count; i++)
            task_watch_stat(task, paths.items[i]);
        Str found = fs_which(arena, name, dir);
        if (found.len)
            return fingerprint_of(found);
    }
    return (Fingerprint){0};
}

static Fingerprint program_state(Task *task, Arena *arena, Str path)
{
    Fingerprint state = real_path_state(task, arena, path);
    OsStat stat;
    task_watch_stat(task, path);
    fs_stat(path, &stat);
    state = fingerprint_add(state, &stat.size, sizeof stat.size);
    return fingerprint_add(state, &stat.mtime_ns, sizeof stat.mtime_ns);
}

/* Its kind and text are no facts: the folder may yet be made anew, and they would keep these
 * answers.
 */
static Fingerprint own_file_state(Task *task, Arena *arena, Str path)
{
    task_watch_stat(task, path);
    ArenaMark scratch = scratch_begin(arena);
    Str text;
    Fingerprint state =
        fs_read(scratch.arena, path, &text, &(Diag){0}) ? fingerprint_of(text) : (Fingerprint){0};
    arena_release(scratch);
    return state;
}

static const struct {
    const char *name;
    Fingerprint (*state)(Task *task, Arena *arena, Str key);
} kinds[] = {
    [INPUT_VARIABLE] = {"variable", variable_state},
    [INPUT_REPO] = {"repository", repo_state_of},
    [INPUT_CONTENT] = {"content", content_state},
    [INPUT_KIND] = {"kind", kind_state},
    [INPUT_LISTING] = {"listing", listing_state},
    [INPUT_TREE] = {"tree", tree_state},
    [INPUT_REAL_PATH] = {"real-path", real_path_state},
    [INPUT_WHICH] = {"which", which_state},
    [INPUT_PROGRAM] = {"program", program_state},
    [INPUT_OWN_FILE] = {"own-file", own_file_state},
};

static Str state_text(Task *task, InputKind kind, Str key)
{
    Fingerprint state = kinds[kind].state(task, task_arena(task), key);
    return hex_encode(task_arena(task), &state, sizeof state);
}

void inputs_add(Inputs *inputs, InputKind kind, Str key)
{
    Arena *arena = task_arena(inputs->task);
    if (!str_map_add(arena, &inputs->seen, str_format(arena, "%d " STR_FMT, kind, STR_ARG(key))))
        return;
    Str state = state_text(inputs->task, kind, key);
    inputs->text.arena = arena;
    buf_format(&inputs->text, "%s " STR_FMT " %zu:", kinds[kind].name, STR_ARG(state), key.len);
    buf_add(&inputs->text, key);
    buf_add_char(&inputs->text, '\n');
}

static bool take_line(Str *text, InputKind *kind, Str *state, Str *key)
{
    Str name, digits;
    int64_t length;
    if (!str_cut(*text, ' ', &name, text) || !str_cut(*text, ' ', state, text) ||
        !str_cut(*text, ':', &digits, text) || !str_to_int(digits, &length) || length < 0 ||
        (uint64_t)length >= text->len)
        return false;
    *key = str_prefix(*text, (size_t)length);
    *text = str_skip(*text, key->len + 1);
    for (*kind = 0; *kind < ARRAY_LEN(kinds); (*kind)++)
        if (str_is(name, kinds[*kind].name))
            return true;
    return false;
}

bool inputs_hold(Task *task, Str text)
{
    while (text.len) {
        InputKind kind;
        Str state, key;
        if (!take_line(&text, &kind, &state, &key) ||
            !str_equal(state, state_text(task, kind, key)))
            return false;
    }
    return true;
}
