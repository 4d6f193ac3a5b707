/* The sequences: lists, tuples and ranges. */
#ifndef THYME_STARLARK_VALUES_LIST_H
#define THYME_STARLARK_VALUES_LIST_H

#include "starlark/values/object.h"

extern const Type list_type, tuple_type, range_type;

/* A list or a tuple. */
typedef struct {
    Object object;
    Value *items; /* right after this struct, until a list outgrows that */
    uint32_t count, capacity;
} List;

typedef struct {
    Object object;
    int64_t start, stop, step, count;
} Range;

/* NULL unless `v` is a list or a tuple. */
static inline List *value_as_sequence(Value v)
{
    Object *object = value_to_object(v);
    return object && object->type->mask & T_SEQUENCE ? (List *)object : NULL;
}

static inline ValueSpan list_span(Value sequence)
{
    const List *list = value_pointer(sequence);
    return (ValueSpan){list->items, list->count};
}

/* An empty list or tuple with room for `capacity` items. */
static inline List *sequence_alloc(Heap *heap, const Type *type, size_t capacity)
{
    List *list = heap_new_raw(heap, type, sizeof *list + capacity * sizeof(Value));
    list->items = (Value *)(list + 1);
    list->count = 0;
    list->capacity = (uint32_t)capacity;
    return list;
}

Value sequence_new(Heap *heap, const Type *type, const Value *items, size_t count);
void list_reserve(Heap *heap, List *list, size_t extra);

static inline void list_push(Heap *heap, List *list, Value item)
{
    if (list->count == list->capacity)
        list_reserve(heap, list, 1);
    list->items[list->count++] = item;
}

/* `items` may be the list's own. */
void list_push_all(Heap *heap, List *list, ValueSpan items);
MUST_USE bool list_extend(Eval *ev, List *list, ValueSpan items);

void values_reverse(Value *items, size_t count);

/* `step` is not zero. */
Value range_new(Heap *heap, int64_t start, int64_t stop, int64_t step);

/* The place that an index names in `sequence`, which has `count` items. A negative index counts
 * from the end. */
MUST_USE bool eval_position(Eval *ev, Value sequence, Value index, size_t count, size_t *at);

/* The same for the optional `start` and `end` of a method, which are clamped to the sequence. */
MUST_USE bool eval_bounds(Eval *ev, Value start, Value end, size_t count, size_t *from, size_t *to);

#endif
