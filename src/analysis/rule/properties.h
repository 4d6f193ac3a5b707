/* exec_properties, which tell a cluster what kind of worker an action needs. */
#ifndef THYME_ANALYSIS_RULE_PROPERTIES_H
#define THYME_ANALYSIS_RULE_PROPERTIES_H

#include "analysis/rule/context.h"

/* The words of plan/property.h for an action of that exec group, as a list, or unset if there are
 * none. A later word overrides an earlier: the target's come after the platform's, and
 * "GROUP.NAME" after "NAME". */
Value ctx_exec_properties(RuleContext *ctx, Str group);

#endif
