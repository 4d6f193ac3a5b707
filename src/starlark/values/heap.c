/* Allocating values, and copying them to the frozen heap. */
#include "base/map.h"
#include "starlark/values/dict.h"
#include "starlark/values/list.h"
#include "starlark/values/text.h"

Heap *heap_frozen(void)
{
    static _Thread_local Heap heap;
    if (!heap.arena)
        heap = (Heap){arena_forever(), OBJECT_FROZEN};
    return &heap;
}

Arena *heap_arena(Heap *heap)
{
    return heap->arena;
}

void *heap_new(Heap *heap, const Type *type, size_t size)
{
    assert(size >= sizeof(Object) && size <= UINT32_MAX);
    Object *object = heap_new_raw(heap, type, size);
    memset(object + 1, 0, size - sizeof *object);
    return object;
}

bool object_refuse_change(Eval *ev, const Object *object)
{
    const char *type = object->type->name;
    if (object->flags & OBJECT_FROZEN) {
        eval_fail(ev, "cannot change a frozen %s", type);
        return diag_fix(eval_diag(ev), "change a copy, made with %s(...)", type);
    }
    eval_fail(ev, "cannot change a %s while a loop runs over it", type);
    return diag_fix(eval_diag(ev), "loop over a copy, made with %s(...)", type);
}

typedef struct {
    Visitor visitor;
    Heap *frozen;
    Arena *scratch;
    VEC(Object *) unvisited; /* copies that still point at originals */
    IntMap copies;           /* by the original's address; only for a snapshot */
} Copier;

static Object *copy_object(Copier *copier, const Object *original)
{
    const Type *type = original->type;
    Object *copy;
    if (type == &string_type) {
        copy = value_pointer(string_new(copier->frozen, string_str(value_object(original))));
    } else if (type == &list_type || type == &tuple_type) {
        const List *list = (const List *)original;
        copy = value_pointer(sequence_new(copier->frozen, type, list->items, list->count));
    } else if (type == &dict_type) {
        copy = value_pointer(dict_copy(copier->frozen, (const Dict *)original));
    } else {
        copy = arena_copy(copier->frozen->arena, original, original->size);
        copy->flags = OBJECT_FROZEN | (original->flags & OBJECT_BOUND);
    }
    if (type->visit)
        vec_push(copier->scratch, &copier->unvisited, copy);
    return copy;
}

/* A string stays usable when it has moved, since it may be a program's constant: its bytes become
 * those of the copy, which lie right after the copy's header. */
static Value move_string(Copier *copier, String *string)
{
    if (!(string->object.flags & OBJECT_MOVED)) {
        string->ptr = ((String *)copy_object(copier, &string->object))->ptr;
        string->object.flags = OBJECT_MOVED;
    }
    return value_object(string->ptr - sizeof(String));
}

/* An object that has moved holds the address of its copy in place of its type. */
static void move_slot(Visitor *visitor, Value *slot)
{
    if (value_is_frozen(*slot))
        return;
    Copier *copier = (Copier *)visitor;
    Object *original = value_pointer(*slot);
    if (original->type == &string_type) {
        *slot = move_string(copier, (String *)original);
    } else if (original->flags & OBJECT_MOVED) {
        *slot = value_object(original->type);
    } else if (original->type->mask & (T_INT | T_FLOAT)) { /* may be a constant too */
        *slot = value_object(copy_object(copier, original));
    } else {
        *slot = value_object(copy_object(copier, original));
        original->type = value_pointer(*slot);
        original->flags |= OBJECT_MOVED;
    }
}

static void snapshot_slot(Visitor *visitor, Value *slot)
{
    if (value_is_frozen(*slot))
        return;
    Copier *copier = (Copier *)visitor;
    bool added;
    MapValue *copy = int_map_put(copier->scratch, &copier->copies, slot->bits, &added);
    if (added)
        copy->pointer = copy_object(copier, value_pointer(*slot));
    *slot = value_object(copy->pointer);
}

static Value copy_reachable(Value root, void (*visit)(Visitor *, Value *))
{
    if (value_is_frozen(root))
        return root;
    ArenaMark mark = scratch_begin(NULL);
    Copier copier = {.visitor = {visit}, .frozen = heap_frozen(), .scratch = mark.arena};
    visit(&copier.visitor, &root);
    while (copier.unvisited.count) {
        Object *copy = vec_pop(&copier.unvisited);
        copy->type->visit(copy, &copier.visitor);
    }
    arena_release(mark);
    return root;
}

Value heap_freeze(Value root)
{
    return copy_reachable(root, move_slot);
}

Value heap_snapshot(Value root)
{
    return copy_reachable(root, snapshot_slot);
}
