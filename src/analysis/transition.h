/* Transitions written in Starlark. */
#ifndef THYME_ANALYSIS_TRANSITION_H
#define THYME_ANALYSIS_TRANSITION_H

#include "analysis/rule/context.h"

typedef struct {
    VEC(const Config *) configs; /* at least one */
    StrList keys; /* one for each, if the transition returned several by name or in a list */
} Branches;

/* Runs the transition for a rule with these attribute values, of which an unset one is hidden.
 * The result lasts as long as the process. If the transition reads no attribute, it runs once for
 * each configuration. */
const Branches *transition_apply(Task *task, const Transition *transition, const Config *config,
                                 const RuleClass *rule_class, const ResolvedAttr *attrs, Diag *err);

#endif
