/* Where the query commands take their expression from, and put their answer. */
#ifndef THYME_CLI_QUERY_IO_H
#define THYME_CLI_QUERY_IO_H

#include "cli/front.h"
#include "query/query.h"

/* Fills in the query from the options, and parses the arguments, joined by spaces, or the content
 * of --query_file. */
const Expr *query_prepare(Query *query, const Invocation *inv, const QueryGraph *graph, Diag *err);

/* Checks the expression's calls, and then opens the front half for the query. */
MUST_USE bool query_start(Query *query, const Expr *expr, Invocation *inv, Front *front, Diag *err);

/* Standard output, or --output_file, which is replaced only by a whole answer. */
typedef struct {
    Str path;
    Buf held;
} QueryOutput;

QueryOutput query_output_open(const Invocation *inv);
void query_output_write(void *output, Str text);

/* If not `is_whole`, this only frees the output, and fails with `err` as it is. */
MUST_USE bool query_output_close(QueryOutput *output, bool is_whole, Diag *err);

#endif
