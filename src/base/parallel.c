#include "base/parallel.h"

#include "os/machine.h"
#include "os/thread.h"

#include <stdatomic.h>

enum { MOST_HELPERS = 31 };

typedef struct {
    atomic_size_t next;
    size_t count, grain;
    ParallelBody body;
    void *context;
} Loop;

static void work(void *argument)
{
    Loop *loop = argument;
    for (size_t first; (first = atomic_fetch_add(&loop->next, loop->grain)) < loop->count;)
        loop->body(loop->context, first, MIN(first + loop->grain, loop->count));
}

void parallel_for(size_t count, size_t grain, ParallelBody body, void *context)
{
    assert(grain > 0);
    Loop loop = {.count = count, .grain = grain, .body = body, .context = context};
    size_t wanted = count > grain ? MIN((count - 1) / grain, os_core_count() - 1) : 0;

    /* A helper that cannot start leaves more for the others. */
    OsThread helpers[MOST_HELPERS];
    size_t started = 0;
    while (started < MIN(wanted, MOST_HELPERS) && !os_thread_start(work, &loop, &helpers[started]))
        started++;
    work(&loop);
    while (started > 0)
        os_thread_join(helpers[--started]);
}
