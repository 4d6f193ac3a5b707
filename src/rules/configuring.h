/* The rules that describe configurations, platforms and toolchains. */
#ifndef THYME_RULES_CONFIGURING_H
#define THYME_RULES_CONFIGURING_H

#include "analysis/rule/context.h"

extern const RuleDef config_setting_rule;
extern const RuleDef constraint_setting_rule, constraint_value_rule, platform_rule;
extern const RuleDef toolchain_type_rule, toolchain_rule;

/* A list of the ConstraintValueInfos in an attribute. Fails if two are of one setting. */
MUST_USE bool ctx_constraints(RuleContext *ctx, size_t attr, Value *list, Diag *err);

#endif
