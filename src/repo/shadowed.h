/* Patches that a built-in repository makes void. */
#ifndef THYME_REPO_SHADOWED_H
#define THYME_REPO_SHADOWED_H

#include "repo/definition.h"

/* Warns of each file that the definition's `patches` change and the overlay hides. It reads the
 * patches without running the rule, which may never run. */
void shadowed_report(Task *task, const RepoDef *def);

#endif
