/* What the language's operators do, for all operands. The VM has short cuts for the common ones. */
#ifndef THYME_STARLARK_VM_OPERATORS_H
#define THYME_STARLARK_VM_OPERATORS_H

#include "starlark/eval.h"

/* `in_place` is for `op=`, which changes a list or dict on its left. */
MUST_USE bool operator_binary(Eval *ev, BinaryOp op, bool in_place, Value left, Value right,
                              Value *result);
MUST_USE bool operator_unary(Eval *ev, char op, Value operand, Value *result); /* + - ~ */
MUST_USE bool operator_in(Eval *ev, Value item, Value collection, bool *result);

MUST_USE bool operator_index(Eval *ev, Value object, Value key, Value *result);
MUST_USE bool operator_set_index(Eval *ev, Value object, Value key, Value value);
MUST_USE bool operator_slice(Eval *ev, Value object, const Value bounds[3], Value *result);

/* Leaves `length` negative if the value has none. */
MUST_USE bool operator_length(Eval *ev, Value v, int64_t *length);

/* Follows the error that `v` is no collection: if it is a depset, adds the fix. Returns false. */
bool operator_explain_depset(Eval *ev, Value v);

#endif
