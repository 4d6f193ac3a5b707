/* glob() and subpackages(). All patterns share one walk, which enters only the folders that some
 * pattern can match in. */
#include "base/path.h"
#include "load/builder.h"
#include "load/glob_pattern.h"
#include "load/loader.h"
#include "load/macro.h"

/* A part of a pattern. The parts of all patterns lie in one array, each pattern's followed by an
 * empty one, so that an index says how far a pattern has matched. */
typedef struct {
    Str text;
    size_t pattern;
} Part;

typedef struct {
    Task *task;
    Arena *arena;
    const Tree *tree;
    Str package;
    StrList include, exclude;
    bool wants_folders, wants_packages;

    VEC(Part) parts;
    bool *has_matched; /* for each of `include` */
    StrList found;
    Diag *err;
} Glob;

static bool is_recursive(const Glob *glob, uint32_t state)
{
    return str_is(glob->parts.items[state].text, "**");
}

static bool is_final(const Glob *glob, uint32_t state)
{
    return glob->parts.items[state].text.len == 0;
}

/* Adds the state, and those after it where ** matches nothing. States are added in order. */
static void add_state(const Glob *glob, U32List *states, uint32_t state)
{
    for (;; state++) {
        if (states->count == 0 || vec_last(states) < state)
            vec_push(glob->arena, states, state);
        if (!is_recursive(glob, state))
            return;
    }
}

static void advance(const Glob *glob, U32List states, Str name, U32List *next)
{
    next->count = 0;
    for (size_t i = 0; i < states.count; i++) {
        uint32_t state = states.items[i];
        if (!is_final(glob, state) && glob_part_matches(glob->parts.items[state].text, name))
            add_state(glob, next, is_recursive(glob, state) ? state : state + 1);
    }
}

/* A ** at the end matches a folder itself, but not a file of that name. */
static void advance_to_file(const Glob *glob, U32List states, Str name, U32List *next)
{
    next->count = 0;
    for (size_t i = 0; i < states.count; i++) {
        uint32_t state = states.items[i];
        if (!is_final(glob, state) && glob_part_matches(glob->parts.items[state].text, name))
            vec_push(glob->arena, next, state + 1);
    }
}

static Str in_package(const Glob *glob, Str path)
{
    return str_skip(path, glob->package.len ? glob->package.len + 1 : 0);
}

static void offer(Glob *glob, U32List states, Str path)
{
    bool matches = false;
    for (size_t i = 0; i < states.count; i++) {
        if (is_final(glob, states.items[i]))
            matches = glob->has_matched[glob->parts.items[states.items[i]].pattern] = true;
    }
    for (size_t i = 0; matches && i < glob->exclude.count; i++)
        matches = !glob_exclusion_matches(glob->exclude.items[i], in_package(glob, path));
    if (matches)
        vec_push(glob->arena, &glob->found, in_package(glob, path));
}

static bool excludes_all_below(const Glob *glob, const Folder *folder)
{
    for (size_t i = 0; i < glob->exclude.count; i++) {
        Str pattern = glob->exclude.items[i];
        if (str_ends_with(pattern, STR("**/*")))
            pattern.len -= strlen("/*");
        if (str_ends_with(pattern, STR("**")) &&
            glob_pattern_matches(pattern, in_package(glob, folder->path)))
            return true;
    }
    return false;
}

static bool walk(Glob *glob, Folder *folder, U32List states);

static bool visit_folder(Glob *glob, Folder *folder, U32List states)
{
    bool goes_on = false, has_no_end = false;
    for (size_t i = 0; i < states.count; i++) {
        goes_on |= !is_final(glob, states.items[i]);
        has_no_end |= is_recursive(glob, states.items[i]);
    }
    if (!goes_on && !glob->wants_folders && !glob->wants_packages)
        return true;

    if (goes_on && excludes_all_below(glob, folder)) {
        /* What lies there is not looked at, so no pattern that might match there counts as empty.
         */
        for (size_t i = 0; i < states.count; i++)
            glob->has_matched[glob->parts.items[states.items[i]].pattern] = true;
        goes_on = false;
        if (!glob->wants_folders && !glob->wants_packages)
            return true;
    }

    bool is_package = tree_build_file(glob->task, glob->tree, folder->path).len > 0;
    if (is_package ? glob->wants_packages : glob->wants_folders)
        offer(glob, states, folder->path);
    if (is_package || !goes_on || tree_ignores(glob->tree, folder->path))
        return true;
    if (has_no_end && !folder_check_loop(glob->task, glob->arena, folder, glob->err))
        return diag_fix(glob->err, "remove the link, or add \"" STR_FMT "/**\" to `exclude`",
                        STR_ARG(in_package(glob, folder->path)));
    return walk(glob, folder, states);
}

/* A link that leads nowhere is no match, but one that leads to itself is a fault. */
static bool check_broken_link(Glob *glob, const Folder *link)
{
    Str real;
    if (task_real_path(glob->task, glob->arena, link->absolute, &real) != OS_LINK_LOOP)
        return true;
    for (size_t i = 0; i < glob->exclude.count; i++) {
        if (glob_exclusion_matches(glob->exclude.items[i], in_package(glob, link->path)))
            return true;
    }
    diag_set(glob->err, "symlink-loop", NO_LOC, "the link " STR_FMT " leads into a loop of links",
             STR_ARG(link->absolute));
    return diag_fix(glob->err, "remove the link, or add \"" STR_FMT "\" to `exclude`",
                    STR_ARG(in_package(glob, link->path)));
}

/* The length of a path bounds the recursion. */
static bool walk(Glob *glob, Folder *folder, U32List states)
{
    Listing listing;
    if (!task_list_dir(glob->task, folder->absolute, &listing, glob->err))
        return false;

    U32List next = {0};
    for (size_t i = 0; i < listing.count; i++) {
        advance(glob, states, listing.items[i].name, &next);
        if (next.count == 0)
            continue;
        Folder entry = folder_child(glob->arena, folder, listing.items[i]);
        OsKind kind = folder_entry_kind(glob->task, glob->arena, folder, listing.items[i]);
        if (kind == OS_KIND_DIR && !visit_folder(glob, &entry, next))
            return false;
        if (kind == OS_KIND_ABSENT && !check_broken_link(glob, &entry))
            return false;
        if (kind == OS_KIND_FILE && !glob->wants_packages) {
            advance_to_file(glob, states, listing.items[i].name, &next);
            offer(glob, next, entry.path);
        }
    }
    return true;
}

static bool search(Glob *glob)
{
    for (size_t i = 0; i < glob->exclude.count; i++) {
        bool has_star = str_find_char(glob->exclude.items[i], '*') != STR_NPOS;
        if (has_star && !glob_pattern_check(glob->exclude.items[i], glob->err))
            return false;
    }

    U32List states = {0};
    for (size_t i = 0; i < glob->include.count; i++) {
        if (!glob_pattern_check(glob->include.items[i], glob->err))
            return false;
        uint32_t first = (uint32_t)glob->parts.count;
        for (Str rest = glob->include.items[i], part; str_next(&rest, '/', &part);)
            vec_push(glob->arena, &glob->parts, (Part){part, i});
        vec_push(glob->arena, &glob->parts, (Part){.pattern = i});
        add_state(glob, &states, first);
    }
    glob->has_matched = ARENA_ARRAY(glob->arena, bool, glob->include.count);
    Folder top = folder_at(glob->arena, glob->tree, glob->package);
    return states.count == 0 || walk(glob, &top, states);
}

static bool check_not_empty(const Glob *glob)
{
    size_t idle = 0;
    while (idle < glob->include.count && glob->has_matched[idle])
        idle++;
    if (idle < glob->include.count)
        diag_set(glob->err, "empty-glob", NO_LOC, "the pattern '" STR_FMT "' matches nothing",
                 STR_ARG(glob->include.items[idle]));
    else if (glob->found.count == 0)
        diag_set(glob->err, "empty-glob", NO_LOC, "all that the patterns match is excluded");
    else
        return true;
    return diag_fix(glob->err, "correct the pattern, or pass allow_empty = True");
}

/* The first two of `args` are the patterns to include and to exclude. */
static bool run(Eval *ev, const char *function, Glob *glob, const Value *args, bool allow_empty,
                Value *result)
{
    Builder *builder = builder_for(ev, function);
    if (!builder || !macro_check_outside(ev, builder, function) ||
        !eval_strings(ev, args[0], "include", &glob->include) ||
        !eval_strings(ev, args[1], "exclude", &glob->exclude))
        return false;

    Arena arena = {0};
    glob->task = builder->base.task;
    glob->arena = &arena;
    glob->tree = builder->tree;
    glob->package = sym_str(builder->package->id.path);
    glob->err = eval_diag(ev);
    bool ok = search(glob) && (allow_empty || check_not_empty(glob));
    if (ok) {
        /* Without the colon, these would be read as repositories. */
        for (size_t i = 0; !glob->wants_packages && i < glob->found.count; i++) {
            if (glob->found.items[i].ptr[0] == '@')
                glob->found.items[i] = str_concat(&arena, STR(":"), glob->found.items[i]);
        }
        str_list_sort(&glob->found);
        *result = list_of_strings(eval_heap(ev), glob->found);
    }
    arena_free(&arena);
    return ok;
}

static bool glob_files(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Glob glob = {.wants_folders = value_is_set(args[2]) && !value_truth(args[2])};
    bool allow_empty = value_is_set(args[3])
                           ? value_truth(args[3])
                           : !options_era_has(task_options(eval_task(ev)), ERA_EMPTY_GLOB_FAILS);
    if (run(ev, "glob", &glob, args, allow_empty, result))
        return true;
    bool is_by_era = !value_is_set(args[3]) && str_is(STR("empty-glob"), eval_diag(ev)->name);
    return is_by_era && starlark_era_explain(ERA_EMPTY_GLOB_FAILS, eval_diag(ev));
}

static bool subpackages(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Glob glob = {.wants_packages = true};
    return run(ev, "subpackages", &glob, args, value_same(args[2], VALUE_TRUE), result);
}

static const Param glob_params[] = {
    {"include", T_SEQUENCE},
    {"exclude", T_SEQUENCE},
    {"exclude_directories", T_INT | T_BOOL},
    {"allow_empty", T_BOOL},
    {0},
};

static const Param subpackages_params[] = {
    {"include", T_SEQUENCE, P_REQUIRED | P_NAMED},
    {"exclude", T_SEQUENCE, P_NAMED},
    {"allow_empty", T_BOOL, P_NAMED},
    {0},
};

static const Builtin builtins[] = {
    {"glob", glob_files, glob_params},
    {"subpackages", subpackages, subpackages_params},
    {0},
};

void glob_install(Loader *loader)
{
    loader_add_package_functions(loader, builtins);
}
