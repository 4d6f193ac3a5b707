/* What an executable or a test needs beyond its rule's own actions. */
#ifndef THYME_ANALYSIS_RULE_EXECUTABLE_H
#define THYME_ANALYSIS_RULE_EXECUTABLE_H

#include "analysis/rule/state.h"

/* Declares NAME.runfiles beside ctx->executable, with the action that lays it out. */
const File *executable_add_runfiles(RuleContext *ctx, Diag *err);

/* Reads `args`, `env` and the attributes of tests. The values lie in the rule's heap. */
MUST_USE bool executable_read_facts(RuleContext *ctx, RunFacts *facts, Diag *err);

#endif
