#include "base/interner.h"

/* A slot is hash << 32 | id, or 0 while free. A table that has been outgrown stays in memory,
 * since a reader may still be in it; such a reader misses, and looks again under the lock. */
typedef struct InternerTable {
    size_t capacity;
    _Atomic uint64_t slots[];
} InternerTable;

static uint32_t find(Interner *interner, InternerTable *table, Str bytes, uint32_t hash)
{
    for (size_t at = hash; table; at++) {
        uint64_t slot =
            atomic_load_explicit(&table->slots[at & (table->capacity - 1)], memory_order_acquire);
        if (slot == 0)
            break;
        if (slot >> 32 != hash)
            continue;
        const Interned *entry = interner_get(interner, (uint32_t)slot);
        if (str_equal((Str){entry->bytes, entry->len}, bytes))
            return (uint32_t)slot;
    }
    return 0;
}

static void insert(InternerTable *table, uint64_t slot)
{
    size_t mask = table->capacity - 1, at = (slot >> 32) & mask;
    while (atomic_load_explicit(&table->slots[at], memory_order_relaxed))
        at = (at + 1) & mask;
    atomic_store_explicit(&table->slots[at], slot, memory_order_release);
}

static InternerTable *table_with_room(struct InternerShard *shard)
{
    InternerTable *old = shard->table;
    if (old && shard->count * 3 < old->capacity * 2)
        return old;
    size_t capacity = old ? old->capacity * 2 : 32;
    InternerTable *table =
        arena_alloc(arena_forever(), sizeof *table + capacity * sizeof(uint64_t));
    table->capacity = capacity;
    for (size_t i = 0; old && i < old->capacity; i++) {
        if (old->slots[i])
            insert(table, old->slots[i]);
    }
    shard->table = table;
    return table;
}

static uint32_t add_entry(Interner *interner, Str bytes, uint32_t hash)
{
    assert(bytes.len <= UINT32_MAX);
    Interned *entry = arena_alloc(arena_forever(), sizeof *entry + bytes.len + 1);
    entry->hash = hash;
    entry->len = (uint32_t)bytes.len;
    if (bytes.len)
        memcpy(entry->bytes, bytes.ptr, bytes.len);

    uint32_t id = ++interner->last_id;
    assert(id / INTERNER_CHUNK < INTERNER_CHUNKS);
    Interned **_Atomic *place = &interner->chunks[id / INTERNER_CHUNK];
    if (!*place) {
        Interned **none = NULL, **chunk = mem_resize(NULL, INTERNER_CHUNK * sizeof *chunk);
        if (!atomic_compare_exchange_strong(place, &none, chunk))
            mem_free(chunk);
    }
    (*place)[id % INTERNER_CHUNK] = entry;
    return id;
}

uint32_t interner_add(Interner *interner, Str bytes)
{
    uint64_t wide_hash = str_hash(bytes);
    uint32_t hash = (uint32_t)wide_hash;
    struct InternerShard *shard = &interner->shards[(wide_hash >> 32) % INTERNER_SHARDS];
    uint32_t id = find(interner, shard->table, bytes, hash);
    if (id)
        return id;

    os_mutex_lock(&shard->lock);
    id = find(interner, shard->table, bytes, hash);
    if (!id) {
        id = add_entry(interner, bytes, hash);
        insert(table_with_room(shard), (uint64_t)hash << 32 | id);
        shard->count++;
    }
    os_mutex_unlock(&shard->lock);
    return id;
}
