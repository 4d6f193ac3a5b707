/* InstrumentedFilesInfo: what each target adds to the coverage of the tests above it. */
#ifndef THYME_ANALYSIS_RULE_COVERAGE_H
#define THYME_ANALYSIS_RULE_COVERAGE_H

#include "analysis/rule/context.h"
#include "analysis/rule/products.h"

extern const Provider instrumented_files_info_provider;
extern const Type coverage_common_type;

/* Whether the configuration collects coverage, and whether the filter then takes this rule. */
bool ctx_collects_coverage(const RuleContext *ctx);
bool ctx_is_instrumented(const RuleContext *ctx);

/* These add to the InstrumentedFilesInfo that the rule makes later. Metadata, such as a .gcno file,
 * is seen by Starlark. Support files are only further inputs of the tests. A note is a line for
 * @bazel_tools//tools/test:collect_coverage.py, which explains them. */
void ctx_add_coverage_metadata(RuleContext *ctx, const File *file);
void ctx_add_coverage_support(RuleContext *ctx, Value files);
void ctx_add_coverage_note(RuleContext *ctx, const char *kind, Str first, Str second);

/* For a built-in rule; does nothing without coverage. Each list has spaces between its words. The
 * rule need not have all those attributes. `extensions` may be NULL for any. */
void ctx_provide_coverage(RuleContext *ctx, const char *source_attrs, const char *dependency_attrs,
                          const char *extensions);

/* For rule_run. A rule that has provided nothing passes on what its dependencies have, and a test
 * gets the files that list it all. */
MUST_USE bool coverage_finish_rule(RuleContext *ctx, RunFacts *facts, Diag *err);

#endif
