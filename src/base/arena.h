/* Memory with one of three lifetimes: the process (arena_forever), one piece of work (an Arena
 * of its own) or one call (scratch_begin). Allocation never returns NULL: when memory runs out
 * the process ends with a message. One thread uses an arena at a time.
 *
 * Under ASan each object is padded, and released space is poisoned. */
#ifndef THYME_BASE_ARENA_H
#define THYME_BASE_ARENA_H

#include "base/common.h"

/* A zeroed Arena is empty and ready. */
typedef struct {
    struct ArenaBlock *block;
    char *next, *end;
    size_t reserved; /* bytes taken from the system */
} Arena;

typedef struct {
    Arena *arena;
    struct ArenaBlock *block;
    char *next;
} ArenaMark;

/* Aligned to 8 bytes. arena_alloc zeroes; arena_alloc_raw does not. */
void *arena_alloc(Arena *arena, size_t size);
void *arena_alloc_raw(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *bytes, size_t size);

/* Makes `old` larger, in place if it is the newest object. The new part is not zeroed. */
void *arena_grow(Arena *arena, void *old, size_t old_size, size_t new_size);

#define ARENA_NEW(arena, T) ((T *)arena_alloc(arena, sizeof(T)))
#define ARENA_ARRAY(arena, T, count) ((T *)arena_alloc(arena, sizeof(T) * (count)))

ArenaMark arena_mark(Arena *arena);
void arena_release(ArenaMark mark); /* frees all that came after the mark */
void arena_reset(Arena *arena);     /* frees all, but keeps one block for the next use */
void arena_free(Arena *arena);

/* The calling thread's arena that is never freed. Other threads may read what is in it. */
Arena *arena_forever(void);

/* Marks one of the calling thread's two scratch arenas, never `keep`: pass the arena that the
 * result goes in, or NULL. Allocate from mark.arena, and end with arena_release. */
ArenaMark scratch_begin(const Arena *keep);

/* The C heap, for the few large tables that grow and shrink. These never return NULL either. */
void *mem_alloc(size_t size); /* zeroed */
void *mem_resize(void *old, size_t size);
void mem_free(void *memory);

#endif
