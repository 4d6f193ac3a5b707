/* One loop spread over the machine's cores. */
#ifndef THYME_BASE_PARALLEL_H
#define THYME_BASE_PARALLEL_H

#include "base/common.h"

typedef void (*ParallelBody)(void *context, size_t first, size_t end);

/* Calls `body` on ranges of at most `grain` that together cover [0, count), and returns when all
 * are done. The caller's thread takes part; a single range starts no other. */
void parallel_for(size_t count, size_t grain, ParallelBody body, void *context);

#endif
