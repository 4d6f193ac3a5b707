/* Choosing actions of a plan: by the targets that own them, and by filters on what they are. */
#ifndef THYME_QUERY_AQUERY_SELECT_H
#define THYME_QUERY_AQUERY_SELECT_H

#include "base/regex.h"
#include "plan/plan.h"

#define ANY_DEPTH UINT32_MAX

/* A target, with its dependencies down to `depth` edges away. */
typedef struct {
    TargetId target;
    uint32_t depth;
} ActionRoot;

/* The pattern must match the whole mnemonic, or the whole path of one input or output. */
typedef struct {
    enum ActionFilterKind { FILTER_MNEMONIC, FILTER_INPUTS, FILTER_OUTPUTS } kind;
    const Regex *pattern;
} ActionFilter;

typedef VEC(ActionFilter) ActionFilters;

typedef struct {
    const ActionRoot *roots;
    size_t root_count;
    ActionFilters filters; /* an action must pass all */
    bool with_aspects;
} ActionSelection;

/* ActionIds, in the plan's order. */
U32List action_select(Arena *arena, const Plan *plan, const ActionSelection *selection);

#endif
