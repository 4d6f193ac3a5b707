/* Visits each node of the build's graph once all that it needs is done, and runs the commands that
 * are not up to date: the longest remaining path first, within the jobs and resources. */
#ifndef THYME_EXEC_SCHEDULER_H
#define THYME_EXEC_SCHEDULER_H

#include "exec/build.h"

/* No command is running when this returns. False means that the build could not be carried out. */
MUST_USE bool scheduler_run(Build *build, Diag *err);

#endif
