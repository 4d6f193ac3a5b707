/* The plans of the last few requests, each with its seal: STATE/plans/KEY.plan and KEY.seal.
 * The caller holds the output base's lock. */
#ifndef THYME_CLI_PLAN_STORE_H
#define THYME_CLI_PLAN_STORE_H

#include "analysis/analysis.h"
#include "cli/invocation.h"

/* Covers all that a plan depends on besides the facts in its seal. */
MUST_USE bool plan_store_key(const Invocation *inv, const AnalysisRequest *request,
                             Fingerprint *key, Diag *err);

/* The verified plan of that request, or NULL if there is none whose seal holds. */
Plan *plan_store_find(const Layout *layout, Fingerprint key);

/* Saves the plan, frees the writer, and opens the plan. `finished` is the graph that made it, after
 * graph_finish. */
Plan *plan_store_add(const Layout *layout, Fingerprint key, PlanWriter *writer, Graph *finished,
                     Diag *err);

/* The same for a trial, or what a failed analysis leaves. No later command finds it. */
Plan *plan_store_add_unsealed(const Layout *layout, const char *name, PlanWriter *writer,
                              Diag *err);
void plan_store_drop_unsealed(const Layout *layout, const char *name);

Str plan_store_seal_path(const Layout *layout, Fingerprint key);
Str plan_store_dir(const Layout *layout);

#endif
