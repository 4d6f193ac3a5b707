#include "starlark/values/set.h"

#include "starlark/values/compare.h"
#include "starlark/values/dict.h"
#include "starlark/values/list.h"
#include "starlark/values/repr.h"

typedef struct {
    Object object;
    Value dict; /* to None */
} Set;

static Value keys_of(Value set)
{
    return ((const Set *)value_pointer(set))->dict;
}

static Dict *dict_of(Value set)
{
    return value_pointer(keys_of(set));
}

size_t set_count(Value set)
{
    return dict_of(set)->count;
}

static Value set_new(Heap *heap, Value dict)
{
    Set *set = heap_new_raw(heap, &set_type, sizeof *set);
    set->dict = dict;
    return value_object(set);
}

static bool may_change(Eval *ev, Value set)
{
    return object_may_change(ev, value_pointer(set));
}

/* A new dict whose keys are the items of anything iterable. */
static Dict *gather(Eval *ev, Value iterable)
{
    ValueSpan items = {0};
    if (value_is_set(iterable) && !eval_items(ev, iterable, &items))
        return NULL;
    Dict *dict = dict_alloc(eval_heap(ev), items.count);
    for (size_t i = 0; i < items.count; i++) {
        if (!dict_store(ev, dict, items.items[i], VALUE_NONE))
            return NULL;
    }
    return dict;
}

static size_t count_shared(const Dict *a, const Dict *b)
{
    size_t count = 0;
    for (size_t i = a->first; i < a->used; i++)
        count += value_is_set(a->entries[i].key) &&
                 dict_find(b, a->entries[i].key, a->entries[i].hash) != NULL;
    return count;
}

/* ---- Combining ---- */

/* `other` is a dict of its own, so `set` may change while it is read. */
static void combine(Heap *heap, BinaryOp op, Dict *set, const Dict *other)
{
    const Dict *walked = op == OP_AND ? set : other;
    for (size_t i = walked->first; i < walked->used; i++) {
        DictEntry entry = walked->entries[i];
        if (!value_is_set(entry.key))
            continue;
        DictEntry *own = dict_find(set, entry.key, entry.hash);
        bool drops = op == OP_AND ? !dict_find(other, entry.key, entry.hash) : op != OP_OR;
        if (own && drops)
            dict_remove(set, own);
        else if (!own && op != OP_SUB)
            dict_add(heap, set, entry.key, entry.hash, VALUE_NONE);
    }
}

static bool combine_all(Eval *ev, BinaryOp op, bool in_place, Value set, ValueSpan others,
                        Value *result)
{
    Heap *heap = eval_heap(ev);
    if (in_place && !may_change(ev, set))
        return false;
    *result = in_place ? set : set_new(heap, dict_copy(heap, dict_of(set)));
    for (size_t i = 0; i < others.count; i++) {
        const Dict *other = gather(ev, others.items[i]);
        if (!other)
            return false;
        combine(heap, op, dict_of(*result), other);
    }
    return true;
}

bool set_binary(Eval *ev, BinaryOp op, bool in_place, Value left, Value right, Value *result)
{
    bool applies = op == OP_OR || op == OP_AND || op == OP_SUB || op == OP_XOR;
    return !applies || combine_all(ev, op, in_place, left, (ValueSpan){&right, 1}, result);
}

/* The method that gives a new set, and the one that changes the set itself. */
#define COMBINING(name, op, others)                                                          \
    static bool method_##name(Eval *ev, Value self, const Value *args, Value *result)        \
    {                                                                                        \
        return combine_all(ev, op, false, self, others, result);                             \
    }                                                                                        \
    static bool update_##name(Eval *ev, Value self, const Value *args, UNUSED Value *result) \
    {                                                                                        \
        return combine_all(ev, op, true, self, others, &(Value){0});                         \
    }

COMBINING(union, OP_OR, list_span(args[0]))
COMBINING(intersection, OP_AND, list_span(args[0]))
COMBINING(difference, OP_SUB, list_span(args[0]))
COMBINING(symmetric_difference, OP_XOR, ((ValueSpan){args, 1}))

/* ---- The other methods ---- */

static bool method_add(Eval *ev, Value self, const Value *args, UNUSED Value *result)
{
    return may_change(ev, self) && dict_store(ev, dict_of(self), args[0], VALUE_NONE);
}

static bool take_out(Eval *ev, Value self, Value item, bool must_be_there)
{
    uint32_t hash;
    if (!may_change(ev, self) || !eval_hash(ev, item, &hash))
        return false;
    DictEntry *entry = dict_find(dict_of(self), item, hash);
    if (entry)
        dict_remove(dict_of(self), entry);
    return entry || !must_be_there || eval_fail(ev, "the set has no %s", eval_brief(ev, item));
}

static bool method_discard(Eval *ev, Value self, const Value *args, UNUSED Value *result)
{
    return take_out(ev, self, args[0], false);
}

static bool method_remove(Eval *ev, Value self, const Value *args, UNUSED Value *result)
{
    return take_out(ev, self, args[0], true);
}

static bool method_pop(Eval *ev, Value self, UNUSED const Value *args, Value *result)
{
    if (!set_count(self))
        return eval_fail(ev, "pop() needs an item, and the set is empty");
    *result = dict_of(self)->entries[dict_of(self)->first].key;
    return take_out(ev, self, *result, true);
}

static bool method_clear(Eval *ev, Value self, UNUSED const Value *args, UNUSED Value *result)
{
    if (!may_change(ev, self))
        return false;
    *dict_of(self) = (Dict){dict_of(self)->object};
    return true;
}

static bool method_isdisjoint(Eval *ev, Value self, const Value *args, Value *result)
{
    const Dict *other = gather(ev, args[0]);
    *result = value_bool(other && count_shared(other, dict_of(self)) == 0);
    return other != NULL;
}

static bool method_issubset(Eval *ev, Value self, const Value *args, Value *result)
{
    const Dict *other = gather(ev, args[0]);
    *result = value_bool(other && count_shared(other, dict_of(self)) == set_count(self));
    return other != NULL;
}

static bool method_issuperset(Eval *ev, Value self, const Value *args, Value *result)
{
    const Dict *other = gather(ev, args[0]);
    *result = value_bool(other && count_shared(other, dict_of(self)) == other->count);
    return other != NULL;
}

static const Param one[] = {{"x", 0, P_OPERAND}, {0}}, many[] = {{"others", 0, P_REST}, {0}};

static const Builtin methods[] = {
    {"add", method_add, one},
    {"clear", method_clear},
    {"difference", method_difference, many},
    {"difference_update", update_difference, many},
    {"discard", method_discard, one},
    {"intersection", method_intersection, many},
    {"intersection_update", update_intersection, many},
    {"isdisjoint", method_isdisjoint, one},
    {"issubset", method_issubset, one},
    {"issuperset", method_issuperset, one},
    {"pop", method_pop},
    {"remove", method_remove, one},
    {"symmetric_difference", method_symmetric_difference, one},
    {"symmetric_difference_update", update_symmetric_difference, one},
    {"union", method_union, many},
    {"update", update_union, many},
    {0},
};

/* ---- The type ---- */

static void set_visit(void *self, Visitor *visitor)
{
    visitor->visit(visitor, &((Set *)self)->dict);
}

static void set_repr(Value self, Buf *out)
{
    buf_add(out, STR("set("));
    Value key, value;
    size_t written = 0;
    for (size_t at = 0; !repr_is_cut() && dict_next(keys_of(self), &at, &key, &value);) {
        buf_add(out, written++ ? STR(", ") : STR("["));
        value_repr(key, out);
    }
    buf_add(out, written ? STR("])") : STR(")"));
}

static bool set_truth(Value self)
{
    return set_count(self) > 0;
}

static bool set_equal(Value self, Value other)
{
    return dict_type.equal(keys_of(self), keys_of(other));
}

static bool set_contains(Eval *ev, Value self, Value item, bool *result)
{
    return dict_type.contains(ev, keys_of(self), item, result);
}

static bool set_iterate(Eval *ev, Value self, Value *list)
{
    return dict_type.iterate(ev, keys_of(self), list);
}

const Type set_type = {
    .name = "set",
    .methods = methods,
    .visit = set_visit,
    .repr = set_repr,
    .truth = set_truth,
    .equal = set_equal,
    .unhashable = true,
    .contains = set_contains,
    .iterate = set_iterate,
};

static bool construct(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    const Dict *dict = gather(ev, args[0]);
    if (dict)
        *result = set_new(eval_heap(ev), value_object(dict));
    return dict != NULL;
}

const Builtin set_functions[] = {
    {"set", construct, (const Param[]){{"elements", 0, P_POSITIONAL}, {0}}, ERA_SET_TYPE},
    {0},
};
