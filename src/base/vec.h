/* Growable arrays. A zeroed vector is empty. It grows in the arena that each call names, or on
 * the C heap if that is NULL, and then needs vec_free. The macros evaluate `vec` repeatedly. */
#ifndef THYME_BASE_VEC_H
#define THYME_BASE_VEC_H

#include "base/arena.h"

#define VEC(T)                  \
    struct {                    \
        T *items;               \
        size_t count, capacity; \
    }

void *vec_grow(Arena *arena, void *items, size_t *capacity, size_t needed, size_t item_size);

/* Makes room for `extra` more items. */
#define vec_reserve(arena, vec, extra)                                                   \
    ((vec)->count + (extra) > (vec)->capacity                                            \
         ? (void)((vec)->items = vec_grow(arena, (void *)(vec)->items, &(vec)->capacity, \
                                          (vec)->count + (extra), sizeof *(vec)->items)) \
         : (void)0)

/* The item must not be computed by code that changes the same vector. */
#define vec_push(arena, vec, ...) \
    (vec_reserve(arena, vec, 1), (vec)->items[(vec)->count] = (__VA_ARGS__), (void)(vec)->count++)

#define vec_pop(vec) ((vec)->items[--(vec)->count])
#define vec_last(vec) ((vec)->items[(vec)->count - 1])
#define vec_free(vec) mem_free((void *)(vec)->items)

typedef VEC(uint32_t) U32List;

#endif
