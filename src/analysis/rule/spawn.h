/* What the rules that run tools have in common. */
#ifndef THYME_ANALYSIS_RULE_SPAWN_H
#define THYME_ANALYSIS_RULE_SPAWN_H

#include "analysis/rule/context.h"

/* Adds all that a tool needs to run: its files, its executable and its runfiles. */
void spawn_add_tool(DepsetBuilder *inputs, const Configured *tool);

/* Registers an action that writes a file. */
MUST_USE bool ctx_write(RuleContext *ctx, const File *output, Str content, bool executable,
                        Diag *err);

#endif
