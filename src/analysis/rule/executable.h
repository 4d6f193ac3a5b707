/* What an executable or a test needs beyond its rule's own actions. */
#ifndef THYME_ANALYSIS_RULE_EXECUTABLE_H
#define THYME_ANALYSIS_RULE_EXECUTABLE_H

#include "analysis/rule/state.h"

/* Declares NAME.runfiles beside ctx->executable, with the action that lays it out. */
const File *executable_add_runfiles(RuleContext *ctx, Diag *err);

/* That tree, for an action to read before it is declared. */
const File *executable_runfiles_tree(const RuleContext *ctx);

/* Declares a further tree beside `program`, which holds that and `runfiles`. */
const File *executable_add_other_runfiles(RuleContext *ctx, const File *program,
                                          const Runfiles *runfiles, Diag *err);

/* Whatever runs the executable is then out of date when this file changes, as with a runfile. */
void executable_needs_host_file(RuleContext *ctx, const File *file);

/* Reads `args`, `env` and the attributes of tests. The values lie in the rule's heap. */
MUST_USE bool executable_read_facts(RuleContext *ctx, RunFacts *facts, Diag *err);

#endif
