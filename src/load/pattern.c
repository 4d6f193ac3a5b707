#include "load/pattern.h"

#include "base/path.h"
#include "load/loader.h"
#include "load/tree.h"

#include <stdlib.h>

#define DONT_FOLLOW_LINKS \
    "DONT_FOLLOW_SYMLINKS_WHEN_TRAVERSING_THIS_DIRECTORY_VIA_A_RECURSIVE_TARGET_PATTERN"

typedef struct {
    Str text;
    bool is_negative, is_absolute, is_recursive;
    PackageId package;
    Sym name; /* as written, or empty */
    enum { SELECTS_ONE, SELECTS_RULES, SELECTS_TARGETS } selects;
} Pattern;

typedef VEC(PackageId) PackageList;

typedef struct {
    Task *task;
    Arena *arena;
    PatternOptions options;
    VEC(Pattern) patterns;
    PatternResult *out;
    IntMap positions; /* from a label's id to its match, whose target is NULL once taken out */
    Diag *err;
} Expansion;

/* Keeps the error that `err` holds, and says whether to go on. A missing repository never stops
 * the work, so that one run finds them all. */
static bool survive(Expansion *ex)
{
    bool goes_on = ex->options.keep_going || strcmp(ex->err->name, "repository-missing") == 0;
    if (!goes_on || ex->err->exit_code == EXIT_INTERRUPTED)
        return false;
    bool is_known = false;
    for (size_t i = 0; i < ex->out->errors.count; i++)
        is_known |= diag_same_cause(&ex->out->errors.items[i], ex->err);
    if (!is_known)
        vec_push(ex->arena, &ex->out->errors, *ex->err);
    *ex->err = (Diag){0};
    return true;
}

/* A relative pattern with no colon is a path: of a package, or of a target in the nearest one. */
static bool parse_path(Expansion *ex, Str path, Pattern *pattern)
{
    const Tree *tree = tree_for(ex->task, pattern->package.repo, path, ex->err);
    if (!tree || !label_check_name(path, ex->err))
        return false;
    Str package = path, name;
    while (package.len > 0 && tree_build_file(ex->task, tree, package).len == 0)
        package = path_dirname(package);
    if (tree_build_file(ex->task, tree, package).len == 0)
        package = path;
    path_is_under(path, package, &name);
    pattern->package.path = sym_intern(package);
    pattern->name = sym_intern(name.len ? name : path_basename(path));
    return true;
}

static void read_wildcard(Str name, Pattern *pattern)
{
    if (str_is(name, "*") || str_is(name, "all-targets"))
        pattern->selects = SELECTS_TARGETS;
    else if (str_is(name, "all") || (pattern->is_recursive && name.len == 0))
        pattern->selects = SELECTS_RULES;
}

static bool parse(Expansion *ex, Str text, Pattern *pattern)
{
    *pattern = (Pattern){.text = text, .package = ex->options.base};
    pattern->is_negative = str_drop_prefix(&text, STR("-"));
    pattern->is_absolute = str_starts_with(text, STR("//")) || str_starts_with(text, STR("@"));
    if (text.len == 0 || (!pattern->is_absolute && text.ptr[0] == '/')) {
        diag_set(ex->err, "bad-pattern", NO_LOC, "'" STR_FMT "' is not a target pattern",
                 STR_ARG(pattern->text));
        return diag_fix(ex->err, "write //package:target, //package:all or //package/...");
    }

    Str path, name = {0};
    bool has_name = str_cut(text, ':', &path, &name);
    if (!has_name)
        name = (Str){0};
    if (!str_ends_with(path, STR("//")))
        str_drop_suffix(&path, STR("/"));
    if (!pattern->is_absolute) {
        path = path_join(ex->arena, sym_str(ex->options.base.path), path);
        path = str_concat(ex->arena, STR("//"), path_normalize(ex->arena, path));
    }
    pattern->is_recursive = str_ends_with(path, STR("/..."));
    if (pattern->is_recursive)
        path.len -= str_ends_with(path, STR("//...")) ? strlen("...") : strlen("/...");
    read_wildcard(name, pattern);
    if (pattern->is_recursive && pattern->selects == SELECTS_ONE) {
        diag_set(ex->err, "bad-pattern", NO_LOC,
                 "'" STR_FMT "' is not a target pattern: only :all or :* may follow ...",
                 STR_ARG(pattern->text));
        return false;
    }
    if (!pattern->is_absolute && !has_name && !pattern->is_recursive)
        return parse_path(ex, str_skip(path, 2), pattern);

    Label label;
    if (has_name || pattern->is_recursive)
        path = str_format(ex->arena, STR_FMT ":" STR_FMT, STR_ARG(path),
                          STR_ARG(pattern->is_recursive ? STR("all") : name));
    if (!load_parse_label(ex->task, path, ex->options.base, &label, ex->err))
        return false;
    pattern->package = label_package(label);
    pattern->name = label_name(label);
    return true;
}

static void apply(Expansion *ex, const Pattern *pattern, const Target *target, bool is_explicit)
{
    PatternResult *out = ex->out;
    MapValue *position = int_map_find(&ex->positions, target->label.id);
    PatternMatch *known = position ? &out->matches.items[position->number] : NULL;
    if (pattern->is_negative) {
        if (known)
            known->target = NULL;
    } else if (known && known->target) {
        known->is_explicit |= is_explicit;
    } else {
        int_map_put(NULL, &ex->positions, target->label.id, NULL)->number = out->matches.count;
        vec_push(ex->arena, &out->matches, (PatternMatch){target, is_explicit});
    }
}

static bool wildcard_selects(const Expansion *ex, const Pattern *pattern, const Target *target)
{
    return (target->kind == TARGET_RULE || pattern->selects == SELECTS_TARGETS) &&
           (pattern->is_negative || !ex->options.skip_manual ||
            !target_has_tag(target, STR("manual")));
}

static int compare_targets(const void *a, const void *b)
{
    return label_compare((*(const Target *const *)a)->label, (*(const Target *const *)b)->label);
}

static void apply_package(Expansion *ex, const Pattern *pattern, const Package *package)
{
    const Target **targets = mem_alloc((package->targets.count + 1) * sizeof(Target *));
    size_t count = 0;
    for (size_t i = 0; i < package->targets.count; i++) {
        if (wildcard_selects(ex, pattern, package->targets.items[i]))
            targets[count++] = package->targets.items[i];
    }
    qsort((void *)targets, count, sizeof *targets, compare_targets);
    for (size_t i = 0; i < count; i++)
        apply(ex, pattern, targets[i], false);
    mem_free((void *)targets);
}

static bool is_beneath(const Pattern *pattern, Sym repo, Str path)
{
    return sym_equal(repo, pattern->package.repo) &&
           path_is_under(path, sym_str(pattern->package.path), NULL);
}

typedef struct {
    Expansion *ex;
    const Pattern *pattern;
    const Tree *tree;
    PackageList packages;
    bool has_skipped;
} Search;

/* Such a folder is not entered, so its packages may be broken. */
static bool is_taken_out_later(const Search *search, Str path)
{
    const Pattern *end = search->ex->patterns.items + search->ex->patterns.count;
    for (const Pattern *later = search->pattern + 1; later < end; later++) {
        if (later->is_negative && later->is_recursive &&
            later->selects >= search->pattern->selects &&
            is_beneath(later, search->tree->repo, path))
            return true;
    }
    return false;
}

static bool has_entry(Listing listing, const char *name)
{
    for (size_t i = 0; i < listing.count; i++) {
        if (str_is(listing.items[i].name, name))
            return true;
    }
    return false;
}

/* The length of a path bounds the recursion. */
static bool find_packages(Search *search, Folder *folder)
{
    Expansion *ex = search->ex;
    const Tree *tree = search->tree;
    if (tree_ignores(tree, folder->path) || (!tree->repo.id && str_is(folder->path, "external")))
        return true;
    if (is_taken_out_later(search, folder->path)) {
        search->has_skipped = true;
        return true;
    }
    Diag loop = {0};
    if (!folder_check_loop(ex->task, ex->arena, folder, &loop)) {
        diag_fix(&loop, "remove the link, or add " STR_FMT " to .bazelignore",
                 STR_ARG(folder->path));
        report_diag(SEVERITY_WARNING, &loop);
        return true;
    }

    Listing listing;
    if (!task_list_dir(ex->task, folder->absolute, &listing, ex->err)) {
        diag_fix(ex->err, "to leave the folder out, add " STR_FMT " to .bazelignore",
                 STR_ARG(folder->path));
        return survive(ex);
    }
    if (tree_build_file(ex->task, tree, folder->path).len > 0) {
        PackageId id = {tree->repo, sym_intern(folder->path)};
        load_prefetch(ex->task, id);
        vec_push(ex->arena, &search->packages, id);
    }

    bool follows_links = !has_entry(listing, DONT_FOLLOW_LINKS);
    for (size_t i = 0; i < listing.count; i++) {
        DirEntry entry = listing.items[i];
        if ((entry.kind == OS_KIND_LINK && !follows_links) ||
            folder_entry_kind(ex->task, ex->arena, folder, entry) != OS_KIND_DIR)
            continue;
        Folder child = folder_child(ex->arena, folder, entry);
        if (!find_packages(search, &child))
            return false;
    }
    return true;
}

static int compare_packages(const void *a, const void *b)
{
    return str_compare(sym_str(((const PackageId *)a)->path),
                       sym_str(((const PackageId *)b)->path));
}

static bool fail_nothing_beneath(Expansion *ex, const Pattern *pattern, const Folder *top)
{
    diag_set(ex->err, "no-such-package", NO_LOC,
             "no targets found beneath '" STR_FMT "': there is no BUILD file in or below " STR_FMT,
             STR_ARG(pattern->text), STR_ARG(top->absolute));
    Str nearest =
        tree_nearest_entry(ex->task, path_dirname(top->absolute), path_basename(top->path));
    if (nearest.len > 0 && top->path.len > 0) {
        PackageId id = {pattern->package.repo,
                        sym_intern(path_join(ex->arena, path_dirname(top->path), nearest))};
        diag_fix(ex->err, "did you mean '%s/...'?", package_id_cstr(ex->arena, id));
    }
    return false;
}

static bool add_beneath(Expansion *ex, const Pattern *pattern)
{
    Str path = sym_str(pattern->package.path);
    Search search = {ex, pattern, tree_for(ex->task, pattern->package.repo, path, ex->err)};
    if (!search.tree)
        return false;
    Folder top = folder_at(ex->arena, search.tree, path);
    if (task_file_kind(ex->task, top.absolute) == OS_KIND_DIR && !find_packages(&search, &top))
        return false;
    if (search.packages.count == 0)
        return search.has_skipped || fail_nothing_beneath(ex, pattern, &top);

    qsort(search.packages.items, search.packages.count, sizeof(PackageId), compare_packages);
    for (size_t i = 0; i < search.packages.count; i++) {
        const Package *package = load_package(ex->task, search.packages.items[i], ex->err);
        if (package)
            apply_package(ex, pattern, package);
        else if (!survive(ex))
            return false;
    }
    return true;
}

static void remove_beneath(Expansion *ex, const Pattern *pattern)
{
    for (size_t i = 0; i < ex->out->matches.count; i++) {
        const Target *target = ex->out->matches.items[i].target;
        if (target && wildcard_selects(ex, pattern, target) &&
            is_beneath(pattern, target->package->id.repo, sym_str(target->package->id.path)))
            ex->out->matches.items[i].target = NULL;
    }
}

static bool expand(Expansion *ex, const Pattern *pattern)
{
    if (pattern->is_recursive && pattern->is_negative) {
        remove_beneath(ex, pattern);
        return true;
    }
    if (pattern->is_recursive)
        return add_beneath(ex, pattern);

    if (pattern->selects != SELECTS_ONE) {
        const Package *package = load_package(ex->task, pattern->package, ex->err);
        if (!package)
            return false;
        if (!pattern->is_absolute || !package_find_target(package, pattern->name)) {
            apply_package(ex, pattern, package);
            return true;
        }
        report(SEVERITY_WARNING, "ambiguous-pattern", NO_LOC,
               "'" STR_FMT "' is both a wildcard and a target's name; taking the target",
               STR_ARG(pattern->text));
    }
    const Target *target =
        load_target(ex->task, label_make(pattern->package, pattern->name), ex->err);
    if (target)
        apply(ex, pattern, target, true);
    return target != NULL;
}

static bool expand_all(Expansion *ex, StrList texts)
{
    for (size_t i = 0; i < texts.count; i++) {
        Pattern pattern;
        if (parse(ex, texts.items[i], &pattern))
            vec_push(ex->arena, &ex->patterns, pattern);
        else if (!survive(ex))
            return false;
    }
    for (size_t i = 1; i < ex->patterns.count; i++) {
        if (!ex->patterns.items[i].is_recursive)
            load_prefetch(ex->task, ex->patterns.items[i].package);
    }
    for (size_t i = 0; i < ex->patterns.count; i++) {
        if (!expand(ex, &ex->patterns.items[i]) && !survive(ex))
            return false;
    }
    return true;
}

bool pattern_expand(Task *task, Arena *arena, StrList patterns, PatternOptions options,
                    PatternResult *out, Diag *err)
{
    *out = (PatternResult){0};
    Expansion ex = {.task = task, .arena = arena, .options = options, .out = out, .err = err};
    bool ok = expand_all(&ex, patterns);
    int_map_free(&ex.positions);

    size_t kept = 0;
    for (size_t i = 0; i < out->matches.count; i++) {
        if (out->matches.items[i].target)
            out->matches.items[kept++] = out->matches.items[i];
    }
    out->matches.count = kept;
    return ok;
}
