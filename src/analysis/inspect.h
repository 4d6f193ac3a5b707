/* The configured graph, for queries. Analysis keeps only what a build needs, so the rest is worked
 * out again on request. */
#ifndef THYME_ANALYSIS_INSPECT_H
#define THYME_ANALYSIS_INSPECT_H

#include "analysis/target.h"

typedef struct {
    const Target *target; /* as written, so perhaps an alias */
    NodeKey key;          /* without aspects */
    size_t attr;          /* NO_ATTR for a toolchain, a platform or an output's rule */
    bool is_condition;    /* a key of select() */
} InspectedEdge;

typedef struct {
    const Configured *configured;
    const Config *config; /* after its own transition; NULL for source files and package groups */
    const Value *attrs;   /* of a rule, with select() resolved */
    const InspectedEdge *edges; /* one target may be in several */
    size_t edge_count;
} Inspection;

/* Analyses the target if need be. `key` is from target_key_of or from an edge. The result lasts as
 * long as the process, and is made anew on each call. */
const Inspection *analysis_inspect(Task *task, NodeKey key, Diag *err);

#endif
