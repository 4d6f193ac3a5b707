/* Lists and tuples. */
#include "starlark/values/list.h"

#include "starlark/values/compare.h"
#include "starlark/values/number.h"
#include "starlark/values/repr.h"

void list_reserve(Heap *heap, List *list, size_t extra)
{
    size_t needed = list->count + extra;
    if (needed <= list->capacity)
        return;
    size_t capacity = MAX(MAX(needed, 4), 2 * (size_t)list->capacity);
    assert(capacity <= UINT32_MAX);
    Value *items = arena_alloc_raw(heap->arena, capacity * sizeof *items);
    memcpy(items, list->items, list->count * sizeof *items);
    list->items = items;
    list->capacity = (uint32_t)capacity;
}

void list_push_all(Heap *heap, List *list, ValueSpan items)
{
    if (items.count == 0)
        return;
    list_reserve(heap, list, items.count);
    memcpy(list->items + list->count, items.items, items.count * sizeof(Value));
    list->count += (uint32_t)items.count;
}

Value sequence_new(Heap *heap, const Type *type, const Value *items, size_t count)
{
    List *list = sequence_alloc(heap, type, count);
    list_push_all(heap, list, (ValueSpan){items, count});
    return value_object(list);
}

Value list_new(Heap *heap, const Value *items, size_t count)
{
    return sequence_new(heap, &list_type, items, count);
}

Value tuple_new(Heap *heap, const Value *items, size_t count)
{
    return sequence_new(heap, &tuple_type, items, count);
}

void list_append(Heap *heap, Value list, Value item)
{
    assert(value_as(list, &list_type));
    list_push(heap, value_pointer(list), item);
}

Value list_of_strings(Heap *heap, StrList strings)
{
    List *list = sequence_alloc(heap, &list_type, strings.count);
    for (size_t i = 0; i < strings.count; i++)
        list_push(heap, list, string_new(heap, strings.items[i]));
    return value_object(list);
}

Value list_empty(void)
{
    static Value no_items[1];
    static const List empty = {OBJECT_STATIC(&list_type), no_items};
    return value_object(&empty);
}

ValueSpan sequence_items(Value sequence)
{
    if (!value_is_given(sequence))
        return (ValueSpan){0};
    assert(value_as_sequence(sequence));
    return list_span(sequence);
}

void values_reverse(Value *items, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        Value first = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = first;
    }
}

bool eval_position(Eval *ev, Value sequence, Value index, size_t count, size_t *at)
{
    int64_t n;
    if (!eval_int32(ev, index, "an index", &n))
        return false;
    *at = (size_t)(n < 0 ? n + (int64_t)count : n);
    return *at < count || eval_fail(ev, "index %d is out of range for a %s of length %zu", (int)n,
                                    value_type_name(sequence), count);
}

static bool clamp_bound(Eval *ev, Value bound, size_t count, size_t *at)
{
    int64_t n;
    if (!value_is_given(bound))
        return true;
    if (!eval_int32(ev, bound, "an index", &n))
        return false;
    *at = n < 0 ? (size_t)MAX(n + (int64_t)count, 0) : MIN((size_t)n, count);
    return true;
}

bool eval_bounds(Eval *ev, Value start, Value end, size_t count, size_t *from, size_t *to)
{
    *from = 0;
    *to = count;
    return clamp_bound(ev, start, count, from) && clamp_bound(ev, end, count, to);
}

/* `at` becomes the place of the first equal item from `at` on, or `end`. */
static bool find_item(Eval *ev, const List *list, Value item, size_t *at, size_t end)
{
    for (bool equal; *at < end; ++*at) {
        if (!eval_equal(ev, list->items[*at], item, &equal))
            return false;
        if (equal)
            break;
    }
    return true;
}

static bool require_item(Eval *ev, const List *list, Value item, size_t *at, size_t end)
{
    if (!find_item(ev, list, item, at, end))
        return false;
    return *at < end || eval_fail(ev, "%s is not found in the list", eval_brief(ev, item));
}

static Value take_item(List *list, size_t at)
{
    Value item = list->items[at];
    list->count--;
    memmove(list->items + at, list->items + at + 1, (list->count - at) * sizeof(Value));
    return item;
}

bool list_extend(Eval *ev, List *list, ValueSpan items)
{
    if (!object_may_change(ev, &list->object) || !eval_allow_items(ev, list->count + items.count))
        return false;
    list_push_all(eval_heap(ev), list, items);
    return true;
}

static bool method_append(Eval *ev, Value self, const Value *args, Value *result)
{
    *result = VALUE_NONE;
    return list_extend(ev, value_pointer(self), (ValueSpan){args, 1});
}

static bool method_extend(Eval *ev, Value self, const Value *args, Value *result)
{
    ValueSpan items;
    *result = VALUE_NONE;
    return eval_items(ev, args[0], &items) && list_extend(ev, value_pointer(self), items);
}

static bool method_insert(Eval *ev, Value self, const Value *args, Value *result)
{
    List *list = value_pointer(self);
    size_t at = 0;
    if (!clamp_bound(ev, args[0], list->count, &at) || !method_append(ev, self, args + 1, result))
        return false;
    memmove(list->items + at + 1, list->items + at, (list->count - 1 - at) * sizeof(Value));
    list->items[at] = args[1];
    return true;
}

static bool method_clear(Eval *ev, Value self, UNUSED const Value *args, Value *result)
{
    List *list = value_pointer(self);
    if (!object_may_change(ev, &list->object))
        return false;
    list->count = 0;
    *result = VALUE_NONE;
    return true;
}

static bool method_index(Eval *ev, Value self, const Value *args, Value *result)
{
    const List *list = value_pointer(self);
    size_t at, end;
    if (!eval_bounds(ev, args[1], args[2], list->count, &at, &end) ||
        !require_item(ev, list, args[0], &at, end))
        return false;
    *result = small_new((int64_t)at);
    return true;
}

static bool method_remove(Eval *ev, Value self, const Value *args, Value *result)
{
    List *list = value_pointer(self);
    size_t at = 0;
    if (!object_may_change(ev, &list->object) || !require_item(ev, list, args[0], &at, list->count))
        return false;
    take_item(list, at);
    *result = VALUE_NONE;
    return true;
}

static bool method_pop(Eval *ev, Value self, const Value *args, Value *result)
{
    List *list = value_pointer(self);
    Value index = value_is_given(args[0]) ? args[0] : small_new(-1);
    size_t at;
    if (!object_may_change(ev, &list->object) || !eval_position(ev, self, index, list->count, &at))
        return false;
    *result = take_item(list, at);
    return true;
}

static const Builtin list_methods[] = {
    {"append", method_append, (const Param[]){{"item", 0, P_OPERAND}, {0}}},
    {"clear", method_clear},
    {"extend", method_extend, (const Param[]){{"items", 0, P_OPERAND}, {0}}},
    {"index", method_index,
     (const Param[]){{"x", 0, P_OPERAND}, {"start", T_INT | T_NONE}, {"end", T_INT | T_NONE}, {0}}},
    {"insert", method_insert,
     (const Param[]){{"index", T_INT, P_OPERAND}, {"item", 0, P_OPERAND}, {0}}},
    {"pop", method_pop, (const Param[]){{"i", T_INT | T_NONE, P_POSITIONAL}, {0}}},
    {"remove", method_remove, (const Param[]){{"x", 0, P_OPERAND}, {0}}},
    {0},
};

static void sequence_visit(void *self, Visitor *visitor)
{
    List *list = self;
    for (size_t i = 0; i < list->count; i++)
        visitor->visit(visitor, &list->items[i]);
}

static void list_repr(Value self, Buf *out)
{
    buf_add_char(out, '[');
    repr_items(list_span(self), out);
    buf_add_char(out, ']');
}

static void tuple_repr(Value self, Buf *out)
{
    buf_add_char(out, '(');
    repr_items(list_span(self), out);
    buf_add(out, list_span(self).count == 1 ? STR(",)") : STR(")"));
}

static bool sequence_truth(Value self)
{
    return list_span(self).count > 0;
}

static bool sequence_equal(Value self, Value other)
{
    ValueSpan a = list_span(self), b = list_span(other);
    if (a.count != b.count)
        return false;
    for (size_t i = 0; i < a.count; i++) {
        if (!value_equal(a.items[i], b.items[i]))
            return false;
    }
    return true;
}

static bool sequence_index(Eval *ev, Value self, Value key, Value *result)
{
    ValueSpan items = list_span(self);
    size_t at;
    if (!eval_position(ev, self, key, items.count, &at))
        return false;
    *result = items.items[at];
    return true;
}

static bool sequence_contains(Eval *ev, Value self, Value item, bool *result)
{
    const List *list = value_pointer(self);
    size_t at = 0;
    bool ok = find_item(ev, list, item, &at, list->count);
    *result = at < list->count;
    return ok;
}

const Type list_type = {
    .name = "list",
    .methods = list_methods,
    .visit = sequence_visit,
    .repr = list_repr,
    .truth = sequence_truth,
    .equal = sequence_equal,
    .unhashable = true,
    .index = sequence_index,
    .contains = sequence_contains,
    .mask = T_LIST,
};

const Type tuple_type = {
    .name = "tuple",
    .visit = sequence_visit,
    .repr = tuple_repr,
    .truth = sequence_truth,
    .equal = sequence_equal,
    .index = sequence_index,
    .contains = sequence_contains,
    .mask = T_TUPLE,
};
