/* Checking a cluster with one tiny action. */
#ifndef THYME_REMOTE_TRIAL_H
#define THYME_REMOTE_TRIAL_H

#include "remote/options.h"

/* Gives what the worker says of its system, such as "Linux x86_64". */
MUST_USE bool remote_try_cluster(Arena *arena, const RemoteOptions *options, Str *system,
                                 Diag *err);

#endif
