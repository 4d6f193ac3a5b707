/* Equality, order and hashing, for callers that can report a fault. */
#ifndef THYME_STARLARK_VALUES_COMPARE_H
#define THYME_STARLARK_VALUES_COMPARE_H

#include "starlark/values/object.h"

/* Fails on values that are nested too deeply, as cyclic ones are. */
MUST_USE bool eval_equal(Eval *ev, Value a, Value b, bool *equal);

/* `order` is negative, zero or positive. */
MUST_USE bool eval_compare(Eval *ev, Value a, Value b, int *order);

/* Fails on what cannot be a dict's key. */
MUST_USE bool eval_hash(Eval *ev, Value v, uint32_t *hash);

/* A hash that agrees with value_equal, also for values that cannot be keys. */
uint32_t value_hash_content(Value v);

/* Fails unless nothing in `v` can change. Frozen lists and dicts cannot. */
MUST_USE bool eval_check_immutable(Eval *ev, Value v, const char *what);

#endif
