#include "base/arena.h"

#include "base/diag.h"
#include "os/machine.h"
#include "os/thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__SANITIZE_ADDRESS__)
#define UNDER_ASAN 1
#elif defined(__has_feature)
#define UNDER_ASAN __has_feature(address_sanitizer)
#endif

#if UNDER_ASAN
#include <sanitizer/asan_interface.h>
#define POISON(start, size) __asan_poison_memory_region(start, size)
#define UNPOISON(start, size) __asan_unpoison_memory_region(start, size)
enum { PADDING = 16 };
#else
#define POISON(start, size) ((void)(start), (void)(size))
#define UNPOISON(start, size) ((void)(start), (void)(size))
enum { PADDING = 0 };
#endif

/* Blocks double from the first size to the usual one, so a small arena costs little. Once an arena
 * has filled a large page, it goes on in blocks that can be made of those. */
enum {
    FIRST_BLOCK = 1 << 10,
    USUAL_BLOCK = 1 << 18,
    SCRATCH_BLOCK = 1 << 16,
    LENT_BLOCK = 1 << 16,
    LARGE_PAGE = 1 << 21,
    LARGE_BLOCK = 8 * LARGE_PAGE,
};

typedef struct ArenaBlock {
    struct ArenaBlock *previous;
    size_t size;
    bool is_lent;
    _Alignas(8) char bytes[];
} ArenaBlock;

/* When a thread ends, the next one to start takes over its arenas. */
typedef struct ThreadArenas {
    Arena forever, scratch[2];
    bool in_use;
    struct ThreadArenas *next;
} ThreadArenas;

static OsMutex threads_lock;
static ThreadArenas *all_threads;
static Arena common_ground; /* lends the blocks of each `forever`, so that they share large pages */
static _Thread_local ThreadArenas *this_thread;

static _Noreturn void out_of_memory(void)
{
    fputs("ERROR: Thyme ran out of memory [out-of-memory]\n", stderr);
    _Exit(EXIT_OUT_OF_MEMORY);
}

static void *accept_memory(void *memory, size_t size)
{
    if (!memory)
        out_of_memory();
    if (size >= 2 * (size_t)LARGE_PAGE)
        os_prefer_large_pages(memory, size);
    return memory;
}

void *mem_alloc(size_t size)
{
    return accept_memory(calloc(1, size ? size : 1), size);
}

void *mem_resize(void *old, size_t size)
{
    return accept_memory(realloc(old, size ? size : 1), size);
}

void mem_free(void *memory)
{
    free(memory);
}

static size_t footprint(size_t size)
{
    return (size + PADDING + 7) & ~(size_t)7;
}

static ArenaBlock *borrow_block(size_t size)
{
    os_mutex_lock(&threads_lock);
    ArenaBlock *block = arena_alloc_raw(&common_ground, sizeof *block + size);
    os_mutex_unlock(&threads_lock);
    return block;
}

static size_t next_block_size(size_t reserved, bool is_lent)
{
    if (!is_lent && reserved >= LARGE_PAGE)
        return LARGE_BLOCK;
    size_t largest = is_lent ? LENT_BLOCK : USUAL_BLOCK;
    return MIN(MAX(reserved, FIRST_BLOCK), largest);
}

static void add_block(Arena *arena, size_t needed)
{
    bool is_lent = this_thread && arena == &this_thread->forever;
    size_t size = MAX(needed, next_block_size(arena->reserved, is_lent));
    ArenaBlock *block = is_lent ? borrow_block(size) : mem_resize(NULL, sizeof *block + size);
    *block = (ArenaBlock){arena->block, size, is_lent};
    POISON(block->bytes, size);
    *arena = (Arena){block, block->bytes, block->bytes + size, arena->reserved + size};
}

void *arena_alloc_raw(Arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        out_of_memory();
    size_t needed = footprint(size);
    if (!arena->block || needed > (size_t)(arena->end - arena->next))
        add_block(arena, needed);
    char *memory = arena->next;
    arena->next += needed;
    UNPOISON(memory, size);
    return memory;
}

void *arena_alloc(Arena *arena, size_t size)
{
    return memset(arena_alloc_raw(arena, size), 0, size);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc_raw(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

void *arena_grow(Arena *arena, void *old, size_t old_size, size_t new_size)
{
    char *start = old;
    if (start && start + footprint(old_size) == arena->next && new_size <= SIZE_MAX / 2 &&
        footprint(new_size) <= (size_t)(arena->end - start)) {
        arena->next = start + footprint(new_size);
        UNPOISON(start, new_size);
        return start;
    }
    void *larger = arena_alloc_raw(arena, new_size);
    return start ? memcpy(larger, start, old_size) : larger;
}

ArenaMark arena_mark(Arena *arena)
{
    return (ArenaMark){arena, arena->block, arena->next};
}

void arena_release(ArenaMark mark)
{
    Arena *arena = mark.arena;
    char *used_end = arena->block == mark.block ? arena->next : NULL;
    while (arena->block != mark.block) {
        ArenaBlock *block = arena->block;
        arena->block = block->previous;
        arena->reserved -= block->size;
        if (!block->is_lent)
            free(block);
    }
    arena->next = mark.next;
    arena->end = mark.block ? mark.block->bytes + mark.block->size : NULL;
    if (mark.block)
        POISON(mark.next, (size_t)((used_end ? used_end : arena->end) - mark.next));
}

void arena_reset(Arena *arena)
{
    ArenaBlock *kept = arena->block;
    if (!kept || kept->size > USUAL_BLOCK) {
        arena_free(arena);
        return;
    }
    arena->block = kept->previous;
    arena_free(arena);
    kept->previous = NULL;
    POISON(kept->bytes, kept->size);
    *arena = (Arena){kept, kept->bytes, kept->bytes + kept->size, kept->size};
}

void arena_free(Arena *arena)
{
    arena_release((ArenaMark){.arena = arena});
}

static void give_up_arenas(void)
{
    os_mutex_lock(&threads_lock);
    if (this_thread)
        this_thread->in_use = false;
    os_mutex_unlock(&threads_lock);
    this_thread = NULL;
}

static ThreadArenas *thread_arenas(void)
{
    if (this_thread)
        return this_thread;
    os_at_thread_exit(give_up_arenas);
    os_mutex_lock(&threads_lock);
    ThreadArenas *arenas = all_threads;
    while (arenas && arenas->in_use)
        arenas = arenas->next;
    if (!arenas) {
        arenas = mem_alloc(sizeof *arenas);
        arenas->next = all_threads;
        all_threads = arenas;
    }
    arenas->in_use = true;
    os_mutex_unlock(&threads_lock);
    return this_thread = arenas;
}

Arena *arena_forever(void)
{
    return &thread_arenas()->forever;
}

ArenaMark scratch_begin(const Arena *keep)
{
    Arena *pair = thread_arenas()->scratch;
    Arena *arena = keep == pair ? pair + 1 : pair;
    if (!arena->block)
        add_block(arena, SCRATCH_BLOCK); /* lies before every mark, so it stays */
    return arena_mark(arena);
}
