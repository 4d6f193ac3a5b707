/* Reporting each failure once, by its cause, with the way to it from a requested target.
 *
 * A failed node has one Diag, however many of its dependencies failed. So each failed dependency
 * is also recorded here, and the report walks those records. */
#ifndef THYME_ANALYSIS_FAILURE_H
#define THYME_ANALYSIS_FAILURE_H

#include "base/map.h"
#include "graph/graph.h"

/* `from` cannot be analysed because `to` failed with `why`. Any thread. */
void failure_record(Task *task, NodeKey from, NodeKey to, const Diag *why);

/* Start with `{.arena = arena}`. */
typedef struct {
    Arena *arena;
    bool keep_going;

    /* Without keep_going, set by the first cause. A missing repository does not set it, so that
     * one run finds all that are missing. */
    bool must_stop;

    IntMap visited, reported;
} FailureReport;

/* Reports the causes behind the failed node, but not those that were reported before. */
void failure_report(FailureReport *report, Task *task, NodeKey failed, const Diag *why);

typedef VEC(Label) LabelChain;

/* "//a -> //b -> //c". Of a long chain it leaves out the middle. */
Str chain_text(Arena *arena, LabelChain chain);

#endif
