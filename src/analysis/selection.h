/* Which targets a request builds and which tests it runs: patterns, test suites and filters. */
#ifndef THYME_ANALYSIS_SELECTION_H
#define THYME_ANALYSIS_SELECTION_H

#include "analysis/analysis.h"

typedef struct {
    const Target *target;
    bool is_explicit; /* named by a pattern of its own */
    bool runs;        /* as a test */
} Selected;

typedef struct {
    VEC(Selected) targets; /* each once, in the patterns' order */
    VEC(Diag) errors;      /* with keep_going */
} Selection;

MUST_USE bool selection_make(Task *task, Arena *arena, const AnalysisRequest *request,
                             Selection *out, Diag *err);

#endif
