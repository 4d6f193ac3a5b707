/* Finding the target that has a source file, for an action that failed without it. */
#ifndef THYME_CLI_HOLDER_H
#define THYME_CLI_HOLDER_H

#include "cli/invocation.h"

/* Gives `err` the fix. It loads the file's package, which a plan need not have had a part of.
 * `path` is from the execution root. */
void holder_suggest(Invocation *inv, Str path, Diag *err);

#endif
