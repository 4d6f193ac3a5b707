/* Describing a task to the strategies that cannot see this machine. */
#ifndef THYME_EXEC_STAGING_H
#define THYME_EXEC_STAGING_H

#include "exec/build.h"

/* Fills the part of a prepared spawn that only they need, or fills job.err. */
MUST_USE bool staging_describe(Build *build, Task *task);

/* Sets SpawnResult.host_files from the files that the task was found to read, which are those from
 * `first` on. False if its result is a cached one, from a machine where they were different. */
bool staging_suits_host(Build *build, Task *task, FileEntries files, size_t first);

#endif
