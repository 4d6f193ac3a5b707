/* Globals that only old versions of Bazel have, and the way to them that later ones offer. */
#include "load/builder.h"
#include "load/loader.h"

/* ---- PACKAGE_NAME and REPOSITORY_NAME ---- */

static bool get_package_variable(Eval *ev, UNUSED Value self, Sym name, Value *result)
{
    if (!eval_builder(ev))
        return eval_fail(ev, "%s has a value only while a BUILD file is being loaded",
                         sym_cstr(name));
    Str function =
        str_is(sym_str(name), "PACKAGE_NAME") ? STR("package_name") : STR("repository_name");
    return eval_call_with(ev, loader_native(task_loader(eval_task(ev)), function), NULL, 0, result);
}

static const Type package_variable_type = {
    .name = "package variable",
    .get_attr = get_package_variable,
    .is_variable = true,
};

/* ---- FileType ---- */

typedef struct {
    Object header;
    Value extensions;
} FileFilter;

Value file_filter_extensions(Value filter)
{
    return ((const FileFilter *)value_as(filter, &file_filter_type))->extensions;
}

static bool has_extension(Value filter, Str name)
{
    ValueSpan extensions = sequence_items(file_filter_extensions(filter));
    for (size_t i = 0; i < extensions.count; i++) {
        if (str_ends_with(name, string_str(extensions.items[i])))
            return true;
    }
    return false;
}

static bool call_filter(Eval *ev, Value self, const Value *args, Value *result)
{
    ValueSpan files;
    if (!eval_items(ev, args[0], &files))
        return false;
    *result = list_new(eval_heap(ev), NULL, 0);
    for (size_t i = 0; i < files.count; i++) {
        Value name;
        if (!eval_get_attr(ev, files.items[i], SYM("basename"), &name))
            return false;
        if (!value_is_set(name) || !value_is_string(name))
            return eval_fail(ev, "filter() takes files, but item %zu is %s", i,
                             value_type_name(files.items[i]));
        if (has_extension(self, string_str(name)))
            list_append(eval_heap(ev), *result, files.items[i]);
    }
    return true;
}

static void visit_filter(void *self, Visitor *visitor)
{
    visitor->visit(visitor, &((FileFilter *)self)->extensions);
}

const Type file_filter_type = {
    .name = "FileType",
    .methods =
        (const Builtin[]){
            {"filter", call_filter,
             (const Param[]){{"files", T_SEQUENCE | T_DEPSET, P_REQUIRED}, {0}}},
            {0},
        },
    .visit = visit_filter,
};

static bool call_file_type(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    StrList extensions;
    if (!eval_strings(ev, args[0], "types", &extensions))
        return false;
    FileFilter *filter = heap_new(eval_heap(ev), &file_filter_type, sizeof *filter);
    filter->extensions = list_of_strings(eval_heap(ev), extensions);
    *result = value_object(filter);
    return true;
}

static const Builtin builtins[] = {
    {"FileType", call_file_type, (const Param[]){{"types", T_SEQUENCE, P_REQUIRED}, {0}},
     ERA_FILE_TYPE},
    {0},
};

/* ---- native.legacy_globals ---- */

/* Rule sets take their providers from here if they can, and otherwise make ones of their own that
 * would match none of the built-in rules'. */
static const char *const legacy_globals[] = {
    "CcInfo",
    "CcSharedLibraryHintInfo",
    "CcSharedLibraryInfo",
    "JavaInfo",
    "ProtoInfo",
    "PyInfo",
    "PyRuntimeInfo",
    "cc_common",
    "cc_proto_aspect",
    "java_common",
    "proto_common_do_not_use",
};

static bool get_legacy_global(Eval *ev, UNUSED Value self, Sym name, Value *result)
{
    *result = VALUE_UNSET;
    for (size_t i = 0; i < ARRAY_LEN(legacy_globals); i++) {
        if (str_is(sym_str(name), legacy_globals[i]))
            *result = load_bzl_global(eval_task(ev), sym_str(name));
    }
    return !value_is_set(*result) || deferred_realize(eval_task(ev), result, eval_diag(ev));
}

static const Type legacy_globals_type = {.name = "struct", .get_attr = get_legacy_global};

void legacy_install(Loader *loader)
{
    static const Str names[] = {STR_INIT("PACKAGE_NAME"), STR_INIT("REPOSITORY_NAME")};
    Value variable = namespace_new(&package_variable_type);
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        scope_define_in_era(loader->bzl_scope, names[i], variable, ERA_PACKAGE_NAME_VARIABLE);
        scope_define_in_era(loader->build_scope, names[i], variable, ERA_PACKAGE_NAME_VARIABLE);
    }
    scope_define_builtins(loader->bzl_scope, builtins);
    loader_add_native(loader, "legacy_globals", namespace_new(&legacy_globals_type));
}
