/* A sandbox is a forest of links in which a spawn finds its declared inputs and nothing else.
 * It hides files from relative paths; it does not confine a command that uses absolute ones. */
#ifndef THYME_EXEC_SANDBOX_H
#define THYME_EXEC_SANDBOX_H

#include "exec/forest.h"
#include "exec/strategy.h"
#include "os/process.h"

/* Adds the inputs, and the folders that the command needs. */
MUST_USE bool sandbox_lay_out(Job *job, Forest *forest);

/* Makes `root`, whatever it held, the execution root of this job alone. Errors go in job->err. */
MUST_USE bool sandbox_stage(Job *job, Str root);

/* Moves the outputs that were made to the real execution root. */
MUST_USE bool sandbox_collect(Job *job, Str root);

/* Lets the command write only to its sandbox, to scratch folders, and to `extra`. */
const OsIsolation *sandbox_isolation(Job *job, Str root, StrList extra);

#endif
