#include "action/runfiles.h"

#include "base/map.h"
#include "base/path.h"
#include "starlark/eval.h"

/* ---- Links ---- */

static const RunfilesLink *as_link(Value v)
{
    return value_as(v, &runfiles_link_type);
}

static bool link_get_path(Eval *ev UNUSED, Value self, Value *result)
{
    *result = as_link(self)->path;
    return true;
}

static bool link_get_target_file(Eval *ev UNUSED, Value self, Value *result)
{
    *result = value_object(as_link(self)->file);
    return true;
}

static void link_visit(void *self, Visitor *visitor)
{
    visitor->visit(visitor, &((RunfilesLink *)self)->path);
}

static uint32_t link_hash(Value self)
{
    return (uint32_t)str_hash(string_str(as_link(self)->path));
}

static bool link_equal(Value self, Value other)
{
    const RunfilesLink *a = as_link(self), *b = as_link(other);
    return sym_equal(a->file->path, b->file->path) && value_equal(a->path, b->path);
}

const Type runfiles_link_type = {
    .name = "SymlinkEntry",
    .fields = (const Field[]){{"path", link_get_path}, {"target_file", link_get_target_file}, {0}},
    .visit = link_visit,
    .hash = link_hash,
    .equal = link_equal,
};

Value runfiles_link_new(Heap *heap, Value path, const File *file)
{
    RunfilesLink *link = heap_new(heap, &runfiles_link_type, sizeof *link);
    link->path = path;
    link->file = file;
    return value_object(link);
}

/* ---- Building ---- */

static const Runfiles no_runfiles = {OBJECT_STATIC(&runfiles_type)};

Value runfiles_value(const Runfiles *runfiles)
{
    return value_object(runfiles ? runfiles : &no_runfiles);
}

const Runfiles *value_as_runfiles(Value v)
{
    const Runfiles *runfiles = value_is_given(v) ? value_as(v, &runfiles_type) : NULL;
    return runfiles == &no_runfiles ? NULL : runfiles;
}

static void add_set(RunfilesBuilder *builder, DepsetBuilder *part, Value depset)
{
    if (!depset_is_empty(depset))
        vec_push(builder->arena, &part->children, depset);
}

void runfiles_add_file(RunfilesBuilder *builder, const File *file)
{
    vec_push(builder->arena, &builder->files.items, value_object(file));
}

void runfiles_add_files(RunfilesBuilder *builder, Value depset)
{
    add_set(builder, &builder->files, depset);
}

void runfiles_add_link(RunfilesBuilder *builder, Value link, bool at_root)
{
    DepsetBuilder *part = at_root ? &builder->root_links : &builder->links;
    vec_push(builder->arena, &part->items, link);
}

void runfiles_add_links(RunfilesBuilder *builder, Value depset, bool at_root)
{
    add_set(builder, at_root ? &builder->root_links : &builder->links, depset);
}

void runfiles_merge(RunfilesBuilder *builder, const Runfiles *other)
{
    if (!other || other == builder->last_merged)
        return;
    add_set(builder, &builder->files, other->files);
    add_set(builder, &builder->links, other->links);
    add_set(builder, &builder->root_links, other->root_links);
    builder->init_py |= other->init_py;
    builder->last_merged = other;
}

static Value build_part(const DepsetBuilder *part, Heap *heap)
{
    if (!part->items.count && !part->children.count)
        return VALUE_UNSET;
    return depset_build(part, heap, ORDER_DEFAULT);
}

const Runfiles *runfiles_build(RunfilesBuilder *builder, Heap *heap)
{
    Value files = build_part(&builder->files, heap);
    Value links = build_part(&builder->links, heap);
    Value root_links = build_part(&builder->root_links, heap);
    if (!value_is_set(files) && !value_is_set(links) && !value_is_set(root_links))
        return NULL;

    const Runfiles *last = builder->last_merged;
    if (last && value_same(files, last->files) && value_same(links, last->links) &&
        value_same(root_links, last->root_links) && builder->init_py == last->init_py)
        return last;

    Runfiles *runfiles = heap_new(heap, &runfiles_type, sizeof *runfiles);
    runfiles->files = files;
    runfiles->links = links;
    runfiles->root_links = root_links;
    runfiles->init_py = builder->init_py;
    return runfiles;
}

/* ---- Starlark ---- */

static const Runfiles *as_object(Value v)
{
    return value_as(v, &runfiles_type);
}

static bool give_depset(Value depset, Value *result)
{
    *result = value_is_set(depset) ? depset : depset_empty(ORDER_DEFAULT);
    return true;
}

static bool get_files(Eval *ev UNUSED, Value self, Value *result)
{
    return give_depset(as_object(self)->files, result);
}

static bool get_symlinks(Eval *ev UNUSED, Value self, Value *result)
{
    return give_depset(as_object(self)->links, result);
}

static bool get_root_symlinks(Eval *ev UNUSED, Value self, Value *result)
{
    return give_depset(as_object(self)->root_links, result);
}

static bool is_python_module(Str path)
{
    Str extension = path_extension(path);
    return str_is(extension, "py") || str_is(extension, "pyc") || str_is(extension, "so") ||
           str_is(extension, "pyd");
}

/* One for each folder above a Python module that has none, but for the workspace's own. */
static void add_missing_inits(Heap *heap, ValueList *found, StrList paths)
{
    Arena *arena = heap_arena(heap);
    StrMap present = {0};
    for (size_t i = 0; i < paths.count; i++)
        str_map_add(arena, &present, paths.items[i]);
    for (size_t i = 0; i < paths.count; i++) {
        if (!is_python_module(paths.items[i]))
            continue;
        for (Str dir = path_dirname(paths.items[i]); dir.len; dir = path_dirname(dir)) {
            if (str_is(path_basename(dir), "__pycache__"))
                continue;
            Str init = path_join(arena, dir, STR("__init__.py"));
            Str compiled = path_join(arena, dir, STR("__init__.pyc"));
            if (!str_map_find(&present, compiled) && str_map_add(arena, &present, init))
                vec_push(arena, found, string_new(heap, init));
        }
    }
}

static bool get_empty_filenames(Eval *ev, Value self, Value *result)
{
    const Runfiles *runfiles = as_object(self);
    Heap *heap = eval_heap(ev);
    Arena *arena = heap_arena(heap);
    ValueList found = {0};
    if (runfiles->init_py) {
        ValueList files = depset_flatten(arena, runfiles->files);
        StrList paths = {0};
        for (size_t i = 0; i < files.count; i++)
            vec_push(arena, &paths, file_root_relative_path(value_as_file(files.items[i])));
        add_missing_inits(heap, &found, paths);
    }
    *result = depset_new(heap, ORDER_DEFAULT, found.items, found.count, NULL, 0);
    return true;
}

static bool merge_others(Eval *ev, Value self, ValueSpan others, Value *result)
{
    RunfilesBuilder builder = {.arena = heap_arena(eval_heap(ev))};
    runfiles_merge(&builder, value_as_runfiles(self));
    for (size_t i = 0; i < others.count; i++) {
        if (!as_object(others.items[i]))
            return eval_fail(ev, "merge_all takes runfiles, but its item %zu is of type %s", i,
                             value_type_name(others.items[i]));
        runfiles_merge(&builder, value_as_runfiles(others.items[i]));
    }
    *result = runfiles_value(runfiles_build(&builder, eval_heap(ev)));
    return true;
}

static bool call_merge(Eval *ev, Value self, const Value *args, Value *result)
{
    return merge_others(ev, self, (ValueSpan){args, 1}, result);
}

static bool call_merge_all(Eval *ev, Value self, const Value *args, Value *result)
{
    return merge_others(ev, self, sequence_items(args[0]), result);
}

static const Field runfiles_fields[] = {
    {"empty_filenames", get_empty_filenames},
    {"files", get_files},
    {"root_symlinks", get_root_symlinks},
    {"symlinks", get_symlinks},
    {0},
};

static const Builtin runfiles_methods[] = {
    {"merge", call_merge, (const Param[]){{"other", 0, P_REQUIRED, &runfiles_type}, {0}}},
    {"merge_all", call_merge_all, (const Param[]){{"other", T_SEQUENCE, P_REQUIRED}, {0}}},
    {0},
};

static void runfiles_visit(void *self, Visitor *visitor)
{
    Runfiles *runfiles = self;
    visitor->visit(visitor, &runfiles->files);
    visitor->visit(visitor, &runfiles->links);
    visitor->visit(visitor, &runfiles->root_links);
}

const Type runfiles_type = {
    .name = "runfiles",
    .fields = runfiles_fields,
    .methods = runfiles_methods,
    .visit = runfiles_visit,
};
