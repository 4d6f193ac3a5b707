/* An action's shape: its kind, command, environment, and the names of its inputs and outputs.
 * It does not depend on ids, so it compares actions across plans. Shapes are computed when they
 * are asked for, each set once. One thread uses a ShapeCache at a time. */
#ifndef THYME_PLAN_SHAPE_H
#define THYME_PLAN_SHAPE_H

#include "plan/plan.h"

typedef struct ShapeCache ShapeCache;

ShapeCache *shape_cache_new(Arena *arena, const Plan *plan);
Fingerprint shape_of_set(ShapeCache *cache, SetId set);
Fingerprint shape_of_action(ShapeCache *cache, ActionId action);

#endif
