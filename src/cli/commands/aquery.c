#include "cli/build.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/query_io.h"
#include "query/aquery_print.h"
#include "query/aquery_select.h"

static const struct {
    const char *name;
    ActionPrinter print;
} formats[] = {
    {"text", action_print_text},
    {"jsonproto", action_print_json},
    {"summary", action_print_summary},
};

static ActionPrinter find_printer(const Options *options, Diag *err)
{
    Str name =
        options_given(options, FLAG_OUTPUT) ? options_string(options, FLAG_OUTPUT) : STR("text");
    for (size_t i = 0; i < ARRAY_LEN(formats); i++) {
        if (str_is(name, formats[i].name))
            return formats[i].print;
    }
    diag_usage(err, "bad-flag-value", options_loc(options, FLAG_OUTPUT),
               "aquery does not support --output=%s", name.ptr);
    diag_fix(err, "choose text, jsonproto or summary");
    return NULL;
}

static bool print_actions(const Build *build, ActionPrinter print, U32List actions, Diag *err)
{
    const Options *options = build->inv->options;
    QueryOutput output = query_output_open(build->inv);
    ActionReport answer = {
        .plan = build->plan,
        .actions = {actions.items, actions.count},
        .artifacts = options_bool(options, FLAG_INCLUDE_ARTIFACTS),
        .command_lines = options_bool(options, FLAG_INCLUDE_COMMANDLINE) ||
                         options_bool(options, FLAG_INCLUDE_PARAM_FILES),
        .param_files = options_bool(options, FLAG_INCLUDE_PARAM_FILES),
        .written_contents = options_bool(options, FLAG_INCLUDE_FILE_WRITE_CONTENTS),
        .write = query_output_write,
        .context = &output,
    };
    return query_output_close(&output, print(&answer, err), err);
}

static bool answer_query(Build *build, Diag *err)
{
    Query query;
    ActionSelection selection = {.with_aspects =
                                     options_bool(build->inv->options, FLAG_INCLUDE_ASPECTS)};
    ActionPrinter print = find_printer(build->inv->options, err);
    const Expr *expr = print ? query_prepare(&query, build->inv, &configured_graph, err) : NULL;
    if (expr)
        expr = action_filters_read(query.arena, query.text, expr, &selection.filters, err);
    if (!expr || !query_start(&query, expr, build->inv, &build->front, err) ||
        !query_evaluate(&query, expr, &selection.owners, err))
        return false;

    /* The targets are analysed by now, so this only writes their plan. It also reports the errors
     * that --keep_going has passed over. */
    return !build_analyse(build, query.patterns, GOAL_QUERY) ||
           print_actions(build, print, action_select(query.arena, build->plan, &selection), err);
}

ExitCode command_aquery(Invocation *inv)
{
    Diag err;
    Build build = {inv};
    if (!answer_query(&build, &err))
        build_add_error(&build, &err);
    build_free(&build);
    return build_summarize(&build);
}
