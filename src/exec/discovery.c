#include "exec/discovery.h"

#include "base/fs.h"
#include "base/path.h"
#include "exec/depfile.h"
#include "exec/keys.h"
#include "exec/show_includes.h"
#include "os/machine.h"
#include "plan/expand.h"

enum { MOST_NAMES_SHOWN = 20 };

typedef struct {
    Build *build;
    Task *task;
    Arena *arena;
    StrMap declared; /* each input by its path_key */
    StrList system_dirs;
    StrList undeclared;
    bool removed_leftover;
} Check;

/* Itself, or as part of a folder. */
static bool is_declared(const Check *check, Str path)
{
    path = path_key(check->arena, path);
    while (path_basename(path).len && !str_map_find(&check->declared, path))
        path = path_dirname(path);
    return str_map_find(&check->declared, path) != NULL;
}

static bool is_under_any(StrList dirs, Str path)
{
    for (size_t i = 0; i < dirs.count; i++)
        if (path_is_under(path, dirs.items[i], NULL))
            return true;
    return false;
}

/* Compilers name their headers through links and "..", and so may the toolchain its folders. */
static bool is_under_any_really(const Check *check, Str path)
{
    char real[OS_PATH_MAX], real_dir[OS_PATH_MAX];
    const Site *site = check->build->site;
    if (os_real_path(site_path(check->arena, site, path).ptr, real))
        return false;
    for (size_t i = 0; i < check->system_dirs.count; i++)
        if (!os_real_path(site_path(check->arena, site, check->system_dirs.items[i]).ptr,
                          real_dir) &&
            path_is_under(str_from(real), str_from(real_dir), NULL))
            return true;
    return false;
}

/* A compiler may name a file by an absolute path, with or without its links resolved. */
static Str from_exec_root(const Check *check, Str path)
{
    const Site *site = check->build->site;
    Str rest;
    if (!path_is_absolute(path))
        return path;
    if (path_is_under(path, check->task->job.result.root, &rest))
        return rest;
    return site_path_from_root(check->arena, site, path);
}

static bool plan_makes(const Plan *plan, Str path)
{
    for (FileId file = 1; file < plan_file_count(plan); file++)
        if (plan_file(plan, file)->producer &&
            path_is_under(path, plan_file_path(plan, file), NULL))
            return true;
    return false;
}

static bool changed_since_start(const Build *build, const Task *task, const char *path)
{
    OsStat stat;
    os_stat(build->site->root_dir, path, &stat);
    return stat.ctime_ns >= task->start_ns && stat.ctime_ns <= os_wall_ns();
}

/* A file that is newer than the command may be its own work, and would come back each time. */
static bool remove_if_leftover(Check *check, Str path)
{
    Build *build = check->build;
    const char *name = str_cstr(check->arena, path);
    if (!path_is_under(path, STR("bazel-out"), NULL) || plan_makes(build->plan, path) ||
        changed_since_start(build, check->task, name))
        return false;

    /* What is left over may be a link to a folder of sources. Then that is what must go. */
    Str victim = path;
    for (Str above = path_dirname(path); above.len; above = path_dirname(above)) {
        OsStat stat;
        os_lstat(build->site->root_dir, str_cstr(check->arena, above), &stat);
        if (stat.kind == OS_KIND_LINK)
            victim = above;
    }
    os_set_mode(build->site->root_dir, str_cstr(check->arena, path_dirname(victim)), 0755);

    /* Another command that read it may have removed it while this one ran. */
    if (os_remove_file(build->site->root_dir, str_cstr(check->arena, victim)) == OS_OK) {
        build->leftovers_removed++;
        return true;
    }
    return build->leftovers_removed > check->task->leftovers_removed;
}

/* Microsoft's compiler prints whole paths in its code page, which spoils the name of any folder
 * with an accent. The input that the path ends in is then the one that is meant. */
static Str declared_at_end(const Check *check, Str name)
{
    if (!path_is_absolute(name))
        return (Str){0};
    bool is_spoiled = false;
    for (Str part; str_cut(name, '/', &part, &name);) {
        for (size_t i = 0; i < part.len; i++)
            is_spoiled |= (part.ptr[i] & 0x80) != 0;
        const MapValue *input = str_map_find(
            &check->declared, path_key(check->arena, path_normalize(check->arena, name)));
        if (is_spoiled && input)
            return plan_file_path(check->build->plan, (FileId)input->number);
    }
    return (Str){0};
}

/* The declared file that /showIncludes has spelled otherwise, or an empty path. */
static Str declared_spelling(const Check *check, Str name)
{
    char real[OS_PATH_MAX];
    const PlanAction *action = plan_action(check->build->plan, check->task->id);
    if (action->depfile || is_under_any(check->system_dirs, name))
        return (Str){0};
    if (os_real_path(site_path(check->arena, check->build->site, name).ptr, real))
        return declared_at_end(check, name);
    Str path = from_exec_root(check, str_copy(check->arena, str_from(real)));
    return is_declared(check, path) ? path : (Str){0};
}

/* Returns the path to track it by, or an empty one. */
static Str check_header(Check *check, Str name)
{
    Str normal = path_normalize(check->arena, name), path = from_exec_root(check, normal);
    const MapValue *input = str_map_find(&check->declared, path_key(check->arena, path));
    if (input && !path_is_absolute(path))
        return plan_file_path(check->build->plan, (FileId)input->number);
    if (is_declared(check, path))
        return path_is_absolute(path) ? name : path;
    Str declared = declared_spelling(check, name);
    if (declared.len)
        return declared;
    if (remove_if_leftover(check, path)) {
        check->removed_leftover = true;
        return (Str){0};
    }

    /* The name stays as it is, since ".." after a link cannot be resolved as text. */
    if (is_under_any(check->system_dirs, normal) || is_under_any(check->system_dirs, path) ||
        is_under_any_really(check, path_is_absolute(path) ? name : path))
        return path_is_absolute(path) ? name : path;
    vec_push(check->arena, &check->undeclared, path);
    return (Str){0};
}

static void describe_undeclared(const Check *check, Diag *err)
{
    const Plan *plan = check->build->plan;
    Str label = plan_str(plan, plan_target(plan, check->task->owner)->label);
    diag_set(err, "undeclared-inclusion", NO_LOC,
             STR_FMT " failed: undeclared inclusion(s) in rule '" STR_FMT "'",
             STR_ARG(check->task->message), STR_ARG(label));
    for (size_t i = 0; i < MIN(check->undeclared.count, MOST_NAMES_SHOWN); i++)
        diag_note(err, NO_LOC, "it includes '" STR_FMT "'", STR_ARG(check->undeclared.items[i]));
    if (check->undeclared.count > MOST_NAMES_SHOWN)
        diag_note(err, NO_LOC, "and %zu more", check->undeclared.count - MOST_NAMES_SHOWN);
    diag_fix(err, path_is_absolute(check->undeclared.items[0])
                      ? "wrap the folder in a repository, or add it to the toolchain's "
                        "cxx_builtin_include_directories"
                      : "add each to srcs or hdrs, or add the library that has it to deps");
}

static bool names_file(const void *context, Str name)
{
    const Check *check = context;
    Str path = from_exec_root(check, path_normalize(check->arena, name));
    return fs_kind(site_path(check->arena, check->build->site, path)) == OS_KIND_FILE ||
           declared_at_end(check, name).len;
}

static bool read_names(const Check *check, const PlanAction *action, StrList *names)
{
    const Plan *plan = check->build->plan;
    Arena *arena = check->arena;
    Job *job = &check->task->job;
    if (!action->depfile) {
        Str source = plan_file_path(plan, plan_set_items(plan, action->inputs).items[0]);
        job->result.output = show_includes_parse(arena, job->result.output, path_basename(source),
                                                 (FileTest){names_file, check}, names);

        /* What it printed may be headers in a form that was not understood. Then all count. */
        if (!names->count && job->result.output.len)
            plan_flatten_strings(arena, plan, action->prunable, names);
        return true;
    }
    Str text, path = site_path(arena, check->build->site, plan_file_path(plan, action->depfile));
    if (!fs_read(arena, path, &text, &job->err))
        return false;
    depfile_parse(arena, text, names);
    return true;
}

Discovered discover_headers(Build *build, Task *task, FileEntries *files)
{
    const Plan *plan = build->plan;
    const PlanAction *action = plan_action(plan, task->id);
    Arena *arena = &task->job.arena;
    Check check = {build, task, arena};
    U32List inputs = task->job.spawn.inputs;
    for (size_t i = 0; i < inputs.count; i++) {
        Str key = path_key(arena, plan_file_path(plan, inputs.items[i]));
        str_map_put(arena, &check.declared, key, NULL)->number = inputs.items[i];
    }
    plan_flatten_strings(arena, plan, action->system_dirs, &check.system_dirs);
    for (size_t i = 0; i < check.system_dirs.count; i++)
        check.system_dirs.items[i] = path_normalize(arena, check.system_dirs.items[i]);

    StrList names = {0};
    if (!read_names(&check, action, &names))
        return DISCOVERED_FAULT;
    IntMap seen = {0};
    for (size_t i = 0; i < names.count; i++) {
        Str header = check_header(&check, names.items[i]);
        FileEntry *entry = header.len ? file_table_entry(&build->table, header) : NULL;
        if (entry && int_map_add(arena, &seen, entry->id))
            vec_push(arena, files, entry);
    }
    if (check.removed_leftover)
        return DISCOVERED_LEFTOVER;
    if (check.undeclared.count == 0)
        return DISCOVERED_ALL;
    describe_undeclared(&check, &task->job.err);
    return DISCOVERED_FAULT;
}

/* If a file was first observed after the command started, only its timestamp can show that the
 * command saw the same. */
const FileEntry *discovered_files_observe(Build *build, const Task *task, FileEntries files,
                                          size_t first)
{
    const FileEntry *too_new = NULL;
    for (size_t i = first; i < files.count; i++) {
        FileEntry *entry = files.items[i];
        file_table_observe(&build->table, entry);
        if (!too_new && entry->observed_at > task->observations &&
            changed_since_start(build, task, entry->path.ptr))
            too_new = entry;
    }
    return too_new;
}

bool discovered_files_held(Build *build, const Task *task, FileEntries files, size_t first,
                           const FileEntry *too_new)
{
    if (too_new)
        return keys_warn_disturbed(build, task, too_new);
    for (size_t i = first; i < files.count; i++)
        if (!keys_input_held(build, task, files.items[i]))
            return false;
    return true;
}
