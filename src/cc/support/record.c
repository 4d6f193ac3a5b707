#include "cc/support/record.h"

#include "load/label_value.h"
#include "starlark/depset.h"

static const Member *members_of(const Type *type)
{
    return ((const RecordType *)type)->members;
}

void record_visit(void *self, Visitor *visitor)
{
    for (const Member *member = members_of(((Object *)self)->type); member->name; member++) {
        if (member->kind > MEMBER_DEPSET)
            continue;
        Value *slot = (Value *)((char *)self + member->offset);
        if (value_is_set(*slot))
            visitor->visit(visitor, slot);
    }
}

static Value value_or(const void *place, Value fallback)
{
    Value value = *(const Value *)place;
    return value_is_set(value) ? value : fallback;
}

static Value member_value(const Member *member, const void *place)
{
    switch (member->kind) {
    case MEMBER_VALUE:
        return value_or(place, VALUE_NONE);
    case MEMBER_LIST:
        return value_or(place, list_empty());
    case MEMBER_DEPSET:
        return value_or(place, depset_empty(ORDER_DEFAULT));
    case MEMBER_FILE: {
        const File *file = *(const File *const *)place;
        return file ? value_object(file) : VALUE_NONE;
    }
    case MEMBER_BOOL:
        return value_bool(*(const bool *)place);
    case MEMBER_LABEL:
        return label_value(*(const Label *)place);
    }
    return VALUE_UNSET;
}

bool record_get_attr(UNUSED Eval *ev, Value self, Sym name, Value *result)
{
    const Type *type = value_type(self);
    const char *object = value_as(self, type);
    *result = VALUE_UNSET;
    for (const Member *member = members_of(type); member->name; member++) {
        if (str_is(sym_str(name), member->name))
            *result = member_value(member, object + member->offset);
    }
    return true;
}

void record_attr_names(Value self, Arena *arena, StrList *names)
{
    for (const Member *member = members_of(value_type(self)); member->name; member++)
        vec_push(arena, names, str_from(member->name));
}

static const Value *file_values(Arena *arena, FileList files)
{
    Value *values = ARENA_ARRAY(arena, Value, files.count);
    for (size_t i = 0; i < files.count; i++)
        values[i] = value_object(files.items[i]);
    return values;
}

Value list_of_files(Heap *heap, FileList files)
{
    return files.count ? files_to_list(heap, files) : VALUE_UNSET;
}

Value set_of_files(Heap *heap, FileList files, const Value *children, size_t child_count)
{
    return depset_new(heap, ORDER_DEFAULT, file_values(heap_arena(heap), files), files.count,
                      children, child_count);
}

void file_list_extend(Arena *arena, FileList *list, FileList more)
{
    for (size_t i = 0; i < more.count; i++)
        vec_push(arena, list, more.items[i]);
}
