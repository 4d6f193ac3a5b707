/* Reading, from what a failed command printed, how its sandbox may have been in its way. */
#ifndef THYME_EXEC_SANDBOX_HINT_H
#define THYME_EXEC_SANDBOX_HINT_H

#include "exec/strategy.h"

/* Adds a note and a fix to job.err, if the output gives cause for them. Returns the path, from the
 * execution root, of a source that the command looked for but did not have, or an empty one. */
Str sandbox_hint(Job *job);

#endif
