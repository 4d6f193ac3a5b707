#include "query/genquery.h"

#include "analysis/rule/context.h"
#include "query/functions.h"
#include "query/labels.h"
#include "query/print.h"

enum {
    GENQUERY_EXPRESSION,
    GENQUERY_SCOPE,
    GENQUERY_OPTS,
    GENQUERY_STRICT,
    GENQUERY_COMPRESSED,
    GENQUERY_ATTR_COUNT
};

static const AttrDef genquery_attrs[GENQUERY_ATTR_COUNT] = {
    [GENQUERY_EXPRESSION] = {"expression", ATTR_STRING, ATTR_MANDATORY,
                             .doc = "The query. Its labels start from the top of the repository."},
    [GENQUERY_SCOPE] = {"scope", ATTR_LABEL_LIST, ATTR_MANDATORY | ATTR_NO_DEP,
                        .doc = "The query may name only these targets and their dependencies."},
    [GENQUERY_OPTS] = {"opts", ATTR_STRING_LIST, .doc = "Flags as for the query command."},
    [GENQUERY_STRICT] = {"strict", ATTR_BOOL, .default_text = "True",
                         .doc = "Whether a target outside the scope is an error, or is left out."},
    [GENQUERY_COMPRESSED] = {"compressed_output", ATTR_BOOL, ATTR_REFUSED},
};

typedef struct {
    NodeSet nodes;
    bool is_strict;
} QueryScope;

static bool admit(Query *query, const Target *target, bool *admitted, Diag *err)
{
    const QueryScope *scope = query->admit_context;
    *admitted = node_set_has(&scope->nodes, query_node(query, target, 0));
    if (*admitted)
        return true;
    diag_set(err, "query-scope", NO_LOC, "%s is not within the scope of the query",
             label_cstr(target->label));
    if (scope->is_strict)
        return diag_fix(err, "add it to `scope`, or set strict = False");
    report_diag(SEVERITY_WARNING, err);
    return true;
}

static const Options *read_opts(const RuleContext *ctx, Diag *err)
{
    StrList opts = ctx_strings(ctx, GENQUERY_OPTS);
    const char **words = ARENA_ARRAY(ctx->arena, const char *, opts.count + 2);
    words[0] = "query";
    for (size_t i = 0; i < opts.count; i++)
        words[i + 1] = str_cstr(arena_forever(), opts.items[i]);
    const Options *options = options_from_words(words, err);
    if (options && options_bool(options, FLAG_KEEP_GOING)) {
        ctx_fail(ctx, GENQUERY_OPTS, err, "--keep_going is not allowed");
        return NULL;
    }
    return options;
}

static bool run_query(const RuleContext *ctx, Buf *out, Diag *err)
{
    const Options *options = read_opts(ctx, err);
    if (!options)
        return false;
    QueryScope scope = {.is_strict = ctx_bool(ctx, GENQUERY_STRICT)};
    Query query = {
        .task = ctx->in.task,
        .arena = ctx->arena,
        .graph = &loaded_graph,
        .options = query_options(options),
        .base = {label_package(ctx->label).repo},
        .text = ctx_string(ctx, GENQUERY_EXPRESSION),
        .admit = admit,
        .admit_context = &scope,
    };
    Str output = options_string(options, FLAG_OUTPUT);
    const QueryFormat *format = query_format(&query, output.len ? output : STR("label"), err);
    const Expr *expr = format ? expr_parse(ctx->arena, query.text, err) : NULL;

    Labels labels = {0};
    NodeList roots = {0}, nodes;
    labels_of_value(ctx->arena, ctx_attr(ctx, GENQUERY_SCOPE), &labels);
    if (!expr || !functions_check(&query, expr, err) ||
        !labels_to_nodes(&query, ctx->in.rule, labels, &roots, err) ||
        !query_closure(&query, roots, SIZE_MAX, &nodes, err))
        return false;
    scope.nodes = node_set_of(ctx->arena, nodes);
    return query_evaluate(&query, expr, &nodes, err) && format->print(&query, nodes, out, err);
}

static bool genquery_analyse(RuleContext *ctx, Diag *err)
{
    Buf text = {.arena = ctx->arena};
    if (!run_query(ctx, &text, err)) {
        err->exit_code = EXIT_BUILD_FAILED;
        return diag_locate(
            err, rule_attr_loc(ctx->in.task, ctx->in.rule, GENQUERY_EXPRESSION, NO_LABEL));
    }
    const File *file = ctx_declare(ctx, sym_str(label_name(ctx->label)), FILE_OUTPUT);
    ActionSpec spec = {ACTION_WRITE, .mnemonic = STR("FileWrite"), .outputs = {&file, 1},
                       .command = {.arena = ctx->arena}};
    command_add(&spec.command, buf_str(&text));

    Value item = value_object(file);
    RunfilesBuilder runfiles = {.arena = ctx->arena};
    runfiles_add_file(&runfiles, file);
    ctx->files = depset_new(ctx->heap, ORDER_DEFAULT, &item, 1, NULL, 0);
    ctx->default_runfiles = ctx->data_runfiles = runfiles_build(&runfiles, ctx->heap);
    return ctx_register(ctx, &spec, err);
}

const RuleDef genquery_rule = {
    .name = "genquery",
    .attrs = genquery_attrs,
    .attr_count = GENQUERY_ATTR_COUNT,
    .analyse = genquery_analyse,
    .doc = "Writes the result of a query to a file of the rule's name.",
};
