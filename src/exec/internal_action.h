/* The actions that Thyme carries out itself: writes, templates, links and runfiles trees. */
#ifndef THYME_EXEC_INTERNAL_ACTION_H
#define THYME_EXEC_INTERNAL_ACTION_H

#include "exec/build.h"

/* The outputs have been cleared, but for a runfiles tree. Appends to `extra`, observed, the other
 * files whose change would undo the work. Errors go in job.err. */
MUST_USE bool internal_action_run(Build *build, Task *task, StrList args, U32List inputs,
                                  FileEntries *extra);

/* Whether a runfiles action is to make its links, or only the manifest. */
bool internal_action_links_runfiles(const Build *build, const Task *task);

#endif
