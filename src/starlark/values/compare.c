#include "starlark/values/compare.h"

#include "starlark/values/dict.h"
#include "starlark/values/list.h"
#include "starlark/values/number.h"
#include "starlark/values/struct.h"
#include "starlark/values/text.h"

/* Per thread, since a walk may pass through a host's hook, which has no place for it. */
static _Thread_local struct {
    uint32_t depth;
    size_t parts;  /* met since the outermost level was entered */
    bool exceeded; /* likewise */
} nesting;

static size_t part_count(Value v)
{
    const Type *type = value_type(v);
    if (type->mask & T_SEQUENCE)
        return list_span(v).count;
    if (type == &dict_type)
        return ((const Dict *)value_pointer(v))->count;
    return type == &struct_type ? ((const Struct *)value_pointer(v))->count : 1;
}

/* Depth alone is no bound: `x = (x, x)` doubles the walk with each level. */
static bool nesting_enter(Value v)
{
    nesting.parts = (nesting.depth ? nesting.parts : 0) + part_count(v);
    if (nesting.depth == LIMIT_VALUE_NESTING || nesting.parts > LIMIT_VALUE_PARTS) {
        nesting.exceeded = true;
        return false;
    }
    nesting.depth++;
    return true;
}

static bool fail_walk(Eval *ev)
{
    if (nesting.parts <= LIMIT_VALUE_PARTS)
        return eval_fail_nesting(ev);
    return eval_fail_limit(ev, "a value that is compared or hashed cannot have more than %d parts",
                           LIMIT_VALUE_PARTS);
}

bool value_equal(Value a, Value b)
{
    if (value_same(a, b))
        return true;
    const Type *type = value_type(a);
    if (type != value_type(b))
        return value_is_number(a) && value_is_number(b) && number_compare(a, b) == 0;
    if (type == &string_type)
        return string_equal(a, b);
    if (!type->equal || !nesting_enter(a))
        return false;
    bool equal = type->equal(a, b);
    nesting.depth--;
    return equal;
}

bool eval_equal(Eval *ev, Value a, Value b, bool *equal)
{
    nesting.exceeded = false;
    *equal = value_equal(a, b);
    return !nesting.exceeded || fail_walk(ev);
}

static bool compare_sequences(Eval *ev, const List *a, const List *b, int *order)
{
    for (size_t i = 0; i < a->count && i < b->count; i++) {
        bool equal;
        if (!eval_equal(ev, a->items[i], b->items[i], &equal))
            return false;
        if (!equal)
            return eval_compare(ev, a->items[i], b->items[i], order);
    }
    *order = (a->count > b->count) - (a->count < b->count);
    return true;
}

bool eval_compare(Eval *ev, Value a, Value b, int *order)
{
    const Type *type = value_type(a);
    if (type == value_type(b)) {
        if (type->mask & T_SEQUENCE) {
            if (!nesting_enter(a))
                return fail_walk(ev);
            bool ok = compare_sequences(ev, value_pointer(a), value_pointer(b), order);
            nesting.depth--;
            return ok;
        }
        if (type->compare) {
            *order = type->compare(a, b);
            return true;
        }
    } else if (value_is_number(a) && value_is_number(b)) {
        *order = number_compare(a, b);
        return true;
    }
    return eval_fail(ev, "cannot put %s and %s in order", type->name, value_type_name(b));
}

/* What lies deeper or comes later than this does not count, which also ends the walk in a cycle. */
enum { HASHED_DEPTH = 8, HASHED_PARTS = 1 << 20 };

static uint32_t hash_to_depth(Value v, int depth, int *parts_left)
{
    const Type *type = value_type(v);
    --*parts_left;
    if (type->hash)
        return type->hash(v);
    uint32_t hash = (uint8_t)type->name[0];
    if (depth == 0)
        return hash;
    if (type->mask & T_SEQUENCE) {
        const List *list = value_pointer(v);
        for (size_t i = 0; *parts_left > 0 && i < list->count; i++)
            hash = hash_mix(hash, hash_to_depth(list->items[i], depth - 1, parts_left));
    } else if (type == &struct_type) {
        const Struct *s = value_pointer(v);
        for (size_t i = 0; *parts_left > 0 && i < s->count; i++)
            hash = hash_mix(hash, hash_to_depth(s->fields[i].value, depth - 1, parts_left));
    } else if (type == &dict_type) {
        const Dict *dict = value_pointer(v);
        for (size_t i = 0; i < dict->used; i++)
            hash += value_is_set(dict->entries[i].key) ? dict->entries[i].hash : 0;
        *parts_left -= (int)MIN(dict->count, HASHED_PARTS);
    }
    return hash;
}

uint32_t value_hash_content(Value v)
{
    return hash_to_depth(v, HASHED_DEPTH, &(int){HASHED_PARTS});
}

/* The first part of `v` that keeps it from being a key, or VALUE_UNSET. As in Bazel, a frozen list
 * or dict is no key, but a struct that holds one is. */
static Value find_unhashable(Value v, bool frozen_is_enough)
{
    const Type *type = value_type(v);
    if (type->unhashable)
        return frozen_is_enough && value_is_frozen(v) ? VALUE_UNSET : v;
    if (type != &tuple_type && type != &struct_type)
        return VALUE_UNSET;
    frozen_is_enough |= type == &struct_type;
    if (frozen_is_enough && value_is_frozen(v))
        return VALUE_UNSET;
    if (!nesting_enter(v))
        return v;
    Value found = VALUE_UNSET;
    if (type == &tuple_type) {
        const List *tuple = value_pointer(v);
        for (size_t i = 0; i < tuple->count && !value_is_set(found); i++)
            found = find_unhashable(tuple->items[i], frozen_is_enough);
    } else {
        const Struct *s = value_pointer(v);
        for (size_t i = 0; i < s->count && !value_is_set(found); i++)
            found = find_unhashable(s->fields[i].value, frozen_is_enough);
    }
    nesting.depth--;
    return found;
}

bool value_hash(Value v, uint32_t *hash)
{
    if (value_is_set(find_unhashable(v, false)))
        return false;
    *hash = value_hash_content(v);
    return true;
}

bool eval_hash(Eval *ev, Value v, uint32_t *hash)
{
    if (value_as(v, &string_type)) {
        *hash = string_hash(v);
        return true;
    }
    if (value_is_small(v)) {
        *hash = small_hash(v);
        return true;
    }
    if (value_hash(v, hash))
        return true;
    const Type *culprit = value_type(find_unhashable(v, false));
    if (!culprit->unhashable)
        return fail_walk(ev);
    return eval_fail(ev, "a %s is unhashable, so it cannot be in a dict's key", culprit->name);
}

bool eval_check_immutable(Eval *ev, Value v, const char *what)
{
    Value culprit = find_unhashable(v, true);
    if (!value_is_set(culprit))
        return true;
    if (!value_type(culprit)->unhashable)
        return fail_walk(ev);
    return eval_fail(ev, "%s cannot hold a %s that may still change", what,
                     value_type_name(culprit));
}
