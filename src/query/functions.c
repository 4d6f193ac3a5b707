#include "query/functions.h"

#include "query/aquery_select.h"

static const QueryFunction *find_function(const Query *query, const Expr *call, Diag *err)
{
    const QueryFunction *const tables[] = {path_functions, target_functions};
    StrList names = {0};
    for (size_t i = 0; i < ARRAY_LEN(tables); i++) {
        for (const QueryFunction *function = tables[i]; function->name; function++) {
            if (!str_is(call->text, function->name)) {
                vec_push(query->arena, &names, str_from(function->name));
            } else if (!function->only || function->only == query->graph) {
                return function;
            } else {
                diag_usage(err, "query-function", NO_LOC, "only `%s` has the function %s()",
                           function->only == &loaded_graph ? "query" : "cquery", function->name);
                return NULL;
            }
        }
    }
    if (action_filter_kind(call) != FILTER_NONE) {
        diag_usage(err, "query-function", NO_LOC,
                   STR_FMT "() gives actions, so it may stand only around the whole of an aquery",
                   STR_ARG(call->text));
        return NULL;
    }
    diag_usage(err, "query-function", NO_LOC, "there is no function '" STR_FMT "' here",
               STR_ARG(call->text));
    diag_suggest_nearest(err, call->text, names);
    return NULL;
}

/* The letter of the signature for that argument, or 0 past the last. */
static char argument_kind(const QueryFunction *function, size_t index)
{
    Str signature = str_from(function->signature);
    if (str_ends_with(signature, STR("*")) && index + 1 >= signature.len)
        return 'w';
    return function->signature[MIN(index, signature.len)];
}

/* Reads the arguments that are not expressions. */
static bool read_words(const Query *query, const QueryFunction *function, const Expr *call,
                       QueryArgs *args, Diag *err)
{
    *args = (QueryArgs){.number = SIZE_MAX};
    bool fits = call->parts.count >= strcspn(function->signature, "n*");
    for (size_t i = 0; fits && i < call->parts.count; i++) {
        const Expr *part = call->parts.items[i];
        char kind = argument_kind(function, i);
        int64_t number = 0;
        fits = kind == 'e' || (kind && part->kind == EXPR_WORD);
        if (fits && kind == 'w')
            vec_push(query->arena, &args->words, part->text);
        if (fits && kind == 'r' && !(args->regex = regex_compile(part->text, false, err)))
            return false;
        if (fits && kind == 'n') {
            fits = str_to_int(part->text, &number) && number >= 0;
            args->number = (size_t)number;
        }
    }
    return fits || diag_usage(err, "query-function", NO_LOC, "the arguments do not fit %s(%s)",
                              function->name, function->usage);
}

bool functions_check(Query *query, const Expr *expr, Diag *err)
{
    if (expr->kind == EXPR_CALL) {
        const QueryFunction *function = find_function(query, expr, err);
        QueryArgs args;
        if (!function || !read_words(query, function, expr, &args, err))
            return expr_note_place(query->text, expr->offset, err);
    }
    for (size_t i = 0; i < expr->parts.count; i++) {
        if (!functions_check(query, expr->parts.items[i], err))
            return false;
    }
    return true;
}

bool functions_call(Query *query, const Expr *call, NodeList *out, Diag *err)
{
    const QueryFunction *function = find_function(query, call, err);
    QueryArgs args;
    if (!function || !read_words(query, function, call, &args, err))
        return false;
    NodeList *set = args.sets;
    for (size_t i = 0; i < call->parts.count; i++) {
        if (argument_kind(function, i) == 'e' &&
            !query_eval(query, call->parts.items[i], set++, err))
            return false;
    }
    NodeSet result = {.arena = query->arena};
    bool ok = function->call(query, &args, &result, err);
    *out = result.nodes;
    return ok;
}
