/* The --output formats of `query` and `cquery`. */
#ifndef THYME_QUERY_PRINT_H
#define THYME_QUERY_PRINT_H

#include "query/query.h"

typedef struct {
    const char *name;
    bool (*print)(Query *query, NodeList nodes, Buf *out, Diag *err);
    const QueryGraph *only; /* the one graph that has it, or NULL */
} QueryFormat;

/* The error has no place. */
const QueryFormat *query_format(const Query *query, Str name, Diag *err);

/* Formats in files of their own. */
MUST_USE bool print_graph(Query *query, NodeList nodes, Buf *out, Diag *err);
MUST_USE bool print_minrank(Query *query, NodeList nodes, Buf *out, Diag *err);
MUST_USE bool print_maxrank(Query *query, NodeList nodes, Buf *out, Diag *err);
MUST_USE bool print_json_lines(Query *query, NodeList nodes, Buf *out, Diag *err);
MUST_USE bool print_with_starlark(Query *query, NodeList nodes, Buf *out, Diag *err);

MUST_USE bool order_dependents_first(Query *query, NodeList *nodes, Diag *err);

/* The label, and in a configured query the start of its configuration's checksum. */
Str print_node_name(const Query *query, const QueryNode *node);

#endif
