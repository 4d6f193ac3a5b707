/* Describing the outputs of a finished job, for a cache. */
#ifndef THYME_REMOTE_CAPTURE_H
#define THYME_REMOTE_CAPTURE_H

#include "exec/strategy.h"
#include "remote/blob.h"
#include "remote/messages.h"

/* The worker's name in a result that a developer's machine made is this, and SpawnResult.host_files
 * as a hash. */
#define CAPTURE_WORKER_PREFIX "thyme "

/* Appends the blobs that the result names. NULL if the outputs cannot be kept: one is unreadable,
 * or a link to a folder of this machine. */
PbActionResult *capture_result(Job *job, Blobs *blobs);

/* Whether a link at `path` leads to a place below the execution root, going by its text. */
bool link_stays_inside(Arena *arena, Str path, Str text);

#endif
