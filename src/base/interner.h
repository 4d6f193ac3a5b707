/* Gives equal byte strings one small id, from 1 up, for all threads and for good. Finding a known
 * string takes no lock. An Interner is large: give it static storage, where it starts out ready. */
#ifndef THYME_BASE_INTERNER_H
#define THYME_BASE_INTERNER_H

#include "base/str.h"
#include "os/thread.h"

#include <stdatomic.h>

typedef struct {
    const void *_Atomic attached; /* for the user of the interner; NULL at first */
    uint32_t hash, len;           /* the low half of str_hash */
    char bytes[];                 /* followed by a NUL */
} Interned;

enum { INTERNER_SHARDS = 16, INTERNER_CHUNK = 1 << 13, INTERNER_CHUNKS = 1 << 15 };

typedef struct {
    struct InternerShard {
        _Alignas(64) OsMutex lock;
        struct InternerTable *_Atomic table;
        size_t count;
    } shards[INTERNER_SHARDS];
    atomic_uint last_id;
    Interned **_Atomic chunks[INTERNER_CHUNKS];
} Interner;

uint32_t interner_add(Interner *interner, Str bytes);

static inline Interned *interner_get(Interner *interner, uint32_t id)
{
    Interned **chunk =
        atomic_load_explicit(&interner->chunks[id / INTERNER_CHUNK], memory_order_acquire);
    return chunk[id % INTERNER_CHUNK];
}

#endif
