/* Dicts: entries in the order of insertion, and for all but small ones a hash table of their
 * places. */
#ifndef THYME_STARLARK_VALUES_DICT_H
#define THYME_STARLARK_VALUES_DICT_H

#include "starlark/values/object.h"

extern const Type dict_type;
extern const Builtin dict_methods[];

typedef struct {
    Value key; /* VALUE_UNSET once the entry is removed */
    Value value;
    uint32_t hash;
} DictEntry;

typedef struct {
    Object object;
    DictEntry *entries;
    uint32_t *slots; /* open addressing; each is 0 or an entry's place plus one */
    uint32_t slot_mask;
    uint32_t count;          /* of the entries that are not removed */
    uint32_t used, capacity; /* of all entries */
    uint32_t first;          /* all entries before this are removed */
} Dict;

Dict *dict_alloc(Heap *heap, size_t capacity);
Value dict_copy(Heap *heap, const Dict *dict);

DictEntry *dict_find(const Dict *dict, Value key, uint32_t hash);             /* NULL if absent */
void dict_add(Heap *heap, Dict *dict, Value key, uint32_t hash, Value value); /* a new key */
void dict_remove(Dict *dict, DictEntry *entry);
void dict_merge(Heap *heap, Dict *dict, const Dict *from);

/* `dict[key] = value`, with Starlark's checks. */
MUST_USE bool dict_store(Eval *ev, Dict *dict, Value key, Value value);

/* Adds a dict or pairs, if `pairs` is set, and then the dict `keywords`. */
MUST_USE bool dict_update(Eval *ev, Dict *dict, Value pairs, Value keywords);

/* These return false. The second adds the nearest key to the fault that is already described. */
bool dict_fail_missing(Eval *ev, Value dict, Value key);
bool dict_suggest_key(Eval *ev, Value dict, Str typo);

#endif
