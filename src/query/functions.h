/* The functions of the query language. */
#ifndef THYME_QUERY_FUNCTIONS_H
#define THYME_QUERY_FUNCTIONS_H

#include "base/regex.h"
#include "query/query.h"

/* Checks the names and arguments of all calls in the expression, before any package is loaded. */
MUST_USE bool functions_check(Query *query, const Expr *expr, Diag *err);

MUST_USE bool functions_call(Query *query, const Expr *call, NodeList *out, Diag *err);

/* ---- For the files that hold functions ---- */

enum { QUERY_MAX_ARGS = 3 };

typedef struct {
    NodeList sets[QUERY_MAX_ARGS]; /* the arguments that are expressions, in order */
    StrList words;
    const Regex *regex;
    size_t number; /* SIZE_MAX if it was left out */
} QueryArgs;

typedef struct {
    const char *name;

    /* A letter for each argument: `e` an expression, `w` a word, `r` a regular expression; last,
     * `n` an optional number or `*` more words. */
    const char *signature;
    const char *usage;
    bool (*call)(Query *query, const QueryArgs *args, NodeSet *out, Diag *err);
    const QueryGraph *only; /* the one graph that has it, or NULL */
} QueryFunction;

/* Each is ended by a row with no name. */
extern const QueryFunction path_functions[], target_functions[];

#endif
