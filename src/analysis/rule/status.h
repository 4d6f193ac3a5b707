/* ctx.info_file and ctx.version_file. */
#ifndef THYME_ANALYSIS_RULE_STATUS_H
#define THYME_ANALYSIS_RULE_STATUS_H

#include "analysis/rule/context.h"

/* Each declares the action that writes the file. The plan keeps one of those that are the same. */
Value ctx_stable_status(RuleContext *ctx);
Value ctx_volatile_status(RuleContext *ctx);

#endif
