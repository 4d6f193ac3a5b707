#include "starlark/values/struct.h"

#include "starlark/lib/encodings.h"
#include "starlark/values/repr.h"
#include "starlark/vm/machine.h"

#include <stdlib.h>

/* Up to this many fields are searched one by one, and sorted by insertion. */
enum { SMALL_STRUCT = 24 };

static int compare_fields(const void *a, const void *b)
{
    return str_compare(sym_str(((const StructField *)a)->name),
                       sym_str(((const StructField *)b)->name));
}

static Value sort_fields(Struct *s)
{
    if (s->count > SMALL_STRUCT) {
        qsort(s->fields, s->count, sizeof *s->fields, compare_fields);
        return value_object(s);
    }
    for (size_t i = 1; i < s->count; i++) {
        StructField field = s->fields[i];
        size_t at = i;
        for (; at > 0 && compare_fields(&s->fields[at - 1], &field) > 0; at--)
            s->fields[at] = s->fields[at - 1];
        s->fields[at] = field;
    }
    return value_object(s);
}

static Struct *struct_alloc(Heap *heap, Value constructor, size_t count)
{
    Struct *s = heap_new_raw(heap, &struct_type, sizeof *s + count * sizeof *s->fields);
    s->constructor = constructor;
    s->count = count;
    return s;
}

Value struct_new(Heap *heap, Value constructor, const Sym *names, const Value *values, size_t count)
{
    Struct *s = struct_alloc(heap, constructor, count);
    for (size_t i = 0; i < count; i++)
        s->fields[i] = (StructField){names[i], values[i]};
    return sort_fields(s);
}

bool value_is_struct(Value v)
{
    return value_as(v, &struct_type);
}

static const Struct *as_struct(Value s)
{
    assert(value_is_struct(s));
    return value_pointer(s);
}

Value struct_constructor(Value s)
{
    return as_struct(s)->constructor;
}

Value struct_get(Value s, Sym name)
{
    const Struct *object = as_struct(s);
    if (object->count > SMALL_STRUCT) {
        const StructField *field = bsearch(&(StructField){name}, object->fields, object->count,
                                           sizeof *field, compare_fields);
        return field ? field->value : VALUE_UNSET;
    }
    for (size_t i = 0; i < object->count; i++) {
        if (sym_equal(object->fields[i].name, name))
            return object->fields[i].value;
    }
    return VALUE_UNSET;
}

bool struct_next(Value s, size_t *at, Sym *name, Value *value)
{
    const Struct *object = as_struct(s);
    if (*at >= object->count)
        return false;
    *name = object->fields[*at].name;
    *value = object->fields[(*at)++].value;
    return true;
}

static void struct_visit(void *self, Visitor *visitor)
{
    Struct *s = self;
    visitor->visit(visitor, &s->constructor);
    for (size_t i = 0; i < s->count; i++)
        visitor->visit(visitor, &s->fields[i].value);
}

static void struct_repr(Value self, Buf *out)
{
    const Struct *s = as_struct(self);
    buf_add(out, STR("struct("));
    for (size_t i = 0; i < s->count && !repr_is_cut(); i++) {
        if (i > 0)
            buf_add(out, STR(", "));
        buf_add(out, sym_str(s->fields[i].name));
        buf_add(out, STR(" = "));
        value_repr(s->fields[i].value, out);
    }
    buf_add_char(out, ')');
}

static bool struct_equal(Value self, Value other)
{
    const Struct *a = as_struct(self), *b = as_struct(other);
    if (a->count != b->count || !value_equal(a->constructor, b->constructor))
        return false;
    for (size_t i = 0; i < a->count; i++) {
        if (!sym_equal(a->fields[i].name, b->fields[i].name) ||
            !value_equal(a->fields[i].value, b->fields[i].value))
            return false;
    }
    return true;
}

static bool struct_get_attr(UNUSED Eval *ev, Value self, Sym name, Value *result)
{
    *result = struct_get(self, name);
    return true;
}

static void struct_attr_names(Value self, Arena *arena, StrList *names)
{
    const Struct *s = as_struct(self);
    for (size_t i = 0; i < s->count; i++)
        vec_push(arena, names, sym_str(s->fields[i].name));
}

/* `a + b` has the fields of both. */
static bool struct_binary(Eval *ev, BinaryOp op, Value left, Value right, Value *result)
{
    const Struct *a = value_as(left, &struct_type), *b = value_as(right, &struct_type);
    if (op != OP_ADD || !a || !b)
        return true;
    if (!value_equal(a->constructor, b->constructor))
        return eval_fail(ev, "cannot add instances of different providers");
    for (size_t i = 0; i < b->count; i++) {
        if (value_is_set(struct_get(left, b->fields[i].name)))
            return eval_fail(ev, "cannot add structs that both have the field '%s'",
                             sym_cstr(b->fields[i].name));
    }
    Struct *sum = struct_alloc(eval_heap(ev), a->constructor, a->count + b->count);
    memcpy(sum->fields, a->fields, a->count * sizeof *a->fields);
    memcpy(sum->fields + a->count, b->fields, b->count * sizeof *b->fields);
    *result = sort_fields(sum);
    return true;
}

static const Builtin struct_methods[] = {
    {"to_json", struct_to_json, .era = ERA_STRUCT_METHODS},
    {"to_proto", struct_to_proto, .era = ERA_STRUCT_METHODS},
    {0},
};

const Type struct_type = {
    .name = "struct",
    .methods = struct_methods,
    .visit = struct_visit,
    .repr = struct_repr,
    .equal = struct_equal,
    .get_attr = struct_get_attr,
    .attr_names = struct_attr_names,
    .binary = struct_binary,
};

/* ---- The function `struct` ---- */

static bool constructor_call(Eval *ev, UNUSED Value self, const CallArgs *args, Value *result)
{
    if (args->positional_count)
        return eval_fail(ev, "struct() takes only keyword arguments");
    for (size_t i = 0; i < args->named_count; i++) {
        if (member_lookup(ev, &struct_type, args->names[i])->method)
            return eval_fail(ev, "a struct cannot have the field '%s', which is its method's name",
                             sym_cstr(args->names[i]));
    }
    *result = struct_new(eval_heap(ev), VALUE_UNSET, args->names, args->named, args->named_count);
    return true;
}

static void constructor_repr(UNUSED Value self, Buf *out)
{
    buf_add(out, STR("<function struct>"));
}

Value struct_builtin(void)
{
    static const Type type = {"Provider", .repr = constructor_repr, .call = constructor_call};
    static const Object constructor = OBJECT_STATIC(&type);
    return value_object(&constructor);
}
