/* Past these an evaluation is refused with the error "starlark-limit". docs/starlark.md lists
 * them for users. */
#ifndef THYME_STARLARK_LIMITS_H
#define THYME_STARLARK_LIMITS_H

#include "starlark/eval.h"

enum {
    LIMIT_SYNTAX_NESTING = 500,
    LIMIT_ARGUMENTS = 10000, /* written out in one call */
    LIMIT_VALUE_NESTING = 1000,
    LIMIT_CALL_DEPTH = 1000,
    LIMIT_INT_BITS = 1 << 16,
    LIMIT_STRING_BYTES = 1 << 28,
    LIMIT_SEQUENCE_ITEMS = 1 << 27,
};

#define LIMIT_MEMORY_BYTES ((size_t)4 << 30)

/* Like eval_fail, for a limit. */
bool eval_fail_limit(Eval *ev, const char *format, ...) PRINTF_LIKE(2);
bool eval_fail_nesting(Eval *ev);

/* Whatever can make a value much larger than its operands asks one of these first. */
MUST_USE bool eval_allow_bytes(Eval *ev, uint64_t bytes);
MUST_USE bool eval_allow_string(Eval *ev, uint64_t len);
MUST_USE bool eval_allow_items(Eval *ev, uint64_t count);

#endif
