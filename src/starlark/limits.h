/* Past these an evaluation is refused with the error "starlark-limit". docs/limits.md lists them
 * for users. */
#ifndef THYME_STARLARK_LIMITS_H
#define THYME_STARLARK_LIMITS_H

#include "starlark/eval.h"

enum {
    LIMIT_SYNTAX_NESTING = 500,
    LIMIT_ARGUMENTS = 10000, /* written out in one call */
    LIMIT_VALUE_NESTING = 1000,
    LIMIT_VALUE_PARTS = 1 << 28, /* met in one comparison; a shared part counts each time */
    LIMIT_CALL_DEPTH = 1000,
    LIMIT_STEPS = 500000000, /* turns of loops, and calls of Starlark functions */
    LIMIT_INT_BITS = 1 << 16,
    LIMIT_STRING_BYTES = 1 << 28,
    LIMIT_SEQUENCE_ITEMS = 1 << 27,
};

#define LIMIT_MEMORY_BYTES ((size_t)4 << 30)

void eval_set_step_limit(Eval *ev, uint32_t steps); /* before it runs */

/* Like eval_fail, for a limit. */
bool eval_fail_limit(Eval *ev, const char *format, ...) PRINTF_LIKE(2);
bool eval_fail_nesting(Eval *ev);
bool eval_fail_steps(Eval *ev);

/* Whatever can make a value much larger than its operands asks one of these first. */
MUST_USE bool eval_allow_bytes(Eval *ev, uint64_t bytes);
MUST_USE bool eval_allow_string(Eval *ev, uint64_t len);
MUST_USE bool eval_allow_items(Eval *ev, uint64_t count);

#endif
