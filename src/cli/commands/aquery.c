#include "cli/build.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/query_io.h"
#include "load/pattern.h"
#include "query/aquery_expression.h"
#include "query/aquery_print.h"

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

static bool has_mixed_depths(const ActionExpression *expression)
{
    for (size_t i = 1; i < expression->terms.count; i++) {
        if (expression->terms.items[i].depth != expression->terms.items[0].depth)
            return true;
    }
    return false;
}

/* A plan does not say which pattern matched a target, so that takes the loader. */
static bool find_depths(Build *build, const ActionExpression *expression, StrMap *depths, Diag *err)
{
    Arena *arena = arena_forever();
    if (!front_start(&build->front, build->inv, err))
        return false;
    /* Analysis reports a bad pattern. */
    PatternOptions options = {.base = front_base_package(build->inv), .keep_going = true};
    for (size_t i = 0; i < expression->terms.count; i++) {
        ActionTerm term = expression->terms.items[i];
        PatternResult result = {0};
        if (!pattern_expand(build->front.root, arena, (StrList){&term.pattern, 1}, options, &result,
                            err))
            return false;
        for (size_t j = 0; j < result.matches.count; j++) {
            Str label = label_str(result.matches.items[j].target->label);
            MapValue *depth = str_map_put(arena, depths, label, NULL);
            depth->number = MAX(depth->number, term.depth);
        }
    }
    return true;
}

static U32List select_actions(const Build *build, const ActionExpression *expression,
                              const StrMap *depths)
{
    Arena *arena = arena_forever();
    IdSpan requested = plan_requested(build->plan);
    ActionRoot *roots = ARENA_ARRAY(arena, ActionRoot, requested.count);
    for (size_t i = 0; i < requested.count; i++) {
        Str label = plan_str(build->plan, plan_target(build->plan, requested.items[i])->label);
        const MapValue *depth = str_map_find(depths, label);
        roots[i] = (ActionRoot){requested.items[i],
                                depth ? (uint32_t)depth->number : expression->terms.items[0].depth};
    }
    ActionSelection selection = {
        .roots = roots,
        .root_count = requested.count,
        .filters = expression->filters,
        .with_aspects = options_bool(build->inv->options, FLAG_INCLUDE_ASPECTS),
    };
    return action_select(arena, build->plan, &selection);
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
    Str text;
    ActionExpression expression;
    StrMap depths = {0};
    ActionPrinter print = find_printer(build->inv->options, err);
    if (!print || !query_read_text(build->inv, &text, err) ||
        !action_expression_parse(arena_forever(), text, &expression, err) ||
        (has_mixed_depths(&expression) && !find_depths(build, &expression, &depths, err)))
        return false;

    StrList patterns = {0};
    for (size_t i = 0; i < expression.terms.count; i++)
        vec_push(arena_forever(), &patterns, expression.terms.items[i].pattern);
    return !build_analyse(build, patterns, GOAL_QUERY) ||
           print_actions(build, print, select_actions(build, &expression, &depths), err);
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
