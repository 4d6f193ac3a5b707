/* What .bzl files see of rule analysis, and how a language adds to it. */
#ifndef THYME_ANALYSIS_RULE_API_H
#define THYME_ANALYSIS_RULE_API_H

#include "analysis/rule/context.h"
#include "load/load.h"

/* Defines DefaultInfo, OutputGroupInfo, RunEnvironmentInfo, InstrumentedFilesInfo, testing and
 * coverage_common. */
void rule_api_install(Loader *loader);

/* Makes the value of ctx.fragments.NAME, in ctx->heap or frozen. */
typedef Value (*FragmentMaker)(RuleContext *ctx);

/* Call it before the first load. A second call with the same name replaces the first. */
void rule_api_add_fragment(const char *name, FragmentMaker make);

#endif
