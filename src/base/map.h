/* Hash tables from strings or 64-bit keys to 64-bit values. A zeroed table is empty. It grows in
 * the arena that each call names, or on the C heap if that is NULL, and then needs its free
 * function. They have no order and cannot be walked: keep a vector beside one for that.
 * Many threads may read a table that none writes. */
#ifndef THYME_BASE_MAP_H
#define THYME_BASE_MAP_H

#include "base/str.h"

/* A new entry's value is zero. */
typedef union {
    uint64_t number;
    void *pointer;
    const void *constant;
} MapValue;

typedef struct {
    struct StrMapEntry *entries;
    size_t count, capacity;
} StrMap;

typedef struct {
    struct IntMapEntry *entries;
    size_t count, capacity;
} IntMap;

/* The returned place is valid until the next put. A StrMap borrows its keys.
 * `added` may be NULL. */
MapValue *str_map_find(const StrMap *map, Str key);
MapValue *str_map_put(Arena *arena, StrMap *map, Str key, bool *added);
void str_map_free(StrMap *map);

/* Any key but UINT64_MAX. */
MapValue *int_map_find(const IntMap *map, uint64_t key);
MapValue *int_map_put(Arena *arena, IntMap *map, uint64_t key, bool *added);
void int_map_free(IntMap *map);

/* As sets: true if the key is new. */
bool str_map_add(Arena *arena, StrMap *map, Str key);
bool int_map_add(Arena *arena, IntMap *map, uint64_t key);

static inline uint64_t pointer_key(const void *pointer)
{
    return (uint64_t)(uintptr_t)pointer;
}

static inline uint64_t pair_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

#endif
