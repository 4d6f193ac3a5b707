/* The file `_repo_mapping` of a runfiles tree, by which a program turns the names that its code
 * uses for repositories into those of the tree's folders. Its lines are SOURCE,APPARENT,FOLDER: one
 * for each name by which a repository among the program's dependencies sees one that has runfiles.
 */
#ifndef THYME_ANALYSIS_RULE_REPO_MAPPING_H
#define THYME_ANALYSIS_RULE_REPO_MAPPING_H

#include "analysis/rule/context.h"
#include "load/load.h"

/* Writes it for the rule's executable and adds it to `runfiles`, unless modules are off. */
MUST_USE bool repo_mapping_add(RuleContext *ctx, Runfiles *runfiles, Diag *err);

/* The file that was written for the target, or NULL. */
const File *repo_mapping_file(Task *task, const Configured *target);

#endif
