/* The syntax of Bazel's query language. */
#ifndef THYME_QUERY_EXPR_H
#define THYME_QUERY_EXPR_H

#include "base/diag.h"

enum { QUERY_MAX_NESTING = 500 };

typedef enum {
    EXPR_WORD,  /* a target pattern, a $variable, or a function's plain argument */
    EXPR_LET,   /* let `text` = parts[0] in parts[1] */
    EXPR_CALL,  /* `text`(parts) */
    EXPR_CHAIN, /* parts, joined from the left by their `op`; set(a b) is a chain of unions */
} ExprKind;

typedef enum { SET_UNION, SET_INTERSECT, SET_EXCEPT } SetOp;

typedef struct Expr {
    ExprKind kind;
    SetOp op;      /* how it joins what stands before it in a chain */
    Str text;      /* points into the query */
    size_t offset; /* in the query */
    VEC(struct Expr *) parts;
} Expr;

const Expr *expr_parse(Arena *arena, Str query, Diag *err);

/* Adds a note that shows the query with a mark under `offset`. Returns false. */
bool expr_note_place(Str query, size_t offset, Diag *err);

#endif
