#include "tools/wheel/state.h"

#include "base/fs.h"
#include "base/path.h"
#include "os/traits.h"
#include "plan/expand.h"

enum { SHOWN_NAMES = 10 };

typedef struct {
    Wheel *wheel;
    Members candidates;
    StrMap names;        /* of all that targets or --include bring */
    StrMap import_roots; /* as the names of folders */
    StrList wanted_repositories, other_repositories;
    StrList packages; /* the workspace's folders that become the wheel's top ones */
} Stager;

bool stage_read_flags(Wheel *wheel, Diag *err)
{
    StrList pairs = options_list(wheel->options, FLAG_RENAME);
    for (size_t i = 0; i < pairs.count; i++) {
        Rename rename;
        str_cut(pairs.items[i], '=', &rename.from, &rename.to);
        rename.from = path_normalize(wheel->arena, rename.from);
        rename.to = path_normalize(wheel->arena, rename.to);
        if (path_is_absolute(rename.to) || path_is_under(rename.to, STR(".."), NULL))
            return diag_usage(err, "bad-flag-value", options_loc(wheel->options, FLAG_RENAME),
                              "--rename=" STR_FMT " leads out of the wheel",
                              STR_ARG(pairs.items[i]));
        vec_push(wheel->arena, &wheel->renames, rename);
    }
    return patterns_read(wheel->options, FLAG_INCLUDE, &wheel->includes, err) &&
           patterns_read(wheel->options, FLAG_EXCLUDE, &wheel->excludes, err);
}

/* ---- Names ---- */

static Str name_of_short_path(Arena *arena, Str path)
{
    return str_drop_prefix(&path, STR("../")) ? str_concat(arena, STR("@"), path) : path;
}

static Str name_of_runfiles_path(const Wheel *wheel, Str path)
{
    Str workspace = plan_str(wheel->plan, plan_info(wheel->plan)->workspace_name), rest;
    return path_is_under(path, workspace, &rest) ? rest : str_concat(wheel->arena, STR("@"), path);
}

/* "@repo", or empty for the workspace. */
static Str repository_of(Str name)
{
    Str repository = {0}, rest;
    if (str_starts_with(name, STR("@")))
        str_cut(name, '/', &repository, &rest);
    return repository;
}

FileId stage_origin(const Plan *plan, FileId file)
{
    for (;;) {
        const PlanAction *action = plan_action(plan, plan_file(plan, file)->producer);
        IdSpan inputs = plan_set_items(plan, action->inputs);
        if (action->kind != ACTION_SYMLINK || inputs.count != 1)
            return file;
        file = inputs.items[0];
    }
}

Member *stage_describe(const Wheel *wheel, FileId file)
{
    const Plan *plan = wheel->plan;
    Member *member = ARENA_NEW(wheel->arena, Member);
    member->name = name_of_short_path(wheel->arena, plan_file_short_path(wheel->arena, plan, file));
    member->file = stage_origin(plan, file);
    Str path = plan_file_path(plan, member->file);
    member->is_source = plan_file(plan, member->file)->kind == FILE_SOURCE &&
                        !str_starts_with(path, STR("external/"));
    member->source = path_join(
        wheel->arena, member->is_source ? wheel->layout->workspace : wheel->exec_root, path);

    /* Python reads it, and would not follow a private link on the way. */
    if (os_traits.copies_files && !member->is_source)
        member->source = fs_real_path(wheel->arena, member->source);
    return member;
}

/* ---- Folders ---- */

static bool is_litter(Str name)
{
    return str_is(name, "__pycache__") || str_is(name, ".git") || str_is(name, WHEEL_EDITABLE_DIR);
}

/* Appends the files at or below `top`. A search follows no link to a folder, since bazel-bin is
 * one, and passes over what it cannot open. A target's folder is taken whole. */
static bool list_files(Arena *arena, Member *top, bool is_search, Members *files, Diag *err)
{
    Members pending = {0};
    vec_push(arena, &pending, top);
    while (pending.count) {
        Member *next = vec_pop(&pending);
        OsStat stat;
        OsError error = fs_stat(next->source, &stat);
        if (error && !is_search)
            return fs_fail(err, "put in the wheel", next->source, error);
        if (stat.kind == OS_KIND_FILE)
            vec_push(arena, files, next);
        Listing entries = {0};
        if (stat.kind == OS_KIND_DIR && !fs_list(arena, next->source, &entries, err))
            return false;
        for (size_t i = entries.count; i-- > 0;) {
            Member child = *next;
            child.name = path_join(arena, next->name, entries.items[i].name);
            child.source = path_join(arena, next->source, entries.items[i].name);
            child.file = 0;
            bool is_link_to_folder =
                entries.items[i].kind == OS_KIND_LINK && fs_kind(child.source) == OS_KIND_DIR;
            if (!is_litter(entries.items[i].name) && !(is_search && is_link_to_folder))
                vec_push(arena, &pending, arena_copy(arena, &child, sizeof child));
        }
    }
    return true;
}

static bool search_workspace(const Wheel *wheel, Str name, Members *files, Diag *err)
{
    Member *top = ARENA_NEW(wheel->arena, Member);
    *top = (Member){.name = name,
                    .source = path_join(wheel->arena, wheel->layout->workspace, name),
                    .is_source = true};
    return list_files(wheel->arena, top, true, files, err);
}

/* ---- What the targets bring ---- */

/* Launchers and archives are of no use once installed. */
static bool serves_only_the_build(const Plan *plan, FileId file)
{
    const PlanAction *action = plan_action(plan, plan_file(plan, file)->producer);
    const PlanTarget *owner = plan_target(plan, action->owner);
    return str_is(plan_str(plan, action->mnemonic), "CppArchive") ||
           str_is(plan_str(plan, owner->kind), "py_binary");
}

static bool offer(Stager *stager, FileId file, Str name, Diag *err)
{
    Wheel *wheel = stager->wheel;
    Member *member = stage_describe(wheel, file);
    if (name.len)
        member->name = name;
    if (!str_map_add(wheel->arena, &stager->names, member->name))
        return true;
    vec_push(wheel->arena, &wheel->offered, file);
    if (plan_file(wheel->plan, file)->kind == FILE_HOST ||
        str_starts_with(member->name, STR("_solib_")))
        return true; /* such libraries come in by need */
    if (!patterns_match(&wheel->includes, member->name)) {
        if (serves_only_the_build(wheel->plan, file))
            return true;
        Str repository = repository_of(member->name);
        if (repository.len && !str_list_has(stager->wanted_repositories, repository)) {
            if (!str_list_has(stager->other_repositories, repository) &&
                !patterns_match(&wheel->excludes, member->name))
                vec_push(wheel->arena, &stager->other_repositories, repository);
            return true;
        }
    }
    return list_files(wheel->arena, member, false, &stager->candidates, err);
}

static bool offer_links(Stager *stager, SetId set, bool from_top, Diag *err)
{
    const Wheel *wheel = stager->wheel;
    U32List links = {0};
    plan_flatten(wheel->arena, wheel->plan, set, &links);
    for (size_t i = 0; i < links.count; i++) {
        const PlanLink *link = plan_link(wheel->plan, links.items[i]);
        Str path = plan_str(wheel->plan, link->path);
        Str name =
            from_top ? name_of_runfiles_path(wheel, path) : name_of_short_path(wheel->arena, path);
        if (!offer(stager, link->file, name, err))
            return false;
    }
    return true;
}

/* To name a target of another repository is to ask for that repository's files. */
static void note_repository(Stager *stager, const PlanTarget *target)
{
    Str label = plan_str(stager->wheel->plan, target->label);
    if (str_starts_with(label, STR("@@")))
        label = str_skip(label, 1);
    Str repository = repository_of(label);
    if (repository.len && !str_list_has(stager->wanted_repositories, repository))
        vec_push(stager->wheel->arena, &stager->wanted_repositories, repository);
}

static bool offer_target(Stager *stager, const PlanTarget *target, Diag *err)
{
    const Wheel *wheel = stager->wheel;
    U32List files = {0};
    plan_flatten(wheel->arena, wheel->plan, target->files, &files);
    plan_flatten(wheel->arena, wheel->plan, target->package.runfiles, &files);
    for (size_t i = 0; i < files.count; i++) {
        if (!offer(stager, files.items[i], STR(""), err))
            return false;
    }
    StrList imports = {0};
    plan_flatten_strings(wheel->arena, wheel->plan, target->package.imports, &imports);
    for (size_t i = 0; i < imports.count; i++)
        str_map_add(wheel->arena, &stager->import_roots,
                    name_of_runfiles_path(wheel, imports.items[i]));
    return offer_links(stager, target->package.links, false, err) &&
           offer_links(stager, target->package.root_links, true, err);
}

/* ---- Paths in the wheel ---- */

static bool lies_in_package(const Stager *stager, Str folder)
{
    for (; folder.len; folder = path_dirname(folder)) {
        if (str_map_find(&stager->names,
                         path_join(stager->wheel->arena, folder, STR("__init__.py"))))
            return true;
    }
    return false;
}

/* The longest --rename decides, and else the innermost folder of `imports` that is no package. */
static Rename find_root(const Stager *stager, Str name)
{
    const Wheel *wheel = stager->wheel;
    Str repository = repository_of(name);
    const Rename *best = NULL;
    for (size_t i = 0; i < wheel->renames.count; i++) {
        const Rename *rename = &wheel->renames.items[i];
        if (path_is_under(name, rename->from, NULL) && rename->from.len >= repository.len &&
            (!best || rename->from.len >= best->from.len))
            best = rename;
    }
    if (best)
        return *best;
    for (Str folder = path_dirname(name); folder.len; folder = path_dirname(folder)) {
        if (str_map_find(&stager->import_roots, folder) && !lies_in_package(stager, folder))
            return (Rename){folder};
    }
    return (Rename){repository};
}

bool stage_add(Wheel *wheel, Member *member, Diag *err)
{
    MapValue *slot = str_map_put(wheel->arena, &wheel->by_path, member->path, NULL);
    const Member *other = slot->pointer;
    if (!other) {
        slot->pointer = member;
        vec_push(wheel->arena, &wheel->members, member);
    }
    if (!other || str_equal(other->source, member->source))
        return true;
    diag_set(err, "wheel-path-conflict", NO_LOC,
             "both " STR_FMT " and " STR_FMT " would be " STR_FMT " in the wheel",
             STR_ARG(other->name), STR_ARG(member->name), STR_ARG(member->path));
    return diag_fix(err, "leave one out with --exclude, or move it with --rename=FROM=TO");
}

/* A glob of the whole workspace also finds what this command has written there. */
static bool is_own_output(const Wheel *wheel, const Member *member)
{
    return path_is_under(member->name, STR(WHEEL_EDITABLE_DIR), NULL) ||
           (str_equal(path_dirname(member->source), wheel->folder) &&
            str_is(path_extension(member->source), "whl"));
}

static bool place(Stager *stager, Member *member, Diag *err)
{
    Wheel *wheel = stager->wheel;
    if (patterns_match(&wheel->excludes, member->name) || is_own_output(wheel, member))
        return true;
    Rename root = find_root(stager, member->name);
    Str rest, top, below;
    path_is_under(member->name, root.from, &rest);
    member->path = path_join(wheel->arena, root.to, rest);
    if (!member->path.len)
        member->path = path_basename(member->name);
    if (!repository_of(member->name).len && str_cut(rest, '/', &top, &below)) {
        Str package = str_prefix(member->name, member->name.len - below.len - 1);
        if (!str_list_has(stager->packages, package))
            vec_push(wheel->arena, &stager->packages, package);
    }
    return stage_add(wheel, member, err);
}

/* ---- What no target brings ---- */

static bool place_included(Stager *stager, Members found, Diag *err)
{
    Wheel *wheel = stager->wheel;
    for (size_t i = 0; i < found.count; i++) {
        Member *member = found.items[i];
        if (patterns_match(&wheel->includes, member->name) &&
            str_map_add(wheel->arena, &stager->names, member->name) && !place(stager, member, err))
            return false;
    }
    return true;
}

static bool stage_the_rest(Stager *stager, Diag *err)
{
    Wheel *wheel = stager->wheel;
    Members named = {0}, nearby = {0};
    for (size_t i = 0; i < wheel->includes.count; i++) {
        const PathPattern *pattern = &wheel->includes.items[i];
        Str start = pattern->is_anchored ? pattern->start : pattern->text;
        if (!repository_of(pattern->text).len && !search_workspace(wheel, start, &named, err))
            return false;
    }
    if (!place_included(stager, named, err))
        return false;
    for (size_t i = 0; i < stager->packages.count; i++) {
        if (!search_workspace(wheel, stager->packages.items[i], &nearby, err))
            return false;
    }
    if (!place_included(stager, nearby, err))
        return false;
    for (size_t i = 0; i < nearby.count; i++) {
        Str name = nearby.items[i]->name, extension = path_extension(name);
        if ((str_is(extension, "py") || str_is(extension, "pyi")) &&
            !patterns_match(&wheel->excludes, name) &&
            str_map_add(wheel->arena, &stager->names, name))
            vec_push(wheel->arena, &wheel->unstaged, name);
    }
    return true;
}

static bool check_includes_matched(const Wheel *wheel, Diag *err)
{
    for (size_t i = 0; i < wheel->includes.count; i++) {
        const PathPattern *pattern = &wheel->includes.items[i];
        if (pattern->has_matched)
            continue;
        diag_set(err, "include-matches-nothing", options_loc(wheel->options, FLAG_INCLUDE),
                 "--include=" STR_FMT " matches no file of %s", STR_ARG(pattern->text),
                 pattern->is_anchored ? "the workspace or of the targets" : "the wheel's packages");
        return diag_fix(err, "write the path from the workspace's top; for a generated file, name "
                             "its target instead");
    }
    return true;
}

static bool looks_like_test(Str name)
{
    name = path_basename(name);
    return str_ends_with(name, STR("_test.py")) || str_starts_with(name, STR("test_"));
}

/* Tests come last, since a forgotten module is what breaks a wheel. */
static void report_unstaged(Wheel *wheel)
{
    StrList *names = &wheel->unstaged;
    if (!names->count)
        return;
    str_list_sort(names);
    Finding *finding =
        finding_add(wheel->findings, FINDING_UNSTAGED_PYTHON_FILES, NO_LOC, names->items[0],
                    "no target brings %zu Python file%s of the package, so the wheel lacks %s",
                    names->count, names->count == 1 ? "" : "s", names->count == 1 ? "it" : "them");
    size_t tests = 0;
    for (size_t i = 0; i < names->count; i++) {
        if (!looks_like_test(names->items[i]))
            diag_note(&finding->diag, NO_LOC, STR_FMT, STR_ARG(names->items[i]));
    }
    for (size_t i = 0; i < names->count; i++) {
        if (looks_like_test(names->items[i]) && ++tests <= SHOWN_NAMES)
            diag_note(&finding->diag, NO_LOC, STR_FMT, STR_ARG(names->items[i]));
    }
    if (tests > SHOWN_NAMES)
        diag_note(&finding->diag, NO_LOC, "and %zu more tests, which --json lists",
                  tests - SHOWN_NAMES);
    diag_fix(&finding->diag, "name their targets, add them with --include=PATTERN, or say that "
                             "they stay out with --exclude=PATTERN");
}

bool stage_files(Wheel *wheel, Diag *err)
{
    Stager stager = {wheel};
    IdSpan requested = plan_requested(wheel->plan);
    for (size_t i = 0; i < requested.count; i++)
        note_repository(&stager, plan_target(wheel->plan, requested.items[i]));
    for (size_t i = 0; i < requested.count; i++) {
        const PlanTarget *target = plan_target(wheel->plan, requested.items[i]);
        if (!(target->flags & (TARGET_TEST | TARGET_SKIPPED)) &&
            !offer_target(&stager, target, err))
            return false;
    }
    for (size_t i = 0; i < stager.candidates.count; i++) {
        str_map_add(wheel->arena, &stager.names, stager.candidates.items[i]->name);
        patterns_match(&wheel->includes, stager.candidates.items[i]->name);
    }
    for (size_t i = 0; i < stager.candidates.count; i++) {
        if (!place(&stager, stager.candidates.items[i], err))
            return false;
    }
    if (!stage_the_rest(&stager, err) || !check_includes_matched(wheel, err))
        return false;
    if (!wheel->members.count) {
        diag_set(err, "empty-wheel", NO_LOC, "the targets bring no file for a wheel");
        return diag_fix(err, "name the py_library that users import; tests are never staged");
    }

    str_list_sort(&stager.other_repositories);
    if (stager.other_repositories.count)
        report(SEVERITY_INFO, NULL, NO_LOC,
               "Files of other repositories stay out of the wheel, whose dependencies must supply "
               "them: %s",
               str_join(wheel->arena, stager.other_repositories, STR(" ")).ptr);
    report_unstaged(wheel);
    return true;
}
