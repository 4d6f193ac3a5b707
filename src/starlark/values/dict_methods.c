/* The methods of dicts. */
#include "starlark/values/compare.h"
#include "starlark/values/dict.h"
#include "starlark/values/list.h"

static Value or_none(Value v)
{
    return value_is_set(v) ? v : VALUE_NONE;
}

static bool method_get(Eval *ev, Value self, const Value *args, Value *result)
{
    uint32_t hash;
    if (!eval_hash(ev, args[0], &hash))
        return false;
    const DictEntry *entry = dict_find(value_pointer(self), args[0], hash);
    *result = entry ? entry->value : or_none(args[1]);
    return true;
}

static bool method_setdefault(Eval *ev, Value self, const Value *args, Value *result)
{
    Dict *dict = value_pointer(self);
    uint32_t hash;
    if (!object_may_change(ev, &dict->object) || !eval_hash(ev, args[0], &hash))
        return false;
    const DictEntry *entry = dict_find(dict, args[0], hash);
    *result = entry ? entry->value : or_none(args[1]);
    if (!entry)
        dict_add(eval_heap(ev), dict, args[0], hash, *result);
    return true;
}

static bool method_pop(Eval *ev, Value self, const Value *args, Value *result)
{
    Dict *dict = value_pointer(self);
    uint32_t hash;
    if (!object_may_change(ev, &dict->object) || !eval_hash(ev, args[0], &hash))
        return false;
    DictEntry *entry = dict_find(dict, args[0], hash);
    *result = entry ? entry->value : args[1];
    if (entry)
        dict_remove(dict, entry);
    return value_is_set(*result) || dict_fail_missing(ev, self, args[0]);
}

static bool method_popitem(Eval *ev, Value self, UNUSED const Value *args, Value *result)
{
    Dict *dict = value_pointer(self);
    if (!object_may_change(ev, &dict->object))
        return false;
    if (dict->count == 0)
        return eval_fail(ev, "popitem() needs an item, and the dict is empty");
    DictEntry *entry = &dict->entries[dict->first];
    *result = tuple_new(eval_heap(ev), (Value[]){entry->key, entry->value}, 2);
    dict_remove(dict, entry);
    return true;
}

static bool method_clear(Eval *ev, Value self, UNUSED const Value *args, Value *result)
{
    Dict *dict = value_pointer(self);
    if (!object_may_change(ev, &dict->object))
        return false;
    *dict = (Dict){dict->object};
    *result = VALUE_NONE;
    return true;
}

static bool store_pairs(Eval *ev, Dict *dict, Value iterable)
{
    ValueSpan pairs, pair;
    const Type *type = value_type(iterable);
    if ((type->as_pairs && !type->as_pairs(ev, iterable, &iterable)) ||
        !eval_items(ev, iterable, &pairs))
        return false;
    for (size_t i = 0; i < pairs.count; i++) {
        if (!eval_items(ev, pairs.items[i], &pair))
            return diag_fix(eval_diag(ev), "make item %zu a pair: (key, value)", i);
        if (pair.count != 2)
            return eval_fail(ev, "a dict is made of pairs, but item %zu has length %zu", i,
                             pair.count);
        if (!dict_store(ev, dict, pair.items[0], pair.items[1]))
            return false;
    }
    return true;
}

bool dict_update(Eval *ev, Dict *dict, Value pairs, Value keywords)
{
    if (!object_may_change(ev, &dict->object))
        return false;
    if (value_as(pairs, &dict_type))
        dict_merge(eval_heap(ev), dict, value_pointer(pairs));
    else if (value_is_set(pairs) && !store_pairs(ev, dict, pairs))
        return false;
    dict_merge(eval_heap(ev), dict, value_pointer(keywords));
    return true;
}

static bool method_update(Eval *ev, Value self, const Value *args, Value *result)
{
    *result = VALUE_NONE;
    return dict_update(ev, value_pointer(self), args[0], args[1]);
}

static bool method_keys(Eval *ev, Value self, UNUSED const Value *args, Value *result)
{
    return dict_type.iterate(ev, self, result);
}

static Value list_entries(Heap *heap, Value dict, bool with_keys)
{
    List *list = sequence_alloc(heap, &list_type, dict_count(dict));
    Value pair[2];
    for (size_t at = 0; dict_next(dict, &at, &pair[0], &pair[1]);)
        list_push(heap, list, with_keys ? tuple_new(heap, pair, 2) : pair[1]);
    return value_object(list);
}

static bool method_values(Eval *ev, Value self, UNUSED const Value *args, Value *result)
{
    *result = list_entries(eval_heap(ev), self, false);
    return true;
}

static bool method_items(Eval *ev, Value self, UNUSED const Value *args, Value *result)
{
    *result = list_entries(eval_heap(ev), self, true);
    return true;
}

static const Param lookup_params[] = {{"key", 0, P_OPERAND}, {"default"}, {0}};
static const Param update_params[] = {{"pairs", 0, P_POSITIONAL}, {"kwargs", 0, P_KEYWORDS}, {0}};

const Builtin dict_methods[] = {
    {"clear", method_clear},
    {"get", method_get, lookup_params},
    {"items", method_items},
    {"keys", method_keys},
    {"pop", method_pop, lookup_params},
    {"popitem", method_popitem},
    {"setdefault", method_setdefault, lookup_params},
    {"update", method_update, update_params},
    {"values", method_values},
    {0},
};
