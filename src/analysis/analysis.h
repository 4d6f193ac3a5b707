/* The analysis phase as a whole: from target patterns to a plan. */
#ifndef THYME_ANALYSIS_ANALYSIS_H
#define THYME_ANALYSIS_ANALYSIS_H

#include "analysis/configured.h"
#include "load/load.h"
#include "plan/writer.h"

/* Becomes the graph's CONTEXT_ANALYSIS, and gives the loader this folder's Starlark names. */
void analysis_install(Task *root, Loader *loader);

typedef enum {
    GOAL_BUILD,
    GOAL_TEST, /* also marks the tests to run, after the test filters */
    GOAL_RUN,
    GOAL_QUERY, /* the patterns as they are: no filters, manual targets too, suites not expanded */
    GOAL_SOURCES, /* builds only what compiling needs: generated sources and headers */
    GOAL_WHEEL,   /* also records what each target gives a Python package */
} Goal;

typedef struct {
    StrList patterns;
    PackageId base; /* the working directory */
    Goal goal;
    bool keep_going;
} AnalysisRequest;

/* Reports each error once, by its cause, and returns false if there was any. With keep_going the
 * writer then still holds a plan of all that could be analysed. */
MUST_USE bool analysis_plan(Task *root, const AnalysisRequest *request, PlanWriter *writer);

size_t analysis_target_count(const Task *task); /* configured so far; any thread */

/* The configuration that the options ask for. */
const Config *analysis_top_config(Task *task, Diag *err);

/* Analyses one target, and waits for it. */
const Configured *analysis_get(Task *task, Label label, const Config *config, Diag *err);

#endif
