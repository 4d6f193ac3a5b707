/* How an action of one plan differs from its counterpart in another. */
#ifndef THYME_TOOLS_EXPLAIN_ACTION_DIFF_H
#define THYME_TOOLS_EXPLAIN_ACTION_DIFF_H

#include "base/json.h"
#include "plan/plan.h"
#include "tools/explain/words.h"

typedef struct {
    const Plan *plan;
    ActionId id;
} ActionOfPlan;

typedef enum {
    PART_COMMAND,
    PART_ENVIRONMENT,
    PART_INPUTS,
    PART_OUTPUTS,
    PART_REQUIREMENTS,
    PART_COUNT,
} ActionPart;

typedef struct {
    WordChanges of[PART_COUNT];
} ActionDiff;

/* The words borrow from both plans. */
ActionDiff action_diff(Arena *arena, ActionOfPlan before, ActionOfPlan after);

/* "the command gained -O1; the inputs lost a.h". Empty if no part differs. */
Str action_diff_text(Arena *arena, const ActionDiff *diff);

json_t *action_diff_json(const ActionDiff *diff);

#endif
