/* The Starlark values that stand for a running rule or a part of it: `ctx`, `ctx.actions` and the
 * like. One that a rule leaves in its providers is frozen with them, and is then of no use. */
#ifndef THYME_ANALYSIS_RULE_HANDLE_H
#define THYME_ANALYSIS_RULE_HANDLE_H

#include "analysis/rule/state.h"

typedef struct {
    Object header;
    RuleContext *ctx;
    size_t index; /* as its type wishes */
} Handle;

Value handle_new(RuleContext *ctx, const Type *type, size_t index);

/* These two give NULL if the rule has returned; the second then calls eval_fail. */
const Handle *handle_if_live(Value handle);
RuleContext *handle_context(Eval *ev, Value handle);

size_t handle_index(Value handle);

/* An attribute that is made on first use. `make` returns VALUE_UNSET after eval_fail. */
typedef struct {
    const char *name;
    Value (*make)(RuleContext *ctx);
} Member;

/* For a Type's hooks. A table ends with a row that has no name. */
MUST_USE bool members_get(Eval *ev, Value handle, const Member *table, Sym name, Value *result);
void members_names(const Member *table, Arena *arena, StrList *names);

/* Keeps values by the address of what they are made from. Recall gives VALUE_UNSET at first. */
Value ctx_recall(const RuleContext *ctx, const void *key);
Value ctx_remember(RuleContext *ctx, const void *key, Value value);

/* Checks that `dict` is None, unset, or maps strings to strings. */
MUST_USE bool check_string_dict(Eval *ev, Value dict, const char *what);

#endif
