/* OsIsolation by Linux's namespaces: one for mounts, one for the network if that is blocked, and
 * for all but root one for users, which gives the right to make the others. There is none for
 * process ids, as the keeper already ends all that a command leaves behind. */
#ifndef THYME_OS_POSIX_ISOLATION_H
#define THYME_OS_POSIX_ISOLATION_H

#include "os/process.h"

/* For a child between vfork and exec. Sets errno if it fails. */
bool isolation_enter(const OsIsolation *isolation);

#endif
