#include "starlark/depset.h"

#include "base/map.h"
#include "starlark/lib/universe.h"
#include "starlark/values/compare.h"
#include "starlark/values/list.h"
#include "starlark/values/repr.h"
#include "starlark/values/text.h"

/* How a depset was made, which decides where the old `+` puts what it adds. */
typedef enum {
    MADE_OF_PARTS, /* by a rule, or with `direct` or `transitive` */
    MADE_OF_LIST,  /* depset([...]) */
    MADE_BY_UNION, /* two more parts follow the children: all added depsets, all added items */
} Making;

typedef struct {
    Object object;
    const Type *item_type; /* NULL only in the empty depsets */
    uint16_t order, making;
    uint32_t hash;
    uint32_t item_count, child_count;
    Value parts[]; /* the items, then the children */
} Depset;

static const Type depset_type;

static const char *const order_names[] = {
    [ORDER_DEFAULT] = "default",
    [ORDER_POSTORDER] = "postorder",
    [ORDER_PREORDER] = "preorder",
    [ORDER_TOPOLOGICAL] = "topological",
};

Value depset_empty(DepsetOrder order)
{
    static const Depset by_default = {OBJECT_STATIC(&depset_type), .order = ORDER_DEFAULT};
    static const Depset post = {OBJECT_STATIC(&depset_type), .order = ORDER_POSTORDER};
    static const Depset pre = {OBJECT_STATIC(&depset_type), .order = ORDER_PREORDER};
    static const Depset topological = {OBJECT_STATIC(&depset_type), .order = ORDER_TOPOLOGICAL};
    static const Depset *const empties[] = {&by_default, &post, &pre, &topological};
    return value_object(empties[order]);
}

bool value_is_depset(Value v)
{
    return value_as(v, &depset_type);
}

static const Depset *as_depset(Value depset)
{
    if (!value_is_set(depset))
        depset = depset_empty(ORDER_DEFAULT);
    assert(value_is_depset(depset));
    return value_pointer(depset);
}

bool depset_is_empty(Value depset)
{
    return !as_depset(depset)->item_type;
}

DepsetOrder depset_order(Value depset)
{
    return as_depset(depset)->order;
}

const Type *depset_item_type(Value depset)
{
    return as_depset(depset)->item_type;
}

ValueSpan depset_items(Value depset)
{
    const Depset *node = as_depset(depset);
    return (ValueSpan){node->parts, node->item_count};
}

ValueSpan depset_children(Value depset)
{
    const Depset *node = as_depset(depset);
    return (ValueSpan){node->parts + node->item_count, node->child_count};
}

/* ---- Sets of values ---- */

typedef struct {
    Value value;
    uint32_t hash;
} SeenSlot;

/* The values met in one walk. It is never iterated, so addresses may serve as hashes. */
typedef struct {
    Arena *arena;
    SeenSlot *slots;
    size_t count, capacity;
} SeenSet;

static SeenSlot *seen_slot(const SeenSet *seen, Value v, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        SeenSlot *slot = &seen->slots[at & (seen->capacity - 1)];
        if (!value_is_set(slot->value) || (slot->hash == hash && value_equal(slot->value, v)))
            return slot;
    }
}

static void seen_grow(SeenSet *seen)
{
    SeenSet old = *seen;
    seen->capacity = MAX(32, 4 * old.capacity);
    seen->slots = ARENA_ARRAY(seen->arena, SeenSlot, seen->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        if (value_is_set(old.slots[i].value))
            *seen_slot(seen, old.slots[i].value, old.slots[i].hash) = old.slots[i];
    }
}

/* True if `v` is new. */
static bool seen_add(SeenSet *seen, Value v)
{
    if (2 * seen->count >= seen->capacity)
        seen_grow(seen);
    uint32_t hash = value_type(v)->equal ? value_hash_content(v) : hash_mix(0, v.bits);
    SeenSlot *slot = seen_slot(seen, v, hash);
    if (value_is_set(slot->value))
        return false;
    *slot = (SeenSlot){v, hash};
    seen->count++;
    return true;
}

/* ---- Making ---- */

/* A topological node is walked backwards, which would otherwise keep the last of equal parts. */
static void drop_repeated_parts(Heap *heap, Depset *node)
{
    ArenaMark mark = scratch_begin(heap->arena);
    SeenSet items = {mark.arena}, children = {mark.arena};
    size_t item_count = node->item_count, total = item_count + node->child_count, kept = 0;
    for (size_t i = 0; i < total; i++) {
        if (seen_add(i < item_count ? &items : &children, node->parts[i]))
            node->parts[kept++] = node->parts[i];
    }
    node->item_count = (uint32_t)items.count;
    node->child_count = (uint32_t)children.count;
    arena_release(mark);
}

Value depset_new(Heap *heap, DepsetOrder order, const Value *items, size_t item_count,
                 const Value *children, size_t child_count)
{
    size_t kept = 0;
    Value last = VALUE_UNSET;
    for (size_t i = 0; i < child_count; i++) {
        if (!depset_is_empty(children[i]) && !value_same(children[i], last)) {
            last = children[i];
            kept++;
        }
    }
    if (item_count == 0 && kept == 0)
        return depset_empty(order);
    if (item_count == 0 && kept == 1 && depset_order(last) == order)
        return last;

    size_t size = sizeof(Depset) + (item_count + kept) * sizeof(Value);
    Depset *node = heap_new_raw(heap, &depset_type, size);
    node->item_type = item_count ? value_type(items[0]) : depset_item_type(last);
    node->order = order;
    node->making = MADE_OF_PARTS;
    node->hash = item_count ? value_hash_content(items[0]) : 0;
    node->item_count = (uint32_t)item_count;
    node->child_count = 0;
    if (item_count)
        memcpy(node->parts, items, item_count * sizeof(Value));
    last = VALUE_UNSET;
    for (size_t i = 0; i < child_count; i++) {
        if (!depset_is_empty(children[i]) && !value_same(children[i], last)) {
            last = node->parts[item_count + node->child_count++] = children[i];
            node->hash = hash_mix(node->hash, as_depset(last)->hash);
        }
    }
    if (order == ORDER_TOPOLOGICAL && (item_count > 1 || kept > 2))
        drop_repeated_parts(heap, node);
    return value_object(node);
}

void depset_add(DepsetBuilder *builder, Value item)
{
    vec_push(builder->arena, &builder->items, item);
}

void depset_add_child(DepsetBuilder *builder, Value depset)
{
    if (!depset_is_empty(depset))
        vec_push(builder->arena, &builder->children, depset);
}

Value depset_build(const DepsetBuilder *builder, Heap *heap, DepsetOrder order)
{
    return depset_new(heap, order, builder->items.items, builder->items.count,
                      builder->children.items, builder->children.count);
}

static bool check_item_type(Eval *ev, const Type **common, const Type *type)
{
    if (*common && *common != type && strcmp((*common)->name, type->name) != 0)
        return eval_fail(ev, "a depset's items have one type, so %s cannot join %s", type->name,
                         (*common)->name);
    *common = type;
    return true;
}

static bool check_child(Eval *ev, DepsetOrder order, const Type **common, Value child)
{
    if (!value_is_depset(child))
        return eval_fail(ev, "'transitive' must hold only depsets, not %s", value_type_name(child));
    const Depset *node = as_depset(child);
    if (!node->item_type)
        return true;
    if (order != node->order && order != ORDER_DEFAULT && node->order != ORDER_DEFAULT)
        return eval_fail(ev, "a depset of order '%s' cannot contain one of order '%s'",
                         order_names[order], order_names[node->order]);
    return check_item_type(ev, common, node->item_type);
}

static bool check_immutable(Eval *ev, Value item)
{
    return starlark_era_has(ERA_DEPSET_HOLDS_MUTABLE) ||
           eval_check_immutable(ev, item, "a depset") ||
           starlark_era_explain(ERA_DEPSET_HOLDS_MUTABLE, eval_diag(ev));
}

bool depset_new_checked(Eval *ev, DepsetOrder order, ValueSpan items, ValueSpan children,
                        Value *result)
{
    const Type *common = NULL;
    for (size_t i = 0; i < items.count; i++) {
        const Type *type = value_type(items.items[i]);
        if (type->mask & (T_LIST | T_DICT))
            return eval_fail(ev, "a depset cannot hold a %s", type->name);
        if (!check_immutable(ev, items.items[i]) || !check_item_type(ev, &common, type))
            return false;
    }
    for (size_t i = 0; i < children.count; i++) {
        if (!check_child(ev, order, &common, children.items[i]))
            return false;
    }
    *result =
        depset_new(eval_heap(ev), order, items.items, items.count, children.items, children.count);
    return true;
}

static bool parse_order(Eval *ev, Value name, DepsetOrder *order)
{
    for (size_t i = 0; i < ARRAY_LEN(order_names); i++) {
        *order = (DepsetOrder)i;
        if (!value_is_set(name) || str_is(string_text(name), order_names[i]))
            return true;
    }
    eval_fail(ev, "a depset cannot have the order %s", eval_brief(ev, name));
    return diag_fix(eval_diag(ev),
                    "use \"default\", \"postorder\", \"preorder\" or \"topological\"");
}

enum { NEW_FIRST, NEW_ORDER, NEW_DIRECT, NEW_ITEMS, NEW_TRANSITIVE };

static bool construct(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    DepsetOrder order;
    ValueSpan items = {0}, children = sequence_items(args[NEW_TRANSITIVE]);
    if (!parse_order(ev, args[NEW_ORDER], &order))
        return false;
    if (value_is_given(args[NEW_FIRST]) + value_is_given(args[NEW_DIRECT]) +
            value_is_given(args[NEW_ITEMS]) >
        1)
        return eval_fail(ev, "depset() got two values for 'direct'");
    Value first = value_is_given(args[NEW_ITEMS]) ? args[NEW_ITEMS] : args[NEW_FIRST];
    if (value_is_given(first) && value_is_depset(first)) {
        if (starlark_era_has(ERA_DEPSET_ITEMS) && !children.count)
            return depset_new_checked(ev, order, items, (ValueSpan){&first, 1}, result);
        eval_fail(ev, "the argument 'direct' of depset() must be list or tuple, not depset");
        diag_fix(eval_diag(ev), "pass it as transitive = [...]");
        return !children.count && starlark_era_explain(ERA_DEPSET_ITEMS, eval_diag(ev));
    }
    Value direct = value_is_given(first) ? first : args[NEW_DIRECT];
    if ((value_is_given(direct) && !eval_items(ev, direct, &items)) ||
        !depset_new_checked(ev, order, items, children, result))
        return false;
    if (items.count && value_is_given(first) && !value_is_given(args[NEW_TRANSITIVE]))
        ((Depset *)value_pointer(*result))->making = MADE_OF_LIST;
    return true;
}

enum { T_ITEMS = T_SEQUENCE | T_RANGE | T_NONE };

const Builtin depset_functions[] = {
    {"depset", construct,
     (const Param[]){
         [NEW_FIRST] = {"x", T_ITEMS | T_DEPSET, P_POSITIONAL},
         [NEW_ORDER] = {"order", T_STRING},
         [NEW_DIRECT] = {"direct", T_ITEMS, P_NAMED},
         [NEW_ITEMS] = {"items", T_ITEMS | T_DEPSET, P_NAMED, .era = ERA_DEPSET_ITEMS},
         [NEW_TRANSITIVE] = {"transitive", T_SEQUENCE | T_NONE, P_NAMED},
         {0},
     }},
    {0},
};

/* ---- The old `+` ---- */

/* Bazel's sum has as its children all depsets that were ever added, and as its items all lists.
 * It copies both each time. Here each is a chain of its own, which flattens alike. */
static bool unite(Eval *ev, Value left, Value right, Value *result)
{
    const Depset *old = as_depset(left);
    DepsetOrder order = old->order;
    Value chains[2] = {VALUE_UNSET, VALUE_UNSET}; /* depsets, items */
    if (old->making == MADE_BY_UNION)
        memcpy(chains, old->parts + old->child_count, sizeof chains);
    else
        chains[old->making == MADE_OF_LIST] = left;

    bool is_list = !value_is_depset(right);
    Value checked;
    if ((is_list && !depset_new_checked(ev, order, list_span(right), (ValueSpan){0}, &right)) ||
        !depset_new_checked(ev, order, (ValueSpan){0}, (ValueSpan){(Value[]){left, right}, 2},
                            &checked))
        return false;
    *result = checked;
    if (depset_is_empty(checked))
        return true;
    chains[is_list] =
        depset_new(eval_heap(ev), order, NULL, 0, (Value[]){chains[is_list], right}, 2);

    Depset *sum = heap_new(eval_heap(ev), &depset_type, sizeof *sum + 4 * sizeof(Value));
    *sum = (Depset){sum->object, depset_item_type(checked), order, MADE_BY_UNION,
                    as_depset(checked)->hash};
    bool items_lead = order == ORDER_PREORDER || order == ORDER_TOPOLOGICAL;
    for (size_t i = 0; i < 2; i++) {
        chains[i] = value_object(as_depset(chains[i]));
        if (!depset_is_empty(chains[i != items_lead]))
            sum->parts[sum->child_count++] = chains[i != items_lead];
    }
    memcpy(sum->parts + sum->child_count, chains, sizeof chains);
    *result = value_object(sum);
    return true;
}

static bool depset_binary(Eval *ev, BinaryOp op, Value left, Value right, Value *result)
{
    bool applies = (op == OP_ADD || op == OP_OR) && value_is_depset(left) &&
                   value_has_type(right, T_DEPSET | T_SEQUENCE);
    return !applies || !starlark_era_has(ERA_DEPSET_UNION) || unite(ev, left, right, result);
}

static bool method_union(Eval *ev, Value self, const Value *args, Value *result)
{
    return unite(ev, self, args[0], result);
}

/* ---- Flattening ---- */

typedef struct {
    const Depset *node;
    size_t children_done;
} Visit;

static void yield_items(const Depset *node, SeenSet *seen, Arena *arena, ValueList *out)
{
    bool backwards = node->order == ORDER_TOPOLOGICAL;
    vec_reserve(arena, out, node->item_count);
    for (size_t i = 0; i < node->item_count; i++) {
        Value item = node->parts[backwards ? node->item_count - 1 - i : i];
        if (seen_add(seen, item))
            out->items[out->count++] = item;
    }
}

ValueList depset_flatten(Arena *arena, Value depset)
{
    ValueList out = {0};
    if (depset_is_empty(depset))
        return out;
    ArenaMark mark = scratch_begin(arena);
    SeenSet seen = {mark.arena};
    IntMap entered = {0};
    VEC(Visit) path = {0};
    vec_push(mark.arena, &path, (Visit){as_depset(depset)});
    while (path.count) {
        const Depset *node = vec_last(&path).node;
        size_t done = vec_last(&path).children_done++;
        if (done == (node->order == ORDER_PREORDER ? 0 : node->child_count))
            yield_items(node, &seen, arena, &out);
        if (done == node->child_count) {
            path.count--;
            continue;
        }
        size_t next = node->order == ORDER_TOPOLOGICAL ? node->child_count - 1 - done : done;
        Value child = node->parts[node->item_count + next];
        if (int_map_add(mark.arena, &entered, child.bits))
            vec_push(mark.arena, &path, (Visit){value_pointer(child)});
    }
    arena_release(mark);
    if (depset_order(depset) == ORDER_TOPOLOGICAL)
        values_reverse(out.items, out.count);
    return out;
}

/* ---- The type ---- */

static bool method_to_list(Eval *ev, Value self, UNUSED const Value *args, Value *result)
{
    ArenaMark mark = scratch_begin(NULL);
    ValueList items = depset_flatten(mark.arena, self);
    *result = list_new(eval_heap(ev), items.items, items.count);
    arena_release(mark);
    return true;
}

static void depset_visit(void *self, Visitor *visitor)
{
    Depset *node = self;
    size_t chains = node->making == MADE_BY_UNION ? 2 : 0;
    for (size_t i = 0; i < (size_t)node->item_count + node->child_count + chains; i++)
        visitor->visit(visitor, &node->parts[i]);
}

static void depset_repr(Value self, Buf *out)
{
    Arena arena = {0}; /* not scratch, in which `out` may grow */
    ValueList items = depset_flatten(&arena, self);
    buf_add(out, STR("depset(["));
    repr_items((ValueSpan){items.items, items.count}, out);
    buf_add_char(out, ']');
    if (depset_order(self) != ORDER_DEFAULT)
        buf_format(out, ", order = \"%s\"", order_names[depset_order(self)]);
    buf_add_char(out, ')');
    arena_free(&arena);
}

static bool depset_truth(Value self)
{
    return !depset_is_empty(self);
}

static uint32_t depset_hash(Value self)
{
    return as_depset(self)->hash;
}

static const Type depset_type = {
    .name = "depset",
    .methods =
        (const Builtin[]){
            {"to_list", method_to_list},
            {"union", method_union,
             (const Param[]){{"new_elements", T_SEQUENCE | T_DEPSET, P_OPERAND}, {0}},
             ERA_DEPSET_UNION},
            {0},
        },
    .binary = depset_binary,
    .visit = depset_visit,
    .repr = depset_repr,
    .truth = depset_truth,
    .hash = depset_hash,
    .mask = T_DEPSET,
};
