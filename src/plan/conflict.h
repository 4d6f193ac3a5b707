/* Outputs that cannot both exist. For the plan's writer. */
#ifndef THYME_PLAN_CONFLICT_H
#define THYME_PLAN_CONFLICT_H

#include "plan/plan.h"

/* Two actions make `output`. That is fine if they do the same; otherwise `err` says how they
 * differ. */
MUST_USE bool conflict_check_shared(const Plan *plan, ActionId first, ActionId second,
                                    FileId output, Diag *err);

/* Describes the fault that the output `inner` lies below the output `outer`. Returns false. */
bool conflict_nested(const Plan *plan, FileId outer, FileId inner, Diag *err);

/* Likewise for two outputs whose names differ only in case. */
bool conflict_of_case(const Plan *plan, FileId first, FileId second, Diag *err);

#endif
