/* What the analyser keeps for one invocation. Private to this folder. */
#ifndef THYME_ANALYSIS_STATE_H
#define THYME_ANALYSIS_STATE_H

#include "analysis/config.h"
#include "base/map.h"
#include "graph/graph.h"
#include "os/thread.h"

#include <stdatomic.h>

typedef struct {
    const Config *top;         /* set once, before any target is analysed */
    Str instrumented_packages; /* likewise; see instrumentation.h */
    atomic_size_t target_count;

    OsMutex lock;       /* guards the rest */
    IntMap transitions; /* see transition.c */
    IntMap failures;    /* see failure.c */
} Analysis;

static inline Analysis *task_analysis(const Task *task)
{
    return task_context(task, CONTEXT_ANALYSIS);
}

/* A node key has room for one number, so a longer key, such as a list of aspects, is interned as
 * bytes and stands there by its id. The bytes may be unaligned: read them with memcpy. */
static inline uint32_t key_intern(const void *bytes, size_t size)
{
    return size ? sym_intern((Str){bytes, size}).id : 0;
}

static inline Str key_bytes(uint32_t id)
{
    return sym_str((Sym){id});
}

#endif
