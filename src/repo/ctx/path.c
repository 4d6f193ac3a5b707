#include "repo/ctx/path.h"

#include "base/path.h"
#include "repo/ctx/ctx.h"

typedef struct {
    Object header;
    size_t len;
    char text[]; /* ends in NUL */
} PathValue;

static const Type path_type;

Value path_value(Heap *heap, Str path)
{
    PathValue *object = heap_new(heap, &path_type, sizeof *object + path.len + 1);
    object->len = path.len;
    memcpy(object->text, path.ptr, path.len);
    return value_object(object);
}

static Str text_of(Value self)
{
    const PathValue *object = value_as(self, &path_type);
    return (Str){object->text, object->len};
}

bool value_as_path(Value value, Str *path)
{
    if (!value_as(value, &path_type))
        return false;
    *path = text_of(value);
    return true;
}

static bool get_basename(Eval *ev, Value self, Value *result)
{
    *result = string_new(eval_heap(ev), path_basename(text_of(self)));
    return true;
}

static bool get_dirname(Eval *ev, Value self, Value *result)
{
    Str path = text_of(self), parent = path_dirname(path);
    *result = parent.len && parent.len < path.len ? path_value(eval_heap(ev), parent) : VALUE_NONE;
    return true;
}

static OsKind watched_kind(Eval *ev, Value self)
{
    repo_ctx_watch(eval_repo_ctx(ev), INPUT_KIND, text_of(self));
    return fs_kind(text_of(self));
}

static bool get_exists(Eval *ev, Value self, Value *result)
{
    *result = value_bool(watched_kind(ev, self) != OS_KIND_ABSENT);
    return true;
}

static bool get_is_dir(Eval *ev, Value self, Value *result)
{
    *result = value_bool(watched_kind(ev, self) == OS_KIND_DIR);
    return true;
}

static bool get_realpath(Eval *ev, Value self, Value *result)
{
    Str path = text_of(self);
    char real[OS_PATH_MAX];
    repo_ctx_watch(eval_repo_ctx(ev), INPUT_REAL_PATH, path);
    OsError error = os_real_path(path.ptr, real);
    if (error != OS_OK)
        return eval_fail(ev, "cannot resolve '%s': %s", path.ptr, os_error_text(error));
    *result = path_value(eval_heap(ev), str_from(real));
    return true;
}

static bool call_get_child(Eval *ev, Value self, const Value *args, Value *result)
{
    Arena *arena = heap_arena(eval_heap(ev));
    StrList parts;
    if (!eval_strings(ev, args[0], "relative_paths", &parts))
        return false;
    Str path = text_of(self);
    for (size_t i = 0; i < parts.count; i++)
        path = path_join(arena, path, parts.items[i]);
    *result = path_value(eval_heap(ev), path_normalize(arena, path));
    return true;
}

static bool call_readdir(Eval *ev, Value self, const Value *args, Value *result)
{
    Heap *heap = eval_heap(ev);
    Str path = text_of(self);
    Listing listing = {0};
    if (!repo_ctx_watch_as(ev, args[0], INPUT_LISTING, path))
        return false;
    if (fs_kind(path) != OS_KIND_DIR)
        return eval_fail(ev, "cannot list '%s', which is not a folder", path.ptr);
    if (!fs_list(heap_arena(heap), path, &listing, eval_diag(ev)))
        return false;
    *result = list_new(heap, NULL, 0);
    for (size_t i = 0; i < listing.count; i++)
        list_append(heap, *result,
                    path_value(heap, path_join(heap_arena(heap), path, listing.items[i].name)));
    return true;
}

static void path_repr(Value self, Buf *out)
{
    buf_add(out, text_of(self));
}

static uint32_t path_hash(Value self)
{
    return (uint32_t)str_hash(text_of(self));
}

static bool paths_are_equal(Value self, Value other)
{
    return str_equal(text_of(self), text_of(other));
}

static const Field fields[] = {
    {"basename", get_basename}, {"dirname", get_dirname},   {"exists", get_exists},
    {"is_dir", get_is_dir},     {"realpath", get_realpath}, {0},
};

static const Builtin methods[] = {
    {"get_child", call_get_child, (const Param[]){{"relative_paths", 0, P_REST}, {0}}},
    {"readdir", call_readdir, (const Param[]){{"watch", T_STRING, P_NAMED}, {0}}},
    {0},
};

static const Type path_type = {
    .name = "path",
    .fields = fields,
    .methods = methods,
    .repr = path_repr,
    .hash = path_hash,
    .equal = paths_are_equal,
};
