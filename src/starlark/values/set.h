/* Sets, which Bazel has from 8.1 on. One keeps its items in order, as the keys of a dict. */
#ifndef THYME_STARLARK_VALUES_SET_H
#define THYME_STARLARK_VALUES_SET_H

#include "starlark/values/object.h"

extern const Type set_type;
extern const Builtin set_functions[];

size_t set_count(Value set);

/* `|`, `&`, `-` and `^` of two sets. Leaves `result` unset for another operator. */
MUST_USE bool set_binary(Eval *ev, BinaryOp op, bool in_place, Value left, Value right,
                         Value *result);

#endif
