/* A spawn as an Action of the Remote Execution API, whose digest is its key in every cache. Nothing
 * in it depends on where the workspace or the output base lies.
 *
 * A cluster answers for its own tools. What a developer's machine makes also depends on the tools
 * of that machine, so it is stored under a second Action, salted with their digests. */
#ifndef THYME_REMOTE_ACTION_KEY_H
#define THYME_REMOTE_ACTION_KEY_H

#include "exec/strategy.h"
#include "remote/blob.h"

typedef struct ActionKey {
    Blob *command, *for_cluster, *for_host;
    Blobs folders; /* of the inputs */
} ActionKey;

/* Is computed once, in the job's arena. `default_properties` are NAME=VALUE, and count only for a
 * spawn that has none of its own. */
const ActionKey *action_key_of(Job *job, StrList default_properties);

#endif
