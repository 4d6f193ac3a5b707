#include "starlark/values/dict.h"

#include "starlark/values/compare.h"
#include "starlark/values/list.h"
#include "starlark/values/repr.h"
#include "starlark/values/text.h"

/* Up to this many entries are searched one by one. */
enum { SMALL_DICT = 8 };

static void add_slot(Dict *dict, uint32_t place)
{
    uint32_t at = dict->entries[place].hash & dict->slot_mask;
    while (dict->slots[at])
        at = (at + 1) & dict->slot_mask;
    dict->slots[at] = place + 1;
}

/* Gives the dict empty tables, of which the slots are never more than half full. */
static void allocate_tables(Heap *heap, Dict *dict, size_t capacity)
{
    dict->capacity = (uint32_t)capacity;
    dict->entries = capacity ? arena_alloc_raw(heap->arena, capacity * sizeof(DictEntry)) : NULL;
    if (capacity <= SMALL_DICT)
        return;
    size_t slot_count = 4 * SMALL_DICT;
    while (slot_count < 2 * capacity)
        slot_count *= 2;
    dict->slots = ARENA_ARRAY(heap->arena, uint32_t, slot_count);
    dict->slot_mask = (uint32_t)slot_count - 1;
}

/* Fills empty tables. `entries` may be the dict's own. */
static void refill(Dict *dict, const DictEntry *entries, size_t count)
{
    dict->used = dict->first = 0;
    for (size_t i = 0; i < count; i++) {
        if (!value_is_set(entries[i].key))
            continue;
        dict->entries[dict->used] = entries[i];
        if (dict->slots)
            add_slot(dict, dict->used);
        dict->used++;
    }
    dict->count = dict->used;
}

static void make_room(Heap *heap, Dict *dict)
{
    const DictEntry *entries = dict->entries;
    if (dict->count >= dict->capacity / 2)
        allocate_tables(heap, dict, MAX(4, 2 * (size_t)dict->capacity));
    else if (dict->slots)
        memset(dict->slots, 0, (dict->slot_mask + (size_t)1) * sizeof *dict->slots);
    refill(dict, entries, dict->used);
}

Dict *dict_alloc(Heap *heap, size_t capacity)
{
    Dict *dict = heap_new_raw(heap, &dict_type, sizeof *dict);
    *dict = (Dict){dict->object};
    allocate_tables(heap, dict, capacity);
    return dict;
}

Value dict_new(Heap *heap)
{
    return value_object(dict_alloc(heap, 0));
}

Value dict_empty(void)
{
    static const Dict empty = {OBJECT_STATIC(&dict_type)};
    return value_object(&empty);
}

Value dict_copy(Heap *heap, const Dict *dict)
{
    Dict *copy = dict_alloc(heap, dict->count);
    refill(copy, dict->entries, dict->used);
    return value_object(copy);
}

static bool entry_has_key(const DictEntry *entry, Value key, uint32_t hash)
{
    return entry->hash == hash && (value_same(entry->key, key) || value_equal(entry->key, key));
}

DictEntry *dict_find(const Dict *dict, Value key, uint32_t hash)
{
    if (!dict->slots) {
        for (size_t i = 0; i < dict->used; i++) {
            if (entry_has_key(&dict->entries[i], key, hash))
                return &dict->entries[i];
        }
        return NULL;
    }
    for (uint32_t at = hash & dict->slot_mask; dict->slots[at]; at = (at + 1) & dict->slot_mask) {
        DictEntry *entry = &dict->entries[dict->slots[at] - 1];
        if (entry_has_key(entry, key, hash))
            return entry;
    }
    return NULL;
}

void dict_add(Heap *heap, Dict *dict, Value key, uint32_t hash, Value value)
{
    if (dict->used == dict->capacity)
        make_room(heap, dict);
    dict->entries[dict->used] = (DictEntry){key, value, hash};
    if (dict->slots)
        add_slot(dict, dict->used);
    dict->used++;
    dict->count++;
}

/* Frees an entry's slot, and moves up the later ones that could no longer be reached. Leaving a
 * mark instead would slow down a key that is added and removed again and again. */
static void remove_slot(Dict *dict, const DictEntry *entry)
{
    uint32_t mask = dict->slot_mask, hole = entry->hash & mask;
    while (&dict->entries[dict->slots[hole] - 1] != entry)
        hole = (hole + 1) & mask;
    for (uint32_t at = (hole + 1) & mask; dict->slots[at]; at = (at + 1) & mask) {
        uint32_t home = dict->entries[dict->slots[at] - 1].hash;
        if (((at - home) & mask) >= ((at - hole) & mask)) {
            dict->slots[hole] = dict->slots[at];
            hole = at;
        }
    }
    dict->slots[hole] = 0;
}

void dict_remove(Dict *dict, DictEntry *entry)
{
    if (dict->slots)
        remove_slot(dict, entry);
    *entry = (DictEntry){0};
    dict->count--;
    while (dict->first < dict->used && !value_is_set(dict->entries[dict->first].key))
        dict->first++;
}

static void put(Heap *heap, Dict *dict, Value key, uint32_t hash, Value value)
{
    DictEntry *entry = dict_find(dict, key, hash);
    if (entry)
        entry->value = value;
    else
        dict_add(heap, dict, key, hash, value);
}

void dict_merge(Heap *heap, Dict *dict, const Dict *from)
{
    for (size_t i = from->first; i < from->used; i++) {
        DictEntry entry = from->entries[i];
        if (value_is_set(entry.key))
            put(heap, dict, entry.key, entry.hash, entry.value);
    }
}

void dict_set(Heap *heap, Value dict, Value key, Value value)
{
    assert(value_as(dict, &dict_type));
    put(heap, value_pointer(dict), key, value_hash_content(key), value);
}

bool dict_store(Eval *ev, Dict *dict, Value key, Value value)
{
    uint32_t hash;
    if (!object_may_change(ev, &dict->object) || !eval_hash(ev, key, &hash))
        return false;
    put(eval_heap(ev), dict, key, hash, value);
    return true;
}

static const Dict *dict_or_empty(Value dict)
{
    const Dict *object = value_as(value_is_given(dict) ? dict : dict_empty(), &dict_type);
    assert(object);
    return object;
}

Value dict_get(Value dict, Value key)
{
    const DictEntry *entry = dict_find(dict_or_empty(dict), key, value_hash_content(key));
    return entry ? entry->value : VALUE_UNSET;
}

Value dict_get_str(Value dict, Str key)
{
    String string = {OBJECT_STATIC(&string_type), key.ptr, (uint32_t)key.len};
    return dict_get(dict, value_object(&string));
}

size_t dict_count(Value dict)
{
    return dict_or_empty(dict)->count;
}

bool dict_next(Value dict, size_t *at, Value *key, Value *value)
{
    const Dict *object = dict_or_empty(dict);
    for (*at = MAX(*at, object->first); *at < object->used;) {
        const DictEntry *entry = &object->entries[(*at)++];
        if (value_is_set(entry->key)) {
            *key = entry->key;
            *value = entry->value;
            return true;
        }
    }
    return false;
}

bool dict_suggest_key(Eval *ev, Value dict, Str typo)
{
    StrList names = {0};
    Value key, value;
    for (size_t at = 0; dict_next(dict, &at, &key, &value);) {
        if (value_is_string(key))
            vec_push(heap_arena(eval_heap(ev)), &names, string_text(key));
    }
    return diag_suggest_nearest(eval_diag(ev), typo, names);
}

bool dict_fail_missing(Eval *ev, Value dict, Value key)
{
    eval_fail(ev, "the dict has no key %s", eval_brief(ev, key));
    return value_is_string(key) && dict_suggest_key(ev, dict, string_text(key));
}

static void dict_visit(void *self, Visitor *visitor)
{
    Dict *dict = self;
    for (size_t i = 0; i < dict->used; i++) {
        visitor->visit(visitor, &dict->entries[i].key);
        visitor->visit(visitor, &dict->entries[i].value);
    }
}

static void dict_repr(Value self, Buf *out)
{
    buf_add_char(out, '{');
    Value key, value;
    for (size_t at = 0, i = 0; !repr_is_cut() && dict_next(self, &at, &key, &value); i++) {
        if (i > 0)
            buf_add(out, STR(", "));
        value_repr(key, out);
        buf_add(out, STR(": "));
        value_repr(value, out);
    }
    buf_add_char(out, '}');
}

static bool dict_truth(Value self)
{
    return dict_count(self) > 0;
}

static bool dict_equal(Value self, Value other)
{
    const Dict *a = value_pointer(self), *b = value_pointer(other);
    if (a->count != b->count)
        return false;
    for (size_t i = a->first; i < a->used; i++) {
        const DictEntry *entry = &a->entries[i];
        if (!value_is_set(entry->key))
            continue;
        const DictEntry *match = dict_find(b, entry->key, entry->hash);
        if (!match || !value_equal(entry->value, match->value))
            return false;
    }
    return true;
}

static bool dict_index(Eval *ev, Value self, Value key, Value *result)
{
    uint32_t hash;
    if (!eval_hash(ev, key, &hash))
        return false;
    const DictEntry *entry = dict_find(value_pointer(self), key, hash);
    if (!entry)
        return dict_fail_missing(ev, self, key);
    *result = entry->value;
    return true;
}

static bool dict_contains(Eval *ev, Value self, Value item, bool *result)
{
    uint32_t hash;
    if (!eval_hash(ev, item, &hash))
        return false;
    *result = dict_find(value_pointer(self), item, hash);
    return true;
}

static bool dict_iterate(Eval *ev, Value self, Value *result)
{
    List *keys = sequence_alloc(eval_heap(ev), &list_type, dict_count(self));
    Value key, value;
    for (size_t at = 0; dict_next(self, &at, &key, &value);)
        keys->items[keys->count++] = key;
    *result = value_object(keys);
    return true;
}

const Type dict_type = {
    .name = "dict",
    .methods = dict_methods,
    .visit = dict_visit,
    .repr = dict_repr,
    .truth = dict_truth,
    .equal = dict_equal,
    .unhashable = true,
    .index = dict_index,
    .contains = dict_contains,
    .iterate = dict_iterate,
    .mask = T_DICT,
};
