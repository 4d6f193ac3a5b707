/* The functions that make or take collections. */
#include "starlark/lib/universe.h"
#include "starlark/values/compare.h"
#include "starlark/values/dict.h"
#include "starlark/values/list.h"
#include "starlark/values/number.h"
#include "starlark/vm/operators.h"

static bool call_len(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    int64_t length;
    if (!operator_length(ev, args[0], &length))
        return false;
    *result = small_new(length);
    if (length >= 0)
        return true;
    eval_fail(ev, "'%s' value has no length", value_type_name(args[0]));
    return operator_explain_depset(ev, args[0]);
}

/* A new list or tuple with the items of `iterable`, or with none if that is left out. */
static bool collect(Eval *ev, const Type *type, Value iterable, Value *result)
{
    ValueSpan items = {0};
    if (value_is_set(iterable) && !eval_items(ev, iterable, &items))
        return false;
    *result = sequence_new(eval_heap(ev), type, items.items, items.count);
    return true;
}

static bool call_list(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    return collect(ev, &list_type, args[0], result);
}

static bool call_tuple(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    return collect(ev, &tuple_type, args[0], result);
}

static bool call_dict(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    *result = value_is_set(args[0]) ? dict_new(eval_heap(ev)) : args[1];
    return !value_is_set(args[0]) || dict_update(ev, value_pointer(*result), args[0], args[1]);
}

static bool call_range(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    int64_t start = 0, stop, step = 1;
    bool has_start = value_is_given(args[1]);
    if ((has_start && !eval_int32(ev, args[0], "a range's start", &start)) ||
        !eval_int32(ev, args[has_start], "a range's end", &stop) ||
        (value_is_set(args[2]) && !eval_int32(ev, args[2], "a range's step", &step)))
        return false;
    if (step == 0)
        return eval_fail(ev, "a range's step cannot be zero");
    *result = range_new(eval_heap(ev), start, stop, step);
    return !starlark_era_has(ERA_RANGE_IS_LIST) || range_type.iterate(ev, *result, result);
}

static bool call_reversed(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    if (!collect(ev, &list_type, args[0], result))
        return false;
    List *list = value_pointer(*result);
    values_reverse(list->items, list->count);
    return true;
}

/* Before `count` tuples of `width` items are made. */
static bool allow_tuples(Eval *ev, size_t count, size_t width)
{
    return eval_allow_bytes(ev, (uint64_t)count * (sizeof(List) + width * sizeof(Value)));
}

static bool call_enumerate(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    int64_t start = 0;
    if (value_is_set(args[1]) && !eval_int32(ev, args[1], "the start", &start))
        return false;
    if (!collect(ev, &list_type, args[0], result) || !allow_tuples(ev, list_span(*result).count, 2))
        return false;
    List *list = value_pointer(*result);
    for (uint32_t i = 0; i < list->count; i++)
        list->items[i] =
            tuple_new(eval_heap(ev), (Value[]){small_new(start + i), list->items[i]}, 2);
    return true;
}

static bool call_zip(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Heap *heap = eval_heap(ev);
    ValueSpan inputs = list_span(args[0]);
    ValueSpan *columns = ARENA_ARRAY(heap->arena, ValueSpan, inputs.count);
    size_t count = 0;
    for (size_t i = 0; i < inputs.count; i++) {
        if (!eval_items(ev, inputs.items[i], &columns[i]))
            return false;
        count = i == 0 ? columns[i].count : MIN(count, columns[i].count);
    }
    if (!allow_tuples(ev, count, inputs.count))
        return false;
    List *rows = sequence_alloc(heap, &list_type, count);
    for (size_t at = 0; at < count; at++) {
        List *row = sequence_alloc(heap, &tuple_type, inputs.count);
        for (size_t i = 0; i < inputs.count; i++)
            list_push(heap, row, columns[i].items[at]);
        list_push(heap, rows, value_object(row));
    }
    *result = value_object(rows);
    return true;
}

/* The result is `truth` if some item's is, else the opposite. */
static bool find_truth(Eval *ev, Value iterable, bool truth, Value *result)
{
    ValueSpan items;
    if (!eval_items(ev, iterable, &items))
        return false;
    size_t at = 0;
    while (at < items.count && value_truth(items.items[at]) != truth)
        at++;
    *result = value_bool((at < items.count) == truth);
    return true;
}

static bool call_any(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    return find_truth(ev, args[0], true, result);
}

static bool call_all(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    return find_truth(ev, args[0], false, result);
}

/* ---- Order ---- */

typedef struct {
    Value key, item;
} Keyed;

typedef struct {
    Eval *ev;
    int direction; /* 1, or -1 for the greatest first */
    Keyed *entries;
    size_t count;
} Ranking;

/* The items are copied before `key` runs, since that might change the collection. */
static bool rank_items(Ranking *ranking, Value iterable, Value key)
{
    Eval *ev = ranking->ev;
    ValueSpan items;
    if (!eval_items(ev, iterable, &items) || !eval_allow_bytes(ev, items.count * sizeof(Keyed)))
        return false;
    ranking->count = items.count;
    Keyed *entries = ranking->entries = ARENA_ARRAY(eval_heap(ev)->arena, Keyed, items.count);
    for (size_t i = 0; i < items.count; i++)
        entries[i] = (Keyed){items.items[i], items.items[i]};
    for (size_t i = 0; value_is_given(key) && i < items.count; i++) {
        if (!eval_call_with(ev, key, &entries[i].item, 1, &entries[i].key))
            return false;
    }
    return true;
}

static inline bool ranks_before(const Ranking *ranking, const Keyed *a, const Keyed *b,
                                bool *before)
{
    int order;
    if (values_are_small(a->key, b->key))
        order = (small_value(a->key) > small_value(b->key)) -
                (small_value(a->key) < small_value(b->key));
    else if (!eval_compare(ranking->ev, a->key, b->key, &order))
        return false;
    *before = ranking->direction > 0 ? order < 0 : order > 0;
    return true;
}

/* A merge sort: unlike qsort it is stable, and a comparison may fail. `spare` holds half. */
static bool sort_entries(const Ranking *ranking, Keyed *entries, size_t count, Keyed *spare)
{
    if (count < 2)
        return true;
    size_t half = count / 2;
    bool before;
    if (!sort_entries(ranking, entries, half, spare) ||
        !sort_entries(ranking, entries + half, count - half, spare) ||
        !ranks_before(ranking, &entries[half], &entries[half - 1], &before))
        return false;
    if (!before)
        return true;
    memcpy(spare, entries, half * sizeof *entries);
    for (size_t left = 0, right = half, to = 0; left < half; to++) {
        before = false;
        if (right < count && !ranks_before(ranking, &entries[right], &spare[left], &before))
            return false;
        entries[to] = before ? entries[right++] : spare[left++];
    }
    return true;
}

static bool call_sorted(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Heap *heap = eval_heap(ev);
    Ranking ranking = {ev, value_is_true(args[2]) ? -1 : 1};
    if (!rank_items(&ranking, args[0], args[1]) ||
        !sort_entries(&ranking, ranking.entries, ranking.count,
                      ARENA_ARRAY(heap->arena, Keyed, ranking.count / 2)))
        return false;
    List *list = sequence_alloc(heap, &list_type, ranking.count);
    for (size_t i = 0; i < ranking.count; i++)
        list_push(heap, list, ranking.entries[i].item);
    *result = value_object(list);
    return true;
}

static bool find_first(Eval *ev, const char *name, int direction, const Value *args, Value *result)
{
    ValueSpan given = list_span(args[0]);
    Ranking ranking = {ev, direction};
    if (!rank_items(&ranking, given.count == 1 ? given.items[0] : args[0], args[1]))
        return false;
    if (ranking.count == 0)
        return eval_fail(ev, "%s() needs at least one item", name);
    const Keyed *first = ranking.entries;
    for (size_t i = 1; i < ranking.count; i++) {
        bool before;
        if (!ranks_before(&ranking, &ranking.entries[i], first, &before))
            return false;
        if (before)
            first = &ranking.entries[i];
    }
    *result = first->item;
    return true;
}

static bool call_min(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    return find_first(ev, "min", 1, args, result);
}

static bool call_max(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    return find_first(ev, "max", -1, args, result);
}

static const Param one_value[] = {{"x", 0, P_OPERAND}, {0}};
static const Param optional_value[] = {{"x", 0, P_POSITIONAL}, {0}};
static const Param extreme_params[] = {{"args", 0, P_REST}, {"key", T_CALLABLE | T_NONE}, {0}};
static const Param range_params[] = {
    {"start_or_stop", T_INT, P_OPERAND},
    {"stop_or_none", T_INT | T_NONE, P_POSITIONAL},
    {"step", T_INT, P_POSITIONAL},
    {0},
};
static const Param sorted_params[] = {
    {"iterable", 0, P_OPERAND},
    {"key", T_CALLABLE | T_NONE},
    {"reverse", T_BOOL, P_NAMED},
    {0},
};

const Builtin collection_functions[] = {
    {"all", call_all, one_value},
    {"any", call_any, one_value},
    {"dict", call_dict,
     (const Param[]){{"pairs", 0, P_POSITIONAL}, {"kwargs", 0, P_KEYWORDS}, {0}}},
    {"enumerate", call_enumerate, (const Param[]){{"list", 0, P_REQUIRED}, {"start", T_INT}, {0}}},
    {"len", call_len, one_value},
    {"list", call_list, optional_value},
    {"max", call_max, extreme_params},
    {"min", call_min, extreme_params},
    {"range", call_range, range_params},
    {"reversed", call_reversed, one_value},
    {"sorted", call_sorted, sorted_params},
    {"tuple", call_tuple, optional_value},
    {"zip", call_zip, (const Param[]){{"args", 0, P_REST}, {0}}},
    {0},
};
