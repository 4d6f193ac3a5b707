/* Downloads as this invocation's flags and environment set them up. */
#ifndef THYME_REPO_NETWORK_H
#define THYME_REPO_NETWORK_H

#include "graph/graph.h"
#include "net/download.h"

const NetConfig *repo_net_config(Task *task, Diag *err);
Str repo_cache_dir(Task *task); /* empty if the repository cache is off */

/* Reads a small file such as a registry's into the arena. If the source answers that it has no such
 * file, that is no failure and `*found` is false. `checksum` may be NULL; with one, the repository
 * cache serves. A file: URL is read through the Task, and works with downloads off. */
MUST_USE bool repo_read_url(Task *task, Arena *arena, Str url, const Checksum *checksum, Str *text,
                            bool *found, Diag *err);

#endif
