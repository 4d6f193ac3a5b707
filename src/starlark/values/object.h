/* What all of the language's own objects share. Only src/starlark includes this. */
#ifndef THYME_STARLARK_VALUES_OBJECT_H
#define THYME_STARLARK_VALUES_OBJECT_H

#include "starlark/limits.h"

struct Heap {
    Arena *arena;
    uint32_t flags; /* of each new object */
};

enum {
    OBJECT_MOVED = 1 << 1,    /* heap_freeze has copied it */
    OBJECT_BOUND = 1 << 2,    /* its type's bind_global has run */
    OBJECT_SYM = 1 << 3,      /* a string made by string_of_sym */
    OBJECT_GROWABLE = 1 << 4, /* a string that owns the free space after its bytes */
    OBJECT_ONE_LOOP = 1 << 8, /* the bits from here up count the loops over a list or dict */
};

/* The most common kind of parameter in the language's own functions. */
enum { P_OPERAND = P_REQUIRED | P_POSITIONAL };

/* Like heap_new, but only the header is filled in. */
static inline void *heap_new_raw(Heap *heap, const Type *type, size_t size)
{
    Object *object = arena_alloc_raw(heap->arena, size);
    *object = (Object){type, (uint32_t)size, heap->flags};
    return object;
}

/* The object behind a value that is known to be a pointer. */
static inline void *value_pointer(Value v)
{
    return (void *)(uintptr_t)v.bits;
}

static inline bool value_is_bool(Value v)
{
    return value_same(v, VALUE_TRUE) || value_same(v, VALUE_FALSE);
}

static inline bool value_is_true(Value v)
{
    return value_same(v, VALUE_TRUE);
}

static inline bool object_is_mutable(const Object *object)
{
    return !(object->flags & OBJECT_FROZEN) && object->flags < OBJECT_ONE_LOOP;
}

bool object_refuse_change(Eval *ev, const Object *object);

/* Fails if the list or dict is frozen, or if a loop is running over it. */
static inline bool object_may_change(Eval *ev, const Object *object)
{
    return object_is_mutable(object) || object_refuse_change(ev, object);
}

static inline uint32_t hash_mix(uint32_t hash, uint64_t more)
{
    return (uint32_t)(((more ^ (uint64_t)hash << 29 ^ more >> 32) * 0x9e3779b97f4a7c15) >> 32);
}

#endif
