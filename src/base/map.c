/* Open addressing with linear probing, at most three quarters full. */
#include "base/map.h"

typedef struct StrMapEntry {
    const char *key; /* NULL in a free slot */
    uint32_t len, hash;
    MapValue value;
} StrMapEntry;

typedef struct IntMapEntry {
    uint64_t key_plus_one; /* 0 in a free slot */
    MapValue value;
} IntMapEntry;

static bool is_full(size_t count, size_t capacity)
{
    return count * 4 >= capacity * 3;
}

static void *new_slots(Arena *arena, size_t *capacity, size_t slot_size)
{
    *capacity = MAX(*capacity * 2, 8);
    return arena ? arena_alloc(arena, *capacity * slot_size) : mem_alloc(*capacity * slot_size);
}

static StrMapEntry *str_slot(const StrMap *map, Str key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        StrMapEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->key || (entry->hash == hash && str_equal((Str){entry->key, entry->len}, key)))
            return entry;
    }
}

MapValue *str_map_find(const StrMap *map, Str key)
{
    if (map->count == 0)
        return NULL;
    StrMapEntry *entry = str_slot(map, key, (uint32_t)str_hash(key));
    return entry->key ? &entry->value : NULL;
}

static void str_map_grow(Arena *arena, StrMap *map)
{
    StrMap old = *map;
    map->entries = new_slots(arena, &map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++) {
        StrMapEntry entry = old.entries[i];
        if (entry.key)
            *str_slot(map, (Str){entry.key, entry.len}, entry.hash) = entry;
    }
    if (!arena)
        str_map_free(&old);
}

MapValue *str_map_put(Arena *arena, StrMap *map, Str key, bool *added)
{
    assert(key.len <= UINT32_MAX);
    if (is_full(map->count, map->capacity))
        str_map_grow(arena, map);
    uint32_t hash = (uint32_t)str_hash(key);
    StrMapEntry *entry = str_slot(map, key, hash);
    if (added)
        *added = !entry->key;
    if (!entry->key) {
        *entry = (StrMapEntry){key.ptr ? key.ptr : "", (uint32_t)key.len, hash};
        map->count++;
    }
    return &entry->value;
}

bool str_map_add(Arena *arena, StrMap *map, Str key)
{
    bool added;
    str_map_put(arena, map, key, &added);
    return added;
}

void str_map_free(StrMap *map)
{
    mem_free(map->entries);
    *map = (StrMap){0};
}

static IntMapEntry *int_slot(const IntMap *map, uint64_t key)
{
    uint64_t hash = (key ^ key >> 32) * 0x9e3779b97f4a7c15u;
    for (size_t at = (size_t)(hash >> 32);; at++) {
        IntMapEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->key_plus_one || entry->key_plus_one == key + 1)
            return entry;
    }
}

MapValue *int_map_find(const IntMap *map, uint64_t key)
{
    if (map->count == 0)
        return NULL;
    IntMapEntry *entry = int_slot(map, key);
    return entry->key_plus_one ? &entry->value : NULL;
}

static void int_map_grow(Arena *arena, IntMap *map)
{
    IntMap old = *map;
    map->entries = new_slots(arena, &map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].key_plus_one)
            *int_slot(map, old.entries[i].key_plus_one - 1) = old.entries[i];
    }
    if (!arena)
        int_map_free(&old);
}

MapValue *int_map_put(Arena *arena, IntMap *map, uint64_t key, bool *added)
{
    assert(key != UINT64_MAX);
    if (is_full(map->count, map->capacity))
        int_map_grow(arena, map);
    IntMapEntry *entry = int_slot(map, key);
    if (added)
        *added = !entry->key_plus_one;
    if (!entry->key_plus_one) {
        entry->key_plus_one = key + 1;
        map->count++;
    }
    return &entry->value;
}

bool int_map_add(Arena *arena, IntMap *map, uint64_t key)
{
    bool added;
    int_map_put(arena, map, key, &added);
    return added;
}

void int_map_free(IntMap *map)
{
    mem_free(map->entries);
    *map = (IntMap){0};
}
