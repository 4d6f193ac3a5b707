/* Running the implementation of a rule() or an aspect(). */
#ifndef THYME_ANALYSIS_RULE_STARLARK_RULE_H
#define THYME_ANALYSIS_RULE_STARLARK_RULE_H

#include "analysis/rule/context.h"

/* Calls it, and leaves what it returned in the context, as a built-in rule would. */
MUST_USE bool starlark_rule_analyse(RuleContext *ctx, Diag *err);

#endif
