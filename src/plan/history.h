/* The plans of the last few builds that had work to do: STATE/history/TIME-ID.plan. They are hard
 * links, so a build pays nothing for them, and `why` can compare a command with its earlier form.
 * The caller holds the output base's lock. */
#ifndef THYME_PLAN_HISTORY_H
#define THYME_PLAN_HISTORY_H

#include "base/layout.h"
#include "plan/plan.h"

enum { PLAN_HISTORY_LENGTH = 10 };

/* Only explanations depend on this, so a failure is none of the build's. */
void plan_history_add(const Layout *layout, const Plan *plan, int64_t time_ns);

StrList plan_history_paths(Arena *arena, const Layout *layout); /* newest first */

#endif
