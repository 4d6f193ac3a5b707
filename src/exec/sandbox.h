/* A sandbox is a forest of links in which a spawn finds its declared inputs and nothing else.
 * It hides files from relative paths; it does not confine a command that uses absolute ones. */
#ifndef THYME_EXEC_SANDBOX_H
#define THYME_EXEC_SANDBOX_H

#include "exec/strategy.h"

/* Makes `root`, whatever it held, the execution root of this job alone. Errors go in job->err. */
MUST_USE bool sandbox_stage(Job *job, Str root);

/* Moves the outputs that were made to the real execution root. */
MUST_USE bool sandbox_collect(Job *job, Str root);

#endif
