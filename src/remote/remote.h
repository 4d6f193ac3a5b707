/* The caches and the cluster of one build, as strategies. Nothing is started, opened or connected
 * until the first job comes, so a build with nothing to do pays nothing for them. */
#ifndef THYME_REMOTE_REMOTE_H
#define THYME_REMOTE_REMOTE_H

#include "exec/exec.h"
#include "remote/options.h"

typedef struct Remote Remote;

/* Checks the options, and keeps a copy of them. */
Remote *remote_new(const RemoteOptions *options, Diag *err);

SharedStrategies remote_strategies(Remote *remote);

/* Call when no job is left. Trims the disk cache, and warns if that fails. Takes NULL. */
void remote_free(Remote *remote);

#endif
