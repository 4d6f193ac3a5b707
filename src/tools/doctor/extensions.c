/* Python extensions that the target's Python could not import: by the suffix or the name that the
 * build gives them, or for one that is checked in, by its format. */
#include "base/path.h"
#include "tools/doctor/prebuilt.h"
#include "tools/doctor/sources.h"

#include <ctype.h>

typedef struct {
    Str name;
    Loc loc;
} Module;

typedef VEC(Module) Modules;

/* An extension, under each name that the build gives it. */
typedef struct {
    StrList files;
    Modules modules;
    Str label;
    Loc loc;
    bool is_in_doubt; /* it is named like a library, or a step takes it that may rename it */
} Extension;

static bool has(Str text, const char *part)
{
    return str_find(text, str_from(part)) != STR_NPOS;
}

static Str stem_of(Str path)
{
    Str stem, rest;
    str_cut(path_basename(path), '.', &stem, &rest);
    return str_is(stem, "__init__") ? path_basename(path_dirname(path)) : stem;
}

static bool is_module_file(Str path)
{
    return str_ends_with(path, STR(".so")) || str_ends_with(path, STR(".pyd")) ||
           str_ends_with(path, STR(".dll"));
}

/* Such a file may hold modules that a program embeds, or that a loader of its own reads. */
static bool has_library_name(Str path)
{
    return str_starts_with(path_basename(path), STR("lib")) && !str_ends_with(path, STR(".pyd"));
}

/* A name with no small letter is likely a macro, which the command or a header defines. */
static bool is_plain_name(Exam *exam, const Compile *compile, const Source *source, Str name)
{
    bool has_small = false;
    for (size_t i = 0; i < name.len; i++)
        has_small |= islower((unsigned char)name.ptr[i]) != 0;
    StrList argv = exam_command(exam->arena, exam, compile->action);
    for (size_t i = 0; i < argv.count; i++) {
        if (argv.items[i].len > 2 && argv.items[i].ptr[1] == 'D' &&
            str_starts_with(str_skip(argv.items[i], 2), name))
            return false;
    }
    return has_small &&
           str_find(source->code, str_concat(exam->arena, STR("define "), name)) == STR_NPOS;
}

/* False if the source has a module whose name cannot be told. */
static bool add_modules(Exam *exam, const Compile *compile, Modules *modules)
{
    const Source *source = source_may_have(exam, compile->source, "_MODULE PyInit_")
                               ? source_of(exam, compile->source)
                               : NULL;
    for (Str rest = source ? source->code : STR(""), name; source_next_name(&rest, &name);) {
        bool is_macro = str_is(name, "PYBIND11_MODULE") || str_is(name, "NB_MODULE") ||
                        str_is(name, "BOOST_PYTHON_MODULE");
        if (is_macro ? !source_next_name(&rest, &name) : !str_drop_prefix(&name, STR("PyInit_")))
            continue;
        if (!is_plain_name(exam, compile, source, name))
            return false;
        vec_push(exam->arena, modules, (Module){name, source_place(source, name.ptr)});
    }
    return true;
}

static void check_name(Exam *exam, const Extension *extension)
{
    for (size_t i = 0; i < extension->files.count; i++) {
        for (size_t k = 0; k < extension->modules.count; k++) {
            if (str_equal(stem_of(extension->files.items[i]), extension->modules.items[k].name))
                return;
        }
    }
    Module module = extension->modules.items[0];
    Str file = path_basename(vec_last(&extension->files)),
        stem = stem_of(vec_last(&extension->files));
    Finding *f =
        finding_add(exam->findings, FINDING_EXTENSION_INIT, extension->loc, extension->label,
                    "Python could not import " STR_FMT ": it would export no PyInit_" STR_FMT,
                    STR_ARG(file), STR_ARG(stem));
    diag_note(&f->diag, module.loc, "the module is named " STR_FMT, STR_ARG(module.name));
    if (extension->is_in_doubt)
        f->severity = SEVERITY_WARNING;
    const char *lead =
        str_format(exam->arena, "name the file " STR_FMT STR_FMT, STR_ARG(module.name),
                   STR_ARG(str_skip(file, MIN(str_find_char(file, '.'), file.len))))
            .ptr;
    if (!finding_paste_edit(f, str_format(exam->arena, "%s, or ", lead).ptr, module.loc,
                            module.name, stem))
        diag_fix(&f->diag, "%s", lead);
}

static bool suffix_fits(const Exam *exam, Str file)
{
    Str suffix = str_skip(path_basename(file),
                          MIN(str_find_char(path_basename(file), '.'), path_basename(file).len));
    if (str_is(exam_target_os(exam), "windows"))
        return str_is(suffix, ".pyd") ||
               (has(suffix, "-win") && str_ends_with(suffix, STR(".pyd")));
    bool is_known_cpu =
        str_is(exam_target_cpu(exam), "x86_64") || str_is(exam_target_cpu(exam), "aarch64");
    if (has(suffix, "-linux-") && is_known_cpu)
        return str_find(suffix, exam_target_cpu(exam)) != STR_NPOS &&
               str_ends_with(suffix, STR(".so"));
    return str_ends_with(suffix, STR(".so"));
}

static void check_suffix(Exam *exam, const Extension *extension, bool is_built)
{
    for (size_t i = 0; i < extension->files.count; i++) {
        if (suffix_fits(exam, extension->files.items[i]))
            return;
    }
    bool is_for_windows = str_is(exam_target_os(exam), "windows");
    Str file = path_basename(extension->files.items[0]), stem, rest;
    str_cut(file, '.', &stem, &rest);
    const char *suffix = is_for_windows ? "pyd" : "so";
    Finding *f = finding_add(
        exam->findings, FINDING_EXTENSION_SUFFIX, extension->loc, extension->label,
        "Python for " STR_FMT " on " STR_FMT " will not import " STR_FMT ", because of its suffix",
        STR_ARG(exam_target_os(exam)), STR_ARG(exam_target_cpu(exam)), STR_ARG(file));
    diag_note(&f->diag, NO_LOC, "It looks for " STR_FMT ".%s", STR_ARG(stem), suffix);
    if (is_for_windows && str_is(rest, "so"))
        diag_note(&f->diag, NO_LOC,
                  "`thyme wheel` stages it so, but tests and other packaging will not");
    if (extension->is_in_doubt || (is_for_windows && str_is(rest, "so")))
        f->severity = SEVERITY_WARNING;
    if (!is_built) {
        diag_fix(&f->diag, "rename the file");
        return;
    }
    Str target = str_skip(extension->label, str_rfind_char(extension->label, ':'));
    if (str_equal(str_skip(target, 1),
                  str_format(exam->arena, STR_FMT ".%s", STR_ARG(stem), suffix))) {
        diag_fix(&f->diag, "name the target " STR_FMT ".so, and let a genrule copy it to this name",
                 STR_ARG(stem));
        return;
    }
    diag_fix(&f->diag, "add a copy with that name to the BUILD file, and depend on the copy");
    finding_paste(f, (Loc){extension->loc.file},
                  "genrule(name = \"" STR_FMT "_%s\", srcs = [\"" STR_FMT "\"], outs = [\"" STR_FMT
                  ".%s\"],\n"
                  "        cmd = \"cp $< $@\", cmd_bat = \"copy $< $@\")",
                  STR_ARG(stem), suffix, STR_ARG(target), STR_ARG(stem), suffix);
}

/* Copies give a file more names, and a link of it makes it a library. False in that case. */
static bool follow_users(Exam *exam, const IntMap *users, FileId file, Extension *extension)
{
    const MapValue *found = int_map_find(users, file);
    U32List actions = found ? *(const U32List *)found->constant : (U32List){0};
    vec_push(exam->arena, &extension->files, plan_file_path(exam->plan, file));
    for (size_t i = 0; i < actions.count; i++) {
        if (exam_action_is(exam, actions.items[i], "CppLink") ||
            exam_action_is(exam, actions.items[i], "SolibSymlink"))
            return false;
        IdSpan outputs =
            plan_set_items(exam->plan, plan_action(exam->plan, actions.items[i])->outputs);
        for (size_t k = 0; k < outputs.count; k++) {
            enum { MOST_NAMES = 64 };
            if (!is_module_file(plan_file_path(exam->plan, outputs.items[k])) ||
                extension->files.count > MOST_NAMES)
                extension->is_in_doubt = true;
            else if (!follow_users(exam, users, outputs.items[k], extension))
                return false;
        }
    }
    return true;
}

/* From each shared library to the actions that read it, other than those which lay out runfiles. */
static IntMap find_users(Exam *exam)
{
    IntMap users = {0};
    Arena scratch = {0};
    for (ActionId id = 1; id < plan_action_count(exam->plan); id++) {
        if (plan_action(exam->plan, id)->kind == ACTION_RUNFILES ||
            exam_action_is(exam, id, "CppCompile") || exam_action_is(exam, id, "CcStrip"))
            continue;
        arena_reset(&scratch);
        U32List inputs = exam_inputs(&scratch, exam, id);
        for (size_t i = 0; i < inputs.count; i++) {
            if (!is_module_file(plan_file_path(exam->plan, inputs.items[i])))
                continue;
            MapValue *slot = int_map_put(exam->arena, &users, inputs.items[i], NULL);
            U32List *list = slot->pointer =
                slot->pointer ? slot->pointer : ARENA_NEW(exam->arena, U32List);
            vec_push(exam->arena, list, id);
        }
    }
    arena_free(&scratch);
    return users;
}

/* The module is in the target's own sources, or in those of a library that it names. */
static bool is_near(const Exam *exam, ActionId link, const Compile *compile, bool with_deps)
{
    TargetId owner = plan_action(exam->plan, link)->owner,
             other = plan_action(exam->plan, compile->action)->owner;
    IdSpan deps = plan_ids(exam->plan, plan_target(exam->plan, owner)->deps);
    for (size_t i = 0; with_deps && i < deps.count; i++) {
        if (deps.items[i] == other)
            return true;
    }
    return owner == other;
}

static void check_built(Exam *exam, FileId file, IntMap *users)
{
    ActionId link = plan_file(exam->plan, file)->producer;
    Extension extension = {.label = exam_owner_label(exam, link),
                           .loc = exam_owner_loc(exam, link)};
    bool is_library = has_library_name(plan_file_path(exam->plan, file));
    extension.is_in_doubt = is_library;
    ArenaMark scratch = scratch_begin(exam->arena);
    Compiles compiles = exam_linked_compiles(scratch.arena, exam, link);
    bool knows_names = true;
    for (size_t i = 0; i < compiles.count; i++) {
        if (is_near(exam, link, compiles.items[i], !is_library))
            knows_names &= add_modules(exam, compiles.items[i], &extension.modules);
    }
    arena_release(scratch);
    if (knows_names && extension.modules.count == 0)
        return;
    if (users->count == 0)
        *users = find_users(exam);
    if (!follow_users(exam, users, file, &extension))
        return;
    if (knows_names)
        check_name(exam, &extension);
    check_suffix(exam, &extension, true);
}

static bool is_for_target(const Exam *exam, const Binary *binary)
{
    Str cpu = exam_target_cpu(exam);
    return (binary->format == BINARY_PE) == str_is(exam_target_os(exam), "windows") &&
           (str_equal(binary->machine, cpu) || (!str_is(cpu, "x86_64") && !str_is(cpu, "aarch64")));
}

/* `files` are one module's, which may be checked in for several systems. */
static void check_prebuilt(Exam *exam, StrList files)
{
    Extension extension = {0};
    const Prebuilt *foreign = NULL;
    for (size_t i = 0; i < files.count; i++) {
        const Prebuilt *prebuilt = prebuilt_read(exam, exam_disk_path(exam, files.items[i]));
        for (size_t k = 0; prebuilt && k < prebuilt->binary.defined.count; k++) {
            Str name = prebuilt->binary.defined.items[k].name;
            if (!str_drop_prefix(&name, STR("PyInit_")))
                continue;
            if (!is_for_target(exam, &prebuilt->binary)) {
                foreign = prebuilt;
                continue;
            }
            vec_push(exam->arena, &extension.modules, (Module){name});
            vec_push(exam->arena, &extension.files, files.items[i]);
        }
    }
    extension.label = extension.files.count ? extension.files.items[0]
                      : foreign             ? foreign->shown
                                            : STR("");
    extension.loc = (Loc){sym_intern(exam_disk_path(exam, extension.label))};
    if (extension.files.count > 0) {
        check_name(exam, &extension);
        check_suffix(exam, &extension, false);
    } else if (foreign) {
        Finding *f =
            finding_add(exam->findings, FINDING_WRONG_PLATFORM, extension.loc, foreign->shown,
                        "the extension %s is %s for %s, but the target is " STR_FMT " on " STR_FMT,
                        foreign->shown.ptr, binary_format_name(foreign->binary.format),
                        foreign->binary.machine.ptr, STR_ARG(exam_target_os(exam)),
                        STR_ARG(exam_target_cpu(exam)));
        diag_fix(&f->diag,
                 "build it from source, or choose a file for each platform with select()");
    }
}

void doctor_extensions(Exam *exam)
{
    IntMap users = {0};
    StrMap by_module = {0};
    VEC(StrList *) prebuilt = {0};
    for (size_t i = 0; i < exam->files.count; i++) {
        FileId file = exam->files.items[i];
        Str path = plan_file_path(exam->plan, file);
        if (!is_module_file(path))
            continue;
        ActionId producer = plan_file(exam->plan, file)->producer;
        const PlanAction *action = plan_action(exam->plan, producer);
        if (exam_action_is(exam, producer, "CppLink") && !(action->flags & ACTION_FOR_TOOL) &&
            !str_is(plan_str(exam->plan, plan_target(exam->plan, action->owner)->kind),
                    "cc_library"))
            check_built(exam, file, &users);
        if (plan_file(exam->plan, file)->kind != FILE_SOURCE || has_library_name(path) ||
            str_starts_with(path, STR("external/")))
            continue;
        MapValue *slot = str_map_put(exam->arena, &by_module, stem_of(path), NULL);
        if (!slot->pointer) {
            slot->pointer = ARENA_NEW(exam->arena, StrList);
            vec_push(exam->arena, &prebuilt, slot->pointer);
        }
        vec_push(exam->arena, (StrList *)slot->pointer, path);
    }
    for (size_t i = 0; i < prebuilt.count; i++)
        check_prebuilt(exam, *prebuilt.items[i]);
}
