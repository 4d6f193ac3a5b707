/* Depsets: immutable sets that share their parts.
 *
 * Flattening gives Bazel's order. It walks depth first, enters each node once and keeps the first
 * of equal items. A node yields, by its own order:
 *     default, postorder   its children, then its items
 *     preorder             its items, then its children
 *     topological          its children backwards, then its items backwards
 * If the root is topological, the result is then reversed. A topological node drops its own
 * repeated items and children when it is made. */
#ifndef THYME_STARLARK_DEPSET_H
#define THYME_STARLARK_DEPSET_H

#include "starlark/value.h"

typedef enum { ORDER_DEFAULT, ORDER_POSTORDER, ORDER_PREORDER, ORDER_TOPOLOGICAL } DepsetOrder;

/* For callers that know the items to be hashable and of one type, and the orders to agree.
 * Unset and empty children are dropped. With no items and one child of the same order, the result
 * is that child. */
Value depset_new(Heap *heap, DepsetOrder order, const Value *items, size_t item_count,
                 const Value *children, size_t child_count);
Value depset_empty(DepsetOrder order); /* frozen */

/* The same with Starlark's checks, for values that a user supplied. */
MUST_USE bool depset_new_checked(Eval *ev, DepsetOrder order, ValueSpan items, ValueSpan children,
                                 Value *result);

bool value_is_depset(Value v);

/* All of these take VALUE_UNSET as an empty depset. */
bool depset_is_empty(Value depset);
DepsetOrder depset_order(Value depset);
const Type *depset_item_type(Value depset); /* NULL if it is empty */
ValueSpan depset_items(Value depset);       /* of this node alone, as given */
ValueSpan depset_children(Value depset);
ValueList depset_flatten(Arena *arena, Value depset);

/* Gathers the parts of a depset in an arena. Start with `{.arena = arena}`. */
typedef struct {
    Arena *arena;
    ValueList items, children;
} DepsetBuilder;

void depset_add(DepsetBuilder *builder, Value item);
void depset_add_child(DepsetBuilder *builder, Value depset);
Value depset_build(const DepsetBuilder *builder, Heap *heap, DepsetOrder order);

#endif
