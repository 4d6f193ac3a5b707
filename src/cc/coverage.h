/* What the C++ rules add for coverage. Without --collect_code_coverage, these do nothing. */
#ifndef THYME_CC_COVERAGE_H
#define THYME_CC_COVERAGE_H

#include "cc/toolchain/features.h"

/* Whether a built-in rule's objects are measured: it passes the filter, or a direct dependency
 * does, whose headers may have code. */
bool cc_is_instrumented(const RuleContext *ctx);

/* Provides InstrumentedFilesInfo, with the tools that read this toolchain's counts. */
void cc_provide_coverage(RuleContext *ctx, const CcFeatures *features);

#endif
