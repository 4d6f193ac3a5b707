#include "starlark/values/list.h"
#include "starlark/values/number.h"

Value range_new(Heap *heap, int64_t start, int64_t stop, int64_t step)
{
    Range *range = heap_new_raw(heap, &range_type, sizeof *range);
    int64_t count = -floor_quotient(start - stop, step);
    *range = (Range){range->object, start, stop, step, MAX(count, 0)};
    return value_object(range);
}

static void range_repr(Value self, Buf *out)
{
    const Range *range = value_pointer(self);
    buf_format(out, "range(%lld, %lld", (long long)range->start, (long long)range->stop);
    if (range->step != 1)
        buf_format(out, ", %lld", (long long)range->step);
    buf_add_char(out, ')');
}

static bool range_truth(Value self)
{
    return ((const Range *)value_pointer(self))->count > 0;
}

/* Ranges are equal if their items are. */
static bool range_equal(Value self, Value other)
{
    const Range *a = value_pointer(self), *b = value_pointer(other);
    return a->count == b->count && (a->count < 1 || a->start == b->start) &&
           (a->count < 2 || a->step == b->step);
}

static bool range_index(Eval *ev, Value self, Value key, Value *result)
{
    const Range *range = value_pointer(self);
    size_t at;
    if (!eval_position(ev, self, key, (size_t)range->count, &at))
        return false;
    *result = small_new(range->start + (int64_t)at * range->step);
    return true;
}

static bool range_contains(UNUSED Eval *ev, Value self, Value item, bool *result)
{
    const Range *range = value_pointer(self);
    int64_t offset = small_value(item) - range->start;
    *result = value_is_small(item) && offset % range->step == 0 && offset / range->step >= 0 &&
              offset / range->step < range->count;
    return true;
}

static bool range_iterate(Eval *ev, Value self, Value *result)
{
    const Range *range = value_pointer(self);
    if (!eval_allow_items(ev, (uint64_t)range->count))
        return false;
    List *list = sequence_alloc(eval_heap(ev), &list_type, (size_t)range->count);
    for (int64_t i = 0; i < range->count; i++)
        list->items[list->count++] = small_new(range->start + i * range->step);
    *result = value_object(list);
    return true;
}

const Type range_type = {
    .name = "range",
    .repr = range_repr,
    .truth = range_truth,
    .equal = range_equal,
    .unhashable = true,
    .index = range_index,
    .contains = range_contains,
    .iterate = range_iterate,
    .mask = T_RANGE,
};
