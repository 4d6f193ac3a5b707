#include "tools/wheel/state.h"

#include "base/fs.h"
#include "base/path.h"
#include "plan/expand.h"
#include "probe/run.h"
#include "tools/audit/manylinux.h"

#include <ctype.h>

/* ---- Reading the members ---- */

static bool read_head(Str path, char head[BINARY_HEAD_SIZE], size_t *size, OsStat *stat, Diag *err)
{
    OsFile file;
    OsError error = os_open(OS_CWD, str_cstr(arena_forever(), path), OS_OPEN_READ, &file);
    if (error)
        return fs_fail(err, "read", path, error);
    if (!(error = os_file_stat(file, stat)))
        error = os_read(file, head, BINARY_HEAD_SIZE, size);
    os_close(file);
    return !error || fs_fail(err, "read", path, error);
}

/* "x" of "pkg/x.cpython-311-x86_64-linux-gnu.so". */
static Str module_name(Str path)
{
    Str stem, rest;
    str_cut(path_basename(path), '.', &stem, &rest);
    return stem;
}

static bool exports_prefix(const Binary *binary, Str prefix)
{
    for (size_t i = 0; i < binary->defined.count; i++) {
        if (str_starts_with(binary->defined.items[i].name, prefix))
            return true;
    }
    return false;
}

/* Every output has the mode to execute, so content decides. The audit names a damaged binary. */
static bool read_member(Wheel *wheel, Member *member, Diag *err)
{
    char bytes[BINARY_HEAD_SIZE];
    size_t size = 0;
    OsStat stat = {0};
    if (!read_head(member->source, bytes, &size, &stat, err))
        return false;
    Str head = {bytes, size};
    member->is_executable = stat.mode & 0100 && str_starts_with(head, STR("#!"));
    if (!binary_is_likely(head))
        return true;
    Binary *binary = ARENA_NEW(wheel->arena, Binary);
    Diag damage;
    if (!binary_read(wheel->arena, member->source, binary, &damage) ||
        (binary->kind != BINARY_SHARED && binary->kind != BINARY_PROGRAM))
        return true;
    member->is_executable = true;
    member->is_extension =
        binary->kind == BINARY_SHARED &&
        (exports_prefix(binary, STR("PyInit")) || exports_prefix(binary, STR("PyModExport")));
    /* Another system's program is data, but its extension is a fault for the audit to name. */
    if (member->is_extension ||
        binary->format == (str_is(wheel->python.os, "windows") ? BINARY_PE : BINARY_ELF))
        member->binary = binary;
    return true;
}

/* BUILD files that know only Linux name every extension NAME.so, which Windows does not import.
 * Returns false if the member is not needed, as a rule has made that copy already. */
static bool rename_to_pyd(Wheel *wheel, Member *member)
{
    Str extension = path_extension(member->path), module = module_name(member->path);
    if (!member->is_extension || member->binary->format != BINARY_PE ||
        !(str_is(extension, "so") || str_is(extension, "dll")) ||
        !binary_find(member->binary->defined, str_concat(wheel->arena, STR("PyInit_"), module)))
        return true;
    Str path = path_join(wheel->arena, path_dirname(member->path),
                         str_concat(wheel->arena, module, STR(".pyd")));
    str_map_find(&wheel->by_path, member->path)->pointer = NULL;
    MapValue *slot = str_map_put(wheel->arena, &wheel->by_path, path, NULL);
    if (slot->pointer)
        return false;
    report(SEVERITY_INFO, NULL, NO_LOC,
           STR_FMT " is a Windows extension, so it is staged as " STR_FMT ", which Python imports",
           STR_ARG(member->name), STR_ARG(path));
    member->path = path;
    slot->pointer = member;
    return true;
}

static Str top_folder(const Member *member)
{
    Str top, rest;
    return str_cut(member->path, '/', &top, &rest) ? top : STR("");
}

static bool is_plain_library(const Member *member)
{
    return member->binary && member->binary->kind == BINARY_SHARED && !member->is_extension;
}

/* Runfiles have a library of dynamic_deps at its package's path. A folder of nothing else would
 * litter site-packages, so such a library leaves it, and comes back beside what needs it. */
static void drop_strays(Wheel *wheel)
{
    StrMap needed = {0}, packages = {0};
    for (size_t i = 0; i < wheel->members.count; i++) {
        const Member *member = wheel->members.items[i];
        if (!is_plain_library(member) && top_folder(member).len)
            str_map_add(wheel->arena, &packages, top_folder(member));
        for (size_t j = 0; member->binary && j < member->binary->needed.count; j++)
            str_map_add(wheel->arena, &needed, member->binary->needed.items[j]);
    }
    size_t kept = 0;
    for (size_t i = 0; i < wheel->members.count; i++) {
        Member *member = wheel->members.items[i];
        if (is_plain_library(member) && member->file &&
            !str_map_find(&packages, top_folder(member)) &&
            str_map_find(&needed, path_basename(member->path)))
            str_map_find(&wheel->by_path, member->path)->pointer = NULL;
        else
            wheel->members.items[kept++] = member;
    }
    wheel->members.count = kept;
}

/* ---- Finding a needed library ---- */

static bool names_library(const Member *user, Str path, Str library)
{
    Str name = path_basename(path);
    if (user->binary->format != BINARY_PE || name.len != library.len)
        return str_equal(name, library);
    for (size_t i = 0; i < name.len; i++) {
        if (tolower((unsigned char)name.ptr[i]) != tolower((unsigned char)library.ptr[i]))
            return false;
    }
    return true;
}

/* Among the inputs that the binary was linked from, nearest first. All of those have been built. */
static FileId find_among_inputs(const Plan *plan, const Member *user, Str library)
{
    ArenaMark scratch = scratch_begin(NULL);
    U32List files = {0};
    IntMap seen = {0};
    FileId found = 0;
    vec_push(scratch.arena, &files, user->file);
    for (size_t i = 0; i < files.count && !found; i++) {
        ActionId id = plan_file(plan, files.items[i])->producer;
        const PlanAction *action = plan_action(plan, id);
        if (i && files.items[i] != user->file &&
            names_library(user, plan_file_path(plan, files.items[i]), library)) {
            found = files.items[i];
        } else if (id && !(action->flags & ACTION_FOR_TOOL) && !action->depfile &&
                   int_map_add(scratch.arena, &seen, id)) {
            plan_flatten(scratch.arena, plan, action->outputs, &files); /* a DLL, by its .lib */
            plan_flatten(scratch.arena, plan, action->inputs, &files);
        }
    }
    arena_release(scratch);
    return found;
}

/* A prebuilt library has no inputs, but what it needs is among the runfiles. */
static FileId find_in_build(const Wheel *wheel, const Member *user, Str library)
{
    FileId found = find_among_inputs(wheel->plan, user, library);
    for (size_t i = 0; !found && i < wheel->offered.count; i++) {
        if (names_library(user, plan_file_path(wheel->plan, wheel->offered.items[i]), library))
            found = wheel->offered.items[i];
    }
    return found;
}

/* One beside the user comes first. Otherwise it must be `origin`, if the build has such a file. */
static Member *find_staged(const Wheel *wheel, const Member *user, Str library, FileId origin)
{
    Member *found = NULL;
    for (size_t i = 0; i < wheel->members.count; i++) {
        Member *member = wheel->members.items[i];
        if (!names_library(user, member->path, library) || (origin && member->file != origin))
            continue;
        if (!found || str_equal(path_dirname(member->path), path_dirname(user->path)))
            found = member;
    }
    return found;
}

static void add_once(Arena *arena, StrList *list, Str item)
{
    if (!str_list_has(*list, item))
        vec_push(arena, list, item);
}

/* Sets `out` to the member that serves the need, or to NULL if the system must. */
static bool stage_library(Wheel *wheel, const Member *user, Str library, Member **out, Diag *err)
{
    bool is_windows = user->binary->format == BINARY_PE;
    *out = NULL;
    if ((is_windows ? windows_provides(library) : manylinux_provides(library)) ||
        str_starts_with(library, STR("libpython")))
        return true;
    FileId file = find_in_build(wheel, user, library);
    Member *built = file ? stage_describe(wheel, stage_origin(wheel->plan, file)) : NULL;
    if (built && plan_file(wheel->plan, built->file)->kind == FILE_HOST) {
        add_once(wheel->arena, &wheel->library_dirs, path_dirname(built->source));
        built = NULL;
    }
    if (patterns_match(&wheel->excludes, library) ||
        (built && patterns_match(&wheel->excludes, built->name))) {
        add_once(wheel->arena, &wheel->left_out, library);
        return true;
    }

    /* Python has Windows look for DLLs in the extension's own folder, and in no other of ours. */
    Str folder = path_dirname(user->path);
    Member *staged = find_staged(wheel, user, library, built ? built->file : 0);
    if (staged && (!is_windows || str_equal(path_dirname(staged->path), folder))) {
        *out = staged;
        return true;
    }
    if (!staged && !built) {
        vec_push(wheel->arena, &wheel->outside_needs, (OutsideNeed){library, user});
        return true;
    }
    *out = staged ? arena_copy(wheel->arena, staged, sizeof *staged) : built;
    if (!folder.len && !is_windows)
        folder = str_concat(wheel->arena, wheel->project.module, STR(".libs"));
    (*out)->path = path_join(wheel->arena, folder, library);
    return read_member(wheel, *out, err) && stage_add(wheel, *out, err);
}

/* ---- Run paths ---- */

static bool is_of_the_build(Str run_path)
{
    return str_find(run_path, STR("_solib_")) != STR_NPOS ||
           str_find(run_path, STR(".runfiles")) != STR_NPOS;
}

static bool run_patchelf(Wheel *wheel, Member *member, Str run_path, Str scratch, Diag *err)
{
    Str program = helper_find_program(&wheel->project.helper, STR("patchelf"));
    if (!program.len) {
        diag_set(err, "patchelf-needed", NO_LOC,
                 STR_FMT " needs the run path " STR_FMT " to find its libraries in the wheel, and "
                         "has no room for it",
                 STR_ARG(member->name), STR_ARG(run_path));
        return diag_fix(err, "install patchelf, or link it with -Wl,-rpath," STR_FMT,
                        STR_ARG(run_path));
    }
    Str copy =
        path_join(wheel->arena, path_join(wheel->arena, scratch, STR("patched")), member->path);
    Str words[] = {program, STR("--set-rpath"), run_path, STR("--output"), copy, member->source};
    ProbeOutput output;
    if (!fs_make_dirs(path_dirname(copy), err) ||
        !probe_run(wheel->arena, (StrList){words, ARRAY_LEN(words)}, 0, &output, err))
        return false;
    if (output.code)
        return diag_set(err, "patchelf-failed", NO_LOC,
                        "patchelf cannot change " STR_FMT ": " STR_FMT, STR_ARG(member->name),
                        STR_ARG(str_trim(output.err)));
    member->source = copy;
    member->is_source = false;
    return true;
}

/* The folders of `wanted` replace those of the build, and the binary's others stay. The new text is
 * written over the start of the old. A linker may keep a symbol's name as the tail of another
 * string, so what follows the old one's last `/` is not touched. */
static bool set_run_path(Wheel *wheel, Member *member, StrList wanted, Str scratch, Diag *err)
{
    StrList old = member->binary->run_paths;
    bool lacks_one = false, has_stale = false;
    for (size_t i = 0; i < wanted.count; i++)
        lacks_one |= !str_list_has(old, wanted.items[i]);
    for (size_t i = 0; i < old.count; i++) {
        if (is_of_the_build(old.items[i]))
            has_stale = true;
        else
            add_once(wheel->arena, &wanted, old.items[i]);
    }
    if (!lacks_one && !has_stale)
        return true;
    Str run_path = wanted.count ? str_join(wheel->arena, wanted, STR(":")) : STR("$ORIGIN");
    size_t room = str_rfind_char(str_join(wheel->arena, old, STR(":")), '/');
    if (room != STR_NPOS && run_path.len <= room)
        member->run_path = run_path;
    return member->run_path.len || !lacks_one ||
           run_patchelf(wheel, member, run_path, scratch, err);
}

static bool connect_member(Wheel *wheel, Member *member, Str scratch, Diag *err)
{
    StrList wanted = {0};
    const StrList needs[] = {member->binary->needed, member->binary->delayed};
    for (const StrList *list = needs; list < needs + ARRAY_LEN(needs); list++) {
        for (size_t i = 0; i < list->count; i++) {
            Member *library;
            if (!stage_library(wheel, member, list->items[i], &library, err))
                return false;
            if (!library)
                continue;
            Str way = path_relative(wheel->arena, path_dirname(member->path),
                                    path_dirname(library->path));
            add_once(wheel->arena, &wanted,
                     path_join(wheel->arena, STR("$ORIGIN"), str_is(way, ".") ? STR("") : way));
        }
    }
    return member->binary->format != BINARY_ELF ||
           set_run_path(wheel, member, wanted, scratch, err);
}

bool libraries_connect(Wheel *wheel, Str scratch, Diag *err)
{
    size_t kept = 0;
    for (size_t i = 0; i < wheel->members.count; i++) {
        Member *member = wheel->members.items[i];
        if (!read_member(wheel, member, err))
            return false;
        if (rename_to_pyd(wheel, member))
            wheel->members.items[kept++] = member;
    }
    wheel->members.count = kept;
    drop_strays(wheel);
    /* The list grows by the libraries that are found, whose needs thus get their turn. */
    for (size_t i = 0; i < wheel->members.count; i++) {
        Member *member = wheel->members.items[i];
        if (member->binary && !connect_member(wheel, member, scratch, err))
            return false;
    }
    return true;
}
