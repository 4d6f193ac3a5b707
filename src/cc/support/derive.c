#include "cc/support/derive.h"

#include "base/map.h"
#include "os/thread.h"

typedef struct Memo {
    Deriver deriver;
    uint32_t mode;
    IntMap mirrors; /* by frozen node */
    struct Memo *next;
} Memo;

static OsMutex memos_lock;
static Memo *memos;

typedef struct {
    Arena *arena;
    Heap *heap;
    Memo *memo;
    IntMap local; /* mirrors of the nodes that are not frozen */
} Walk;

typedef struct {
    Value node;
    size_t next_child;
} Visit;

static Memo *memo_for(Deriver deriver, uint32_t mode)
{
    for (Memo *memo = memos; memo; memo = memo->next) {
        if (memo->deriver == deriver && memo->mode == mode)
            return memo;
    }
    Memo *memo = ARENA_NEW(arena_forever(), Memo);
    *memo = (Memo){.deriver = deriver, .mode = mode, .next = memos};
    memos = memo;
    return memo;
}

static const MapValue *find_mirror(const Walk *walk, Value node)
{
    return int_map_find(value_is_frozen(node) ? &walk->memo->mirrors : &walk->local, node.bits);
}

/* Its children have their mirrors. */
static void add_mirror(Walk *walk, Value node)
{
    ArenaMark scratch = scratch_begin(walk->arena);
    DepsetBuilder files = {.arena = scratch.arena};
    ValueSpan items = depset_items(node), children = depset_children(node);
    for (size_t i = 0; i < items.count; i++)
        walk->memo->deriver(items.items[i], walk->memo->mode, &files);
    for (size_t i = 0; i < children.count; i++)
        depset_add_child(&files, (Value){find_mirror(walk, children.items[i])->number});

    bool frozen = value_is_frozen(node);
    Value mirror = depset_build(&files, frozen ? heap_frozen() : walk->heap, depset_order(node));
    arena_release(scratch);

    MapValue *place = frozen ? int_map_put(NULL, &walk->memo->mirrors, node.bits, NULL)
                             : int_map_put(walk->arena, &walk->local, node.bits, NULL);
    place->number = mirror.bits;
}

Value derive_files(Heap *heap, Value depset, Deriver deriver, uint32_t mode)
{
    if (depset_is_empty(depset))
        return VALUE_UNSET;

    ArenaMark scratch = scratch_begin(NULL);
    os_mutex_lock(&memos_lock);
    Walk walk = {.arena = scratch.arena, .heap = heap, .memo = memo_for(deriver, mode)};
    VEC(Visit) stack = {0};
    if (!find_mirror(&walk, depset))
        vec_push(walk.arena, &stack, (Visit){depset, 0});
    while (stack.count) {
        Visit *top = &vec_last(&stack);
        ValueSpan children = depset_children(top->node);
        if (top->next_child == children.count) {
            add_mirror(&walk, vec_pop(&stack).node);
            continue;
        }
        Value child = children.items[top->next_child++];
        if (!find_mirror(&walk, child))
            vec_push(walk.arena, &stack, (Visit){child, 0});
    }
    Value mirror = {find_mirror(&walk, depset)->number};
    os_mutex_unlock(&memos_lock);
    arena_release(scratch);
    return mirror;
}
