/* The attribute values of one rule. Only those that differ from the class's take memory. */
#ifndef THYME_LOAD_RULE_VALUES_H
#define THYME_LOAD_RULE_VALUES_H

#include "load/package.h"
#include "starlark/eval.h"

typedef struct {
    Value value; /* unset for the default */
    bool is_given;
} RuleSlot;

/* `slots` has one for each attribute of the class. `macro` is the function that the BUILD file
 * called, or empty if it called the rule itself. */
const struct RuleValues *rule_values_pack(const RuleSlot *slots, size_t count, Sym macro);

/* Calls a computed default or an `outputs` function with the attributes that its parameters
 * name. */
MUST_USE bool rule_call_with_attrs(Eval *ev, const Target *rule, Value function, Value *result);

#endif
