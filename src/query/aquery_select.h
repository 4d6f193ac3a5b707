/* Choosing actions of a plan: by the targets that own them, and by filters on what they are. */
#ifndef THYME_QUERY_AQUERY_SELECT_H
#define THYME_QUERY_AQUERY_SELECT_H

#include "base/regex.h"
#include "query/query.h"

typedef enum { FILTER_MNEMONIC, FILTER_INPUTS, FILTER_OUTPUTS, FILTER_NONE } ActionFilterKind;

/* Which filter the expression is a call of. */
ActionFilterKind action_filter_kind(const Expr *expr);

/* The pattern must match the whole mnemonic, or the whole path of one input or output. */
typedef struct {
    ActionFilterKind kind;
    const Regex *pattern;
} ActionFilter;

typedef VEC(ActionFilter) ActionFilters;

/* Takes the calls of mnemonic(), inputs() and outputs() off the outside of the expression, and
 * returns the one within, which chooses the targets. */
const Expr *action_filters_read(Arena *arena, Str query, const Expr *expr, ActionFilters *out,
                                Diag *err);

typedef struct {
    NodeList owners;       /* of a configured query */
    ActionFilters filters; /* an action must pass all */
    bool with_aspects;
} ActionSelection;

/* ActionIds, in the plan's order. */
U32List action_select(Arena *arena, const Plan *plan, const ActionSelection *selection);

#endif
