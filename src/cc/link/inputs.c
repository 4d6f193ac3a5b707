#include "cc/link/inputs.h"

#include "base/path.h"
#include "cc/file_types.h"
#include "cc/support/derive.h"

/* The form of a library that a link takes. */
typedef struct {
    const File *file;
    bool is_shared;
    Value objects; /* set if they stand in for the archive */
} Choice;

static Choice choose(const Library *library, uint32_t mode)
{
    bool pic = mode & LINK_MAKES_LIBRARY ? !!library->pic_static_library : !library->static_library;
    const File *archive = pic ? library->pic_static_library : library->static_library;
    const File *shared =
        library->interface_library ? library->interface_library : library->dynamic_library;
    if (shared && !(archive && mode & LINK_PREFERS_STATIC))
        return (Choice){shared, true};

    Value objects = pic ? library->pic_objects : library->objects;
    bool as_objects = mode & LINK_OBJECT_GROUPS && sequence_items(objects).count;
    return (Choice){archive, false, as_objects ? objects : VALUE_UNSET};
}

static ValueSpan libraries_of(Value linker_input)
{
    return sequence_items(as_linker_input(linker_input)->libraries);
}

/* ---- libraries_to_link ---- */

static Variables *add_entry(Arena *arena, const char *type, bool whole, VarList *out)
{
    Variables *fields = ARENA_NEW(arena, Variables);
    fields->arena = arena;
    variables_set(fields, "type", var_string(str_from(type)));
    variables_set(fields, "is_whole_archive", var_bool(whole));
    vec_push(arena, out, (Var){.kind = VAR_STRUCT, .fields = fields});
    return fields;
}

static void add_file(Arena *arena, const char *type, Var path, bool whole, VarList *out)
{
    variables_set(add_entry(arena, type, whole, out), "name", path);
}

static void add_shared(Arena *arena, Str path, VarList *out)
{
    Str base = path_basename(path), name;
    CcFileType type = cc_path_type(base, &name);
    if (!cc_type_is_shared_library(type)) {
        add_file(arena, "interface_library", var_string(path), false, out);
        return;
    }
    bool is_plain = type == CC_FILE_SHARED_LIBRARY && str_drop_prefix(&name, STR("lib"));
    Variables *fields =
        add_entry(arena, is_plain ? "dynamic_library" : "versioned_dynamic_library", false, out);
    variables_set(fields, "name", var_string(is_plain ? name : base));
    variables_set(fields, "path", var_string(path));
}

static void add_group(Arena *arena, VarList paths, bool whole, VarList *out)
{
    for (size_t i = 0; whole && i < paths.count; i++)
        add_file(arena, "object_file", paths.items[i], true, out);
    if (!whole)
        variables_set(add_entry(arena, "object_file_group", false, out), "object_files",
                      var_sequence(arena, (Sequence){.head = paths}));
}

static void project_libraries(Value item, uint32_t mode, Arena *arena, VarList *out)
{
    ValueSpan libraries = libraries_of(item);
    for (size_t i = 0; i < libraries.count; i++) {
        const Library *library = as_library(libraries.items[i]);
        Choice choice = choose(library, mode);
        bool whole = library->alwayslink || mode & LINK_WHOLE_ARCHIVES;
        ValueSpan objects = sequence_items(choice.objects);
        VarList paths = {0};
        for (size_t j = 0; j < objects.count; j++)
            vec_push(arena, &paths, var_file(value_as_file(objects.items[j])));

        if (choice.is_shared)
            add_shared(arena, file_path(choice.file), out);
        else if (paths.count)
            add_group(arena, paths, whole, out);
        else
            add_file(arena, "static_library", var_file(choice.file), whole, out);
    }
}

static void sample_libraries(Arena *arena, VarList *out)
{
    VarList paths = {0};
    vec_push(arena, &paths, var_string(STR("x.o")));
    for (int whole = 0; whole <= 1; whole++) {
        add_group(arena, paths, whole, out);
        add_file(arena, "static_library", var_string(STR("libx.a")), whole, out);
    }
    add_shared(arena, STR("libx.so"), out);
    add_shared(arena, STR("libx.so.1"), out);
    add_shared(arena, STR("libx.ifso"), out);
}

Var link_libraries_variable(Arena *arena, FileList objects, Value linker_inputs, uint32_t mode)
{
    static const Projection projection = {project_libraries, sample_libraries};
    Sequence sequence = {.set = linker_inputs, .projection = &projection, .mode = mode};
    for (size_t i = 0; i < objects.count; i++)
        add_file(arena, "object_file", var_file(objects.items[i]), mode & LINK_WHOLE_ARCHIVES,
                 &sequence.head);
    return var_sequence(arena, sequence);
}

/* ---- user_link_flags ---- */

static void add_flag(Arena *arena, Str flag, uint32_t mode, VarList *out)
{
    if (!(mode & LINK_MAKES_LIBRARY && (str_is(flag, "-pie") || str_is(flag, "-Wl,-pie"))))
        vec_push(arena, out, var_string(flag));
}

static void project_flags(Value item, uint32_t mode, Arena *arena, VarList *out)
{
    ValueSpan flags = sequence_items(as_linker_input(item)->user_link_flags);
    for (size_t i = 0; i < flags.count; i++)
        add_flag(arena, string_str(flags.items[i]), mode, out);
}

Var link_flags_variable(Arena *arena, StrList before, Value linker_inputs, StrList after,
                        uint32_t mode)
{
    static const Projection projection = {project_flags, plain_samples};
    Sequence sequence = {
        .set = linker_inputs, .projection = &projection, .mode = mode & LINK_MAKES_LIBRARY};
    for (size_t i = 0; i < before.count; i++)
        add_flag(arena, before.items[i], mode, &sequence.head);
    for (size_t i = 0; i < after.count; i++)
        add_flag(arena, after.items[i], mode, &sequence.tail);
    return var_sequence(arena, sequence);
}

/* ---- Files ---- */

static void add_all(DepsetBuilder *files, Value list)
{
    ValueSpan items = sequence_items(list);
    for (size_t i = 0; i < items.count; i++)
        depset_add(files, items.items[i]);
}

static void derive_input_files(Value item, uint32_t mode, DepsetBuilder *files)
{
    ValueSpan libraries = libraries_of(item);
    for (size_t i = 0; i < libraries.count; i++) {
        Choice choice = choose(as_library(libraries.items[i]), mode);
        if (value_is_set(choice.objects))
            add_all(files, choice.objects);
        else
            depset_add(files, value_object(choice.file));
    }
    add_all(files, as_linker_input(item)->additional_inputs);
}

static void derive_shared_libraries(Value item, uint32_t mode, DepsetBuilder *files)
{
    ValueSpan libraries = libraries_of(item);
    for (size_t i = 0; i < libraries.count; i++) {
        Choice choice = choose(as_library(libraries.items[i]), mode);
        if (choice.is_shared)
            depset_add(files, value_object(choice.file));
    }
}

static void derive_archived_objects(Value item, uint32_t mode, DepsetBuilder *files)
{
    ValueSpan libraries = libraries_of(item);
    for (size_t i = 0; i < libraries.count; i++)
        add_all(files, choose(as_library(libraries.items[i]), mode | LINK_OBJECT_GROUPS).objects);
}

const File *library_runtime_file(const Library *library, bool prefers_static)
{
    bool has_archive = library->static_library || library->pic_static_library;
    return prefers_static && has_archive ? NULL : library->dynamic_library;
}

static void derive_runtime_files(Value item, uint32_t mode, DepsetBuilder *files)
{
    ValueSpan libraries = libraries_of(item);
    for (size_t i = 0; i < libraries.count; i++) {
        const File *file = library_runtime_file(as_library(libraries.items[i]), mode);
        if (file)
            depset_add(files, value_object(file));
    }
}

Value link_input_files(Heap *heap, Value linker_inputs, uint32_t mode)
{
    return derive_files(heap, linker_inputs, derive_input_files, mode & ~LINK_WHOLE_ARCHIVES);
}

Value link_shared_libraries(Heap *heap, Value linker_inputs, uint32_t mode)
{
    return derive_files(heap, linker_inputs, derive_shared_libraries, mode & LINK_PREFERS_STATIC);
}

Value link_archived_objects(Heap *heap, Value linker_inputs, uint32_t mode)
{
    return derive_files(heap, linker_inputs, derive_archived_objects, mode);
}

Value link_runtime_files(Heap *heap, Value linker_inputs, bool prefers_static)
{
    return derive_files(heap, linker_inputs, derive_runtime_files, prefers_static);
}
