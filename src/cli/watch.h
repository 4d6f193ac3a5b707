/* --watch. A process analyses one request, so each build is a child with the same command line. It
 * leaves a list of what it depended on, and the parent, which never takes the lock, polls that. */
#ifndef THYME_CLI_WATCH_H
#define THYME_CLI_WATCH_H

#include "cli/invocation.h"

/* Whether this process is to be the parent. Refuses --watch on the command line of others. */
MUST_USE bool watch_is_wanted(const Invocation *inv, bool *is_wanted, Diag *err);

/* Returns only on Ctrl-C, or if it cannot start a build. Reports its own errors. */
ExitCode watch_run(const Invocation *inv);

/* Call first. Gives the list for a child to fill, and NULL in any other process. */
WatchList *watch_begin(void);

/* These do nothing unless there is such a list. `fault` is why the options could not be read, or
 * NULL. */
void watch_add_option_files(const Invocation *inv, const Diag *fault);
ExitCode watch_end(const Invocation *inv, ExitCode code);

#endif
