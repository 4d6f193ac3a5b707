/* What a rule leaves behind for the plan. All of it is frozen. */
#ifndef THYME_ANALYSIS_RULE_PRODUCTS_H
#define THYME_ANALYSIS_RULE_PRODUCTS_H

#include "action/stored.h"

/* How to start an executable or a test, as in PlanTarget. */
typedef struct {
    Value args, env, exec_info; /* lists of strings */
    Value coverage_inputs;      /* a depset, with the manifest; unset without coverage */
    const File *coverage_manifest;
    Sym size, timeout;
    uint32_t shard_count;
    bool flaky;
} RunFacts;

typedef struct RuleProducts {
    const Action *actions;
    const RunFacts *run; /* NULL unless the rule is executable or a test */
} RuleProducts;

#endif
