/* The part of Bazel's query language that a plan alone can answer:
 *
 *     query   = ("mnemonic" | "inputs" | "outputs") "(" WORD "," query ")" | targets
 *     targets = term { ("+" | "union") term }
 *     term    = WORD | "(" targets ")" | "deps" "(" targets [ "," NUMBER ] ")"
 *
 * The rest of the language is refused by name. */
#ifndef THYME_QUERY_AQUERY_EXPRESSION_H
#define THYME_QUERY_AQUERY_EXPRESSION_H

#include "query/aquery_select.h"

enum { MAX_EXPRESSION_DEPTH = 200 };

/* The targets that a pattern matches, with their dependencies down to `depth`. */
typedef struct {
    Str pattern;
    uint32_t depth;
} ActionTerm;

typedef struct {
    VEC(ActionTerm) terms; /* at least one; the answer is their union */
    ActionFilters filters;
} ActionExpression;

MUST_USE bool action_expression_parse(Arena *arena, Str text, ActionExpression *out, Diag *err);

#endif
