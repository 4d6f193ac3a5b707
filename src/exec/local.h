/* The strategies that run a command on this machine: in a sandbox, or in the execution root.
 * Each running job blocks one worker thread, which has a folder of its own in OUTPUT_BASE/sandbox.
 * Threads start when they are first needed. */
#ifndef THYME_EXEC_LOCAL_H
#define THYME_EXEC_LOCAL_H

#include "exec/settings.h"
#include "exec/strategy.h"

typedef struct LocalRunner LocalRunner;

LocalRunner *local_runner_new(const Layout *layout, const ExecOptions *options);
Strategy *local_runner_strategy(LocalRunner *runner, Place place); /* not PLACE_CLUSTER */

/* Call when every job has finished. */
void local_runner_free(LocalRunner *runner);

#endif
