#include "starlark/vm/operators.h"

#include "starlark/depset.h"
#include "starlark/values/dict.h"
#include "starlark/values/list.h"
#include "starlark/values/number.h"
#include "starlark/values/set.h"
#include "starlark/values/text.h"

/* ---- Arithmetic ---- */

static bool concatenate(Eval *ev, const List *a, const List *b, Value *result)
{
    size_t count = (size_t)a->count + b->count;
    if (!eval_allow_items(ev, count))
        return false;
    List *sum = sequence_alloc(eval_heap(ev), a->object.type, count);
    list_push_all(eval_heap(ev), sum, (ValueSpan){a->items, a->count});
    list_push_all(eval_heap(ev), sum, (ValueSpan){b->items, b->count});
    *result = value_object(sum);
    return true;
}

/* Fills `size` bytes with copies of a pattern. */
static void tile(char *to, size_t size, const void *pattern, size_t pattern_size)
{
    if (size == 0)
        return;
    memcpy(to, pattern, pattern_size);
    for (size_t done = pattern_size; done < size; done *= 2)
        memcpy(to + done, to, MIN(done, size - done));
}

static bool repeat(Eval *ev, Value sequence, Value times, Value *result)
{
    int64_t n;
    if (!eval_int32(ev, times, "a count of repeats", &n))
        return false;
    size_t count = (size_t)MAX(n, 0);
    if (value_is_string(sequence)) {
        Str s = string_text(sequence);
        if (!eval_allow_string(ev, (uint64_t)s.len * count))
            return false;
        char *bytes;
        *result = string_alloc(eval_heap(ev), s.len * count, &bytes);
        tile(bytes, s.len * count, s.ptr, s.len);
        return true;
    }
    ValueSpan items = list_span(sequence);
    if (!eval_allow_items(ev, (uint64_t)items.count * count))
        return false;
    List *list = sequence_alloc(eval_heap(ev), value_type(sequence), items.count * count);
    list->count = list->capacity;
    tile((char *)list->items, list->count * sizeof(Value), items.items,
         items.count * sizeof(Value));
    *result = value_object(list);
    return true;
}

static bool unite(Eval *ev, bool in_place, Value left, Value right, Value *result)
{
    *result = in_place ? left : dict_copy(eval_heap(ev), value_pointer(left));
    if (!object_may_change(ev, value_pointer(*result)))
        return false;
    dict_merge(eval_heap(ev), value_pointer(*result), value_pointer(right));
    return true;
}

/* Leaves `result` unset if the operation does not apply to the language's own types. */
static bool own_binary(Eval *ev, BinaryOp op, bool in_place, Value left, Value right, Value *result)
{
    enum { T_NUMBER = T_INT | T_FLOAT, T_REPEATABLE = T_STRING | T_SEQUENCE };
    uint32_t a = value_type(left)->mask, b = value_type(right)->mask;
    if (op == OP_ADD && a & b & T_STRING)
        return string_concat(ev, left, right, in_place, result);
    if (op == OP_ADD && a & b & T_LIST && in_place) {
        *result = left;
        return list_extend(ev, value_pointer(left), list_span(right));
    }
    if (op == OP_ADD && a & b & T_SEQUENCE)
        return concatenate(ev, value_pointer(left), value_pointer(right), result);
    if (op == OP_MOD && a & T_STRING)
        return string_interpolate(ev, left, right, result);
    if (op == OP_DIV && a & b & T_INT && starlark_era_has(ERA_SLASH_DIVIDES_INTS))
        return number_binary(ev, OP_FLOOR_DIV, left, right, result);
    if (a & T_NUMBER && b & T_NUMBER)
        return number_binary(ev, op, left, right, result);
    if (op == OP_MUL && a & T_REPEATABLE && b & T_INT)
        return repeat(ev, left, right, result);
    if (op == OP_MUL && a & T_INT && b & T_REPEATABLE)
        return repeat(ev, right, left, result);
    if (op == OP_OR && a & b & T_DICT)
        return unite(ev, in_place, left, right, result);
    if (op == OP_ADD && a & b & T_DICT && starlark_era_has(ERA_DICT_PLUS))
        return unite(ev, false, left, right, result);
    if (value_as(left, &set_type) && value_as(right, &set_type))
        return set_binary(ev, op, in_place, left, right, result);
    return true;
}

static bool fail_binary(Eval *ev, BinaryOp op, Value left, Value right)
{
    static const char *const spellings[] = {
#define OPERATOR(name, spelling, precedence, op) [op] = spelling,
#include "starlark/syntax/tokens.def"
    };
    eval_fail(ev, "unsupported binary operation: %s %s %s", value_type_name(left), spellings[op],
              value_type_name(right));
    if ((op == OP_ADD || op == OP_OR) && value_has_type(left, T_DEPSET) &&
        value_has_type(right, T_DEPSET | T_SEQUENCE)) {
        diag_fix(eval_diag(ev), "join depsets with depset(transitive = [a, b])");
        return starlark_era_explain(ERA_DEPSET_UNION, eval_diag(ev));
    }
    if (op == OP_ADD && value_has_type(left, T_DICT) && value_has_type(right, T_DICT)) {
        diag_fix(eval_diag(ev), "join dicts with |");
        return starlark_era_explain(ERA_DICT_PLUS, eval_diag(ev));
    }
    return false;
}

bool operator_binary(Eval *ev, BinaryOp op, bool in_place, Value left, Value right, Value *result)
{
    Value outcome = VALUE_UNSET;
    if (!own_binary(ev, op, in_place, left, right, &outcome))
        return false;
    for (int side = 0; side < 2 && !value_is_set(outcome); side++) {
        const Type *type = value_type(side == 0 ? left : right);
        if (type->binary && !type->binary(ev, op, left, right, &outcome))
            return false;
    }
    *result = outcome;
    return value_is_set(outcome) || fail_binary(ev, op, left, right);
}

bool operator_unary(Eval *ev, char op, Value operand, Value *result)
{
    if (op == '+' && value_is_number(operand)) {
        *result = operand;
        return true;
    }
    if (value_is_int(operand))
        return int_binary(ev, OP_SUB, small_new(op == '-' ? 0 : -1), operand, result);
    if (op == '-' && value_is_number(operand)) {
        *result = float_new(eval_heap(ev), -float_value(operand));
        return true;
    }
    return eval_fail(ev, "unsupported unary operation: %c%s", op, value_type_name(operand));
}

/* ---- Collections ---- */

static bool fail_for_collection(Eval *ev, Value v, const char *what)
{
    eval_fail(ev, "'%s' value %s", value_type_name(v), what);
    return value_has_type(v, T_DEPSET) && diag_fix(eval_diag(ev), "use its method to_list()");
}

bool operator_explain_depset(Eval *ev, Value v)
{
    if (!value_is_depset(v))
        return false;
    diag_fix(eval_diag(ev), "use its method to_list()");
    return starlark_era_explain(ERA_DEPSET_IS_ITERABLE, eval_diag(ev));
}

static bool is_iterable_depset(Value v)
{
    return value_is_depset(v) && starlark_era_has(ERA_DEPSET_IS_ITERABLE);
}

static bool string_items(Eval *ev, Value string, ValueSpan *items)
{
    Str s = string_text(string);
    if (!eval_allow_items(ev, s.len))
        return false;
    List *list = sequence_alloc(eval_heap(ev), &list_type, s.len);
    for (size_t i = 0; i < s.len; i++)
        list_push(eval_heap(ev), list, string_part(eval_heap(ev), string, str_slice(s, i, i + 1)));
    *items = list_span(value_object(list));
    return true;
}

bool eval_items(Eval *ev, Value iterable, ValueSpan *items)
{
    const Type *type = value_type(iterable);
    if (type->iterate && !type->iterate(ev, iterable, &iterable))
        return false;
    if (value_as_sequence(iterable)) {
        *items = list_span(iterable);
        return true;
    }
    if (is_iterable_depset(iterable)) {
        ValueList flat = depset_flatten(heap_arena(eval_heap(ev)), iterable);
        *items = (ValueSpan){flat.items, flat.count};
        return true;
    }
    if (type == &string_type && starlark_era_has(ERA_STRING_IS_ITERABLE))
        return string_items(ev, iterable, items);
    eval_fail(ev, "'%s' value is not iterable", type->name);
    if (type != &string_type)
        return operator_explain_depset(ev, iterable);
    diag_fix(eval_diag(ev), "put it in a list, or use its method elems()");
    return starlark_era_explain(ERA_STRING_IS_ITERABLE, eval_diag(ev));
}

bool eval_strings(Eval *ev, Value sequence, const char *what, StrList *out)
{
    *out = (StrList){0};
    if (!value_is_given(sequence))
        return true;
    if (!value_as_sequence(sequence))
        return eval_fail(ev, "'%s' must be a list of strings, not %s", what,
                         value_type_name(sequence));
    ValueSpan items = list_span(sequence);
    vec_reserve(heap_arena(eval_heap(ev)), out, items.count);
    for (size_t i = 0; i < items.count; i++) {
        if (!value_as(items.items[i], &string_type))
            return eval_fail(ev, "'%s' must hold only strings, but item %zu is %s", what, i,
                             value_type_name(items.items[i]));
        out->items[out->count++] = string_text(items.items[i]);
    }
    return true;
}

bool operator_length(Eval *ev, Value v, int64_t *length)
{
    const Type *type = value_type(v);
    *length = -1;
    if (type == &string_type) {
        *length = (int64_t)string_text(v).len;
    } else if (type == &dict_type) {
        *length = ((const Dict *)value_pointer(v))->count;
    } else if (type == &set_type) {
        *length = (int64_t)set_count(v);
    } else if (type == &range_type) {
        *length = ((const Range *)value_pointer(v))->count;
    } else if (type->mask & T_SEQUENCE || type->iterate || is_iterable_depset(v)) {
        ValueSpan items;
        if (!eval_items(ev, v, &items))
            return false;
        *length = (int64_t)items.count;
    }
    return true;
}

bool operator_in(Eval *ev, Value item, Value collection, bool *result)
{
    const Type *type = value_type(collection);
    if (type->contains)
        return type->contains(ev, collection, item, result);
    if (!is_iterable_depset(collection)) {
        eval_fail(ev, "'%s' value cannot be searched with 'in'", type->name);
        return operator_explain_depset(ev, collection);
    }
    ArenaMark mark = scratch_begin(NULL);
    ValueList flat = depset_flatten(mark.arena, collection);
    *result = false;
    for (size_t i = 0; i < flat.count && !*result; i++)
        *result = value_equal(flat.items[i], item);
    arena_release(mark);
    return true;
}

bool operator_index(Eval *ev, Value object, Value key, Value *result)
{
    const Type *type = value_type(object);
    if (type->index)
        return type->index(ev, object, key, result);
    if (type != &string_type)
        return fail_for_collection(ev, object, "cannot be indexed");
    Str s = string_text(object);
    size_t at;
    if (!eval_position(ev, object, key, s.len, &at))
        return false;
    *result = string_part(eval_heap(ev), object, str_slice(s, at, at + 1));
    return true;
}

bool operator_set_index(Eval *ev, Value object, Value key, Value value)
{
    if (value_as(object, &dict_type))
        return dict_store(ev, value_pointer(object), key, value);
    List *list = value_as(object, &list_type);
    if (!list)
        return eval_fail(ev, "cannot assign to an item of a '%s' value", value_type_name(object));
    size_t at;
    if (!object_may_change(ev, &list->object) || !eval_position(ev, object, key, list->count, &at))
        return false;
    list->items[at] = value;
    return true;
}

/* ---- Slices ---- */

typedef struct {
    int64_t start, stop, step, count;
} Slice;

/* Going backwards, the places run from length - 1 to -1. */
static bool slice_bound(Eval *ev, Value bound, int64_t length, bool backwards, int64_t *at)
{
    if (value_is_none(bound))
        return true;
    if (!eval_int32(ev, bound, "a slice's bound", at))
        return false;
    *at = *at < 0 ? MAX(*at + length, -(int64_t)backwards) : MIN(*at, length - backwards);
    return true;
}

static bool settle_slice(Eval *ev, const Value bounds[3], int64_t length, Slice *slice)
{
    int64_t step = 1;
    if (!value_is_none(bounds[2]) && !eval_int32(ev, bounds[2], "a slice's step", &step))
        return false;
    if (step == 0)
        return eval_fail(ev, "a slice's step cannot be zero");
    *slice = step > 0 ? (Slice){0, length, step} : (Slice){length - 1, -1, step};
    if (!slice_bound(ev, bounds[0], length, step < 0, &slice->start) ||
        !slice_bound(ev, bounds[1], length, step < 0, &slice->stop))
        return false;
    slice->count = MAX(-floor_quotient(slice->start - slice->stop, step), 0);
    return true;
}

static Value slice_string(Heap *heap, Value string, Slice slice)
{
    Str s = string_text(string);
    if (slice.step == 1)
        return string_part(heap, string, (Str){s.ptr + slice.start, (size_t)slice.count});
    char *bytes;
    Value result = string_alloc(heap, (size_t)slice.count, &bytes);
    for (int64_t i = 0; i < slice.count; i++)
        bytes[i] = s.ptr[slice.start + i * slice.step];
    return result;
}

static Value slice_sequence(Heap *heap, const List *list, Slice slice)
{
    List *part = sequence_alloc(heap, list->object.type, (size_t)slice.count);
    for (int64_t i = 0; i < slice.count; i++)
        part->items[part->count++] = list->items[slice.start + i * slice.step];
    return value_object(part);
}

static bool slice_range(Eval *ev, const Range *range, Slice slice, Value *result)
{
    int64_t step;
    if (!eval_int32(ev, value_int64(eval_heap(ev), range->step * slice.step), "a range's step",
                    &step))
        return false;
    *result = range_new(eval_heap(ev), range->start + slice.start * range->step,
                        range->start + slice.stop * range->step, step);
    return true;
}

bool operator_slice(Eval *ev, Value object, const Value bounds[3], Value *result)
{
    if (!value_has_type(object, T_STRING | T_SEQUENCE | T_RANGE))
        return fail_for_collection(ev, object, "cannot be sliced");
    int64_t length;
    Slice slice = {0};
    if (!operator_length(ev, object, &length) || !settle_slice(ev, bounds, length, &slice))
        return false;
    if (value_is_string(object))
        *result = slice_string(eval_heap(ev), object, slice);
    else if (value_as_sequence(object))
        *result = slice_sequence(eval_heap(ev), value_pointer(object), slice);
    else
        return slice_range(ev, value_pointer(object), slice, result);
    return true;
}
