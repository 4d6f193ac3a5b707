/* `query` and `cquery`. */
#include "cli/command.h"
#include "cli/console.h"
#include "cli/query_io.h"
#include "os/process.h"
#include "query/print.h"

static bool answer(Invocation *inv, Front *front, const QueryGraph *graph, Query *query, Diag *err)
{
    const Expr *expr = query_prepare(query, inv, graph, err);
    Str name = options_string(inv->options, FLAG_OUTPUT);
    const QueryFormat *format =
        expr ? query_format(query, name.len ? name : STR("label"), err) : NULL;
    NodeList nodes;
    Buf text = {.arena = query->arena};
    if (!format || !query_start(query, expr, inv, front, err) ||
        !query_evaluate(query, expr, &nodes, err))
        return false;
    Str order = options_string(inv->options, FLAG_ORDER_OUTPUT);
    bool follows_edges = str_is(order, "deps") || str_is(order, "full");
    if ((follows_edges && !order_dependents_first(query, &nodes, err)) ||
        !format->print(query, nodes, &text, err))
        return false;

    front_close(front); /* takes the status down */
    if (nodes.count == 0)
        report(SEVERITY_INFO, NULL, NO_LOC, "Empty results");
    QueryOutput output = query_output_open(inv);
    query_output_write(&output, buf_str(&text));
    return query_output_close(&output, true, err);
}

/* The two commands differ in their exit codes for a failure, and for one under --keep_going. */
static ExitCode run(Invocation *inv, const QueryGraph *graph, ExitCode failed, ExitCode partial)
{
    Front front = {0};
    Query query = {0};
    Diag err = {0};
    bool ok = answer(inv, &front, graph, &query, &err);
    front_close(&front);
    if (os_interrupted()) {
        diag_interrupted(&err);
        return console_fail(&err);
    }
    for (size_t i = 0; i < query.errors.count; i++)
        report_diag(SEVERITY_ERROR, &query.errors.items[i]);
    if (!ok) {
        ExitCode code = console_fail(&err);
        return code == EXIT_BUILD_FAILED ? failed : code;
    }
    if (query.errors.count == 0)
        return EXIT_OK;
    report(SEVERITY_WARNING, NULL, NO_LOC, "the results leave out what the errors above hid");
    return partial;
}

ExitCode command_query(Invocation *inv)
{
    return run(inv, &loaded_graph, EXIT_QUERY_FAILED, EXIT_PARTIAL_QUERY);
}

ExitCode command_cquery(Invocation *inv)
{
    return run(inv, &configured_graph, EXIT_BUILD_FAILED, EXIT_BUILD_FAILED);
}
