#include "action/file.h"

#include "base/map.h"
#include "base/path.h"
#include "load/label_value.h"
#include "starlark/depset.h"

/* ---- Roots ---- */

typedef struct {
    Object header;
    Sym path;
} Root;

static const Type root_type;

static Sym root_path(Value root)
{
    return ((const Root *)value_as(root, &root_type))->path;
}

static bool root_get_path(Eval *ev UNUSED, Value self, Value *result)
{
    *result = string_of_sym(root_path(self));
    return true;
}

static void root_repr(Value self, Buf *out)
{
    buf_add(out, sym_str(root_path(self)).len ? STR("<derived root>") : STR("<source root>"));
}

static uint32_t root_hash(Value self)
{
    return sym_hash(root_path(self));
}

static bool root_equal(Value self, Value other)
{
    return sym_equal(root_path(self), root_path(other));
}

static const Type root_type = {
    .name = "root",
    .fields = (const Field[]){{"path", root_get_path}, {0}},
    .repr = root_repr,
    .hash = root_hash,
    .equal = root_equal,
};

Value file_root_new(Heap *heap, Str path)
{
    Root *root = heap_new(heap, &root_type, sizeof *root);
    root->path = sym_intern(path);
    return value_object(root);
}

bool value_as_file_root(Value v, Str *path)
{
    if (!value_as(v, &root_type))
        return false;
    *path = sym_str(root_path(v));
    return true;
}

/* ---- Files ---- */

static const File *file_new(Str path, size_t root_len, FileKind kind, Label owner)
{
    File *file = heap_new(heap_frozen(), &file_type, sizeof *file);
    file->path = sym_intern(path);
    file->root_len = (uint16_t)root_len;
    file->kind = (uint16_t)kind;
    file->owner = owner;
    return file;
}

const File *file_source(Label label)
{
    ArenaMark scratch = scratch_begin(NULL);
    const File *file = file_new(label_exec_path(scratch.arena, label), 0, FILE_SOURCE, label);
    arena_release(scratch);
    return file;
}

const File *file_host(Str absolute_path)
{
    return file_new(absolute_path, 0, FILE_HOST, NO_LABEL);
}

const File *file_generated(Str root, Str path, FileKind kind, Label owner)
{
    ArenaMark scratch = scratch_begin(NULL);
    const File *file = file_new(path_join(scratch.arena, root, path), root.len + 1, kind, owner);
    arena_release(scratch);
    return file;
}

Str file_path(const File *file)
{
    return sym_str(file->path);
}

Str file_root_relative_path(const File *file)
{
    return str_skip(file_path(file), file->root_len);
}

Str file_short_path(Arena *arena, const File *file)
{
    Str path = file_root_relative_path(file);
    return str_drop_prefix(&path, STR("external/")) ? str_concat(arena, STR("../"), path) : path;
}

static bool is_source(const File *file)
{
    return file->kind == FILE_SOURCE || file->kind == FILE_HOST;
}

static bool give_string(Eval *ev, Str text, Value *result)
{
    *result = string_new(eval_heap(ev), text);
    return true;
}

static bool get_path(Eval *ev, Value self, Value *result)
{
    return give_string(ev, file_path(value_as_file(self)), result);
}

static bool get_short_path(Eval *ev, Value self, Value *result)
{
    return give_string(ev, file_short_path(heap_arena(eval_heap(ev)), value_as_file(self)), result);
}

static bool get_dirname(Eval *ev, Value self, Value *result)
{
    Str dir = path_dirname(file_path(value_as_file(self)));
    return give_string(ev, dir.len ? dir : STR("."), result);
}

static bool get_basename(Eval *ev, Value self, Value *result)
{
    return give_string(ev, path_basename(file_path(value_as_file(self))), result);
}

static bool get_extension(Eval *ev, Value self, Value *result)
{
    return give_string(ev, path_extension(file_path(value_as_file(self))), result);
}

static bool get_root(Eval *ev, Value self, Value *result)
{
    const File *file = value_as_file(self);
    Str root = str_prefix(file_path(file), file->root_len ? file->root_len - 1U : 0);
    *result = file_root_new(eval_heap(ev), root);
    return true;
}

static bool get_owner(Eval *ev UNUSED, Value self, Value *result)
{
    Label owner = value_as_file(self)->owner;
    *result = label_equal(owner, NO_LABEL) ? VALUE_NONE : label_value(owner);
    return true;
}

static bool get_is_source(Eval *ev UNUSED, Value self, Value *result)
{
    *result = value_bool(is_source(value_as_file(self)));
    return true;
}

static bool get_is_directory(Eval *ev UNUSED, Value self, Value *result)
{
    *result = value_bool(value_as_file(self)->kind == FILE_TREE);
    return true;
}

static bool get_is_symlink(Eval *ev UNUSED, Value self, Value *result)
{
    *result = value_bool(value_as_file(self)->kind == FILE_SYMLINK);
    return true;
}

static const Field file_fields[] = {
    {"basename", get_basename},
    {"dirname", get_dirname},
    {"extension", get_extension},
    {"is_directory", get_is_directory},
    {"is_source", get_is_source},
    {"is_symlink", get_is_symlink},
    {"owner", get_owner},
    {"path", get_path},
    {"root", get_root},
    {"short_path", get_short_path},
    {0},
};

static void file_repr(Value self, Buf *out)
{
    const File *file = value_as_file(self);
    Str path = file_root_relative_path(file), repo;
    if (file->kind == FILE_SOURCE && str_drop_prefix(&path, STR("external/")))
        str_cut(path, '/', &repo, &path);
    buf_format(out, "<%s file " STR_FMT ">", is_source(file) ? "source" : "generated",
               STR_ARG(path));
}

static uint32_t file_hash(Value self)
{
    return sym_hash(value_as_file(self)->path);
}

static bool file_equal(Value self, Value other)
{
    return sym_equal(value_as_file(self)->path, value_as_file(other)->path);
}

static int file_compare(Value self, Value other)
{
    return str_compare(file_path(value_as_file(self)), file_path(value_as_file(other)));
}

const Type file_type = {
    .name = "File",
    .fields = file_fields,
    .repr = file_repr,
    .hash = file_hash,
    .equal = file_equal,
    .compare = file_compare,
};

/* ---- Collections of files ---- */

void files_append(Arena *arena, FileList *list, Value set)
{
    ArenaMark scratch = scratch_begin(arena);
    ValueSpan items;
    if (value_is_depset(set)) {
        ValueList flat = depset_flatten(scratch.arena, set);
        items = (ValueSpan){flat.items, flat.count};
    } else {
        items = sequence_items(set);
    }
    vec_reserve(arena, list, items.count);
    for (size_t i = 0; i < items.count; i++)
        list->items[list->count++] = value_as_file(items.items[i]);
    arena_release(scratch);
}

static const Value *as_values(Arena *arena, FileList files)
{
    Value *values = ARENA_ARRAY(arena, Value, files.count);
    for (size_t i = 0; i < files.count; i++)
        values[i] = value_object(files.items[i]);
    return values;
}

Value files_to_list(Heap *heap, FileList files)
{
    ArenaMark scratch = scratch_begin(NULL);
    Value list = list_new(heap, as_values(scratch.arena, files), files.count);
    arena_release(scratch);
    return list;
}

Value files_to_depset(Heap *heap, FileList files)
{
    ArenaMark scratch = scratch_begin(NULL);
    Value set =
        depset_new(heap, ORDER_DEFAULT, as_values(scratch.arena, files), files.count, NULL, 0);
    arena_release(scratch);
    return set;
}

static const File *find_single(Arena *arena, Value depset)
{
    const File *found = NULL;
    IntMap seen = {0};
    ValueList pending = {0};
    for (Value node = depset;; node = vec_pop(&pending)) {
        ValueSpan items = depset_items(node), children = depset_children(node);
        for (size_t i = 0; i < items.count; i++) {
            const File *file = value_as_file(items.items[i]);
            if (found && !sym_equal(found->path, file->path))
                return NULL;
            found = file;
        }
        for (size_t i = 0; i < children.count; i++) {
            if (int_map_add(arena, &seen, children.items[i].bits))
                vec_push(arena, &pending, children.items[i]);
        }
        if (!pending.count)
            return found;
    }
}

const File *files_single(Value depset)
{
    ArenaMark scratch = scratch_begin(NULL);
    const File *file = find_single(scratch.arena, depset);
    arena_release(scratch);
    return file;
}

bool files_check(Eval *ev, Value set, const char *what)
{
    if (value_is_given(set) && value_is_depset(set)) {
        const Type *type = depset_item_type(set);
        if (!type || type == &file_type)
            return true;
        return eval_fail(ev, "'%s' takes a depset of File, but got one of %s", what, type->name);
    }
    if (value_is_given(set) && !value_has_type(set, T_SEQUENCE))
        return eval_fail(ev, "'%s' takes files, but got %s", what, value_type_name(set));
    ValueSpan items = sequence_items(set);
    for (size_t i = 0; i < items.count; i++) {
        if (!value_as_file(items.items[i]))
            return eval_fail(ev, "'%s' takes files, but its item %zu is of type %s", what, i,
                             value_type_name(items.items[i]));
    }
    return true;
}
