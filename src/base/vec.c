#include "base/vec.h"

void *vec_grow(Arena *arena, void *items, size_t *capacity, size_t needed, size_t item_size)
{
    /* A list that only views an array has items but no capacity, and must not grow. */
    assert(*capacity > 0 || !items);
    size_t old_size = *capacity * item_size;
    *capacity = MAX(needed, MAX(*capacity * 2, 4));
    size_t new_size;
    if (__builtin_mul_overflow(*capacity, item_size, &new_size))
        new_size = SIZE_MAX;
    return arena ? arena_grow(arena, items, old_size, new_size) : mem_resize(items, new_size);
}
