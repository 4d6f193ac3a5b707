#include "analysis/rule/default_info.h"

#include "analysis/rule/providers.h"
#include "analysis/rule/repo_mapping.h"
#include "base/path.h"
#include "starlark/eval.h"

/* ---- FilesToRunProvider ---- */

typedef struct {
    Object header;
    const Configured *target;
} FilesToRun;

Value files_to_run_of(Heap *heap, const Configured *target)
{
    FilesToRun *run = heap_new(heap, &files_to_run_type, sizeof *run);
    run->target = target;
    return value_object(run);
}

const Configured *value_as_files_to_run(Value v)
{
    const FilesToRun *run = value_as(v, &files_to_run_type);
    return run ? run->target : NULL;
}

static bool get_executable(Eval *ev UNUSED, Value self, Value *result)
{
    const File *executable = value_as_files_to_run(self)->executable;
    *result = executable ? value_object(executable) : VALUE_NONE;
    return true;
}

static bool get_runfiles_manifest(Eval *ev, Value self, Value *result)
{
    const File *tree = value_as_files_to_run(self)->runfiles_tree;
    *result = VALUE_NONE;
    if (tree) {
        Str root = str_prefix(file_path(tree), tree->root_len - 1U);
        Str path =
            path_join(heap_arena(eval_heap(ev)), file_root_relative_path(tree), STR("MANIFEST"));
        *result = value_object(file_generated(root, path, FILE_RUNFILES, tree->owner));
    }
    return true;
}

static bool get_repo_mapping_manifest(Eval *ev, Value self, Value *result)
{
    const File *file = repo_mapping_file(eval_task(ev), value_as_files_to_run(self));
    *result = file ? value_object(file) : VALUE_NONE;
    return true;
}

static uint32_t files_to_run_hash(Value self)
{
    return label_hash(value_as_files_to_run(self)->label);
}

static bool files_to_run_equal(Value self, Value other)
{
    const Configured *a = value_as_files_to_run(self), *b = value_as_files_to_run(other);
    return label_equal(a->label, b->label) && a->config == b->config;
}

const Type files_to_run_type = {
    .name = "FilesToRunProvider",
    .fields = (const Field[]){{"executable", get_executable},
                              {"repo_mapping_manifest", get_repo_mapping_manifest},
                              {"runfiles_manifest", get_runfiles_manifest},
                              {0}},
    .hash = files_to_run_hash,
    .equal = files_to_run_equal,
};

/* ---- DefaultInfo ---- */

Value default_info_of(Heap *heap, const Configured *target)
{
    DefaultInfo *info = heap_new(heap, &default_info_type, sizeof *info);
    info->target = target;
    info->parts[DEFAULT_FILES] =
        value_is_set(target->files) ? target->files : depset_empty(ORDER_DEFAULT);
    info->parts[DEFAULT_DATA_RUNFILES] = runfiles_value(target->data_runfiles);
    info->parts[DEFAULT_DEFAULT_RUNFILES] = runfiles_value(target->default_runfiles);
    return value_object(info);
}

static const DefaultInfo *as_info(Value v)
{
    return value_as(v, &default_info_type);
}

static bool give_part(Value self, DefaultPart part, Value *result)
{
    Value value = as_info(self)->parts[part];
    *result = value_is_set(value) ? value : VALUE_NONE;
    return true;
}

static bool get_files(Eval *ev UNUSED, Value self, Value *result)
{
    return give_part(self, DEFAULT_FILES, result);
}

static bool get_data_runfiles(Eval *ev UNUSED, Value self, Value *result)
{
    return give_part(self, DEFAULT_DATA_RUNFILES, result);
}

static bool get_default_runfiles(Eval *ev UNUSED, Value self, Value *result)
{
    bool has_both = value_is_given(as_info(self)->parts[DEFAULT_RUNFILES]);
    return give_part(self, has_both ? DEFAULT_RUNFILES : DEFAULT_DEFAULT_RUNFILES, result);
}

static bool get_files_to_run(Eval *ev, Value self, Value *result)
{
    const Configured *target = as_info(self)->target;
    *result = target ? files_to_run_of(eval_heap(ev), target) : VALUE_NONE;
    return true;
}

static void info_visit(void *self, Visitor *visitor)
{
    for (size_t i = 0; i < DEFAULT_PART_COUNT; i++)
        visitor->visit(visitor, &((DefaultInfo *)self)->parts[i]);
}

const Type default_info_type = {
    .name = "DefaultInfo",
    .fields = (const Field[]){{"data_runfiles", get_data_runfiles},
                              {"default_runfiles", get_default_runfiles},
                              {"files", get_files},
                              {"files_to_run", get_files_to_run},
                              {0}},
    .constructor = &default_info_provider,
    .visit = info_visit,
};

static bool construct(Eval *ev, Value self UNUSED, const Value *args, Value *result)
{
    if (!files_check(ev, args[DEFAULT_FILES], "files"))
        return false;
    if (value_is_given(args[DEFAULT_RUNFILES]) && (value_is_given(args[DEFAULT_DATA_RUNFILES]) ||
                                                   value_is_given(args[DEFAULT_DEFAULT_RUNFILES])))
        return eval_fail(ev, "'runfiles' cannot be given with 'data_runfiles' or "
                             "'default_runfiles', since it stands for both");
    DefaultInfo *info = heap_new(eval_heap(ev), &default_info_type, sizeof *info);
    memcpy(info->parts, args, sizeof info->parts);
    *result = value_object(info);
    return true;
}

static const Param parameters[] = {
    [DEFAULT_FILES] = {"files", T_DEPSET | T_NONE, P_NAMED},
    [DEFAULT_RUNFILES] = {"runfiles", T_NONE, P_NAMED, &runfiles_type},
    [DEFAULT_DATA_RUNFILES] = {"data_runfiles", T_NONE, P_NAMED, &runfiles_type},
    [DEFAULT_DEFAULT_RUNFILES] = {"default_runfiles", T_NONE, P_NAMED, &runfiles_type},
    [DEFAULT_EXECUTABLE] = {"executable", T_NONE, P_NAMED, &file_type},
    [DEFAULT_PART_COUNT] = {0},
};

static const Builtin constructor = {"DefaultInfo", construct, parameters};

const Provider default_info_provider = BUILTIN_PROVIDER("DefaultInfo", &constructor);
