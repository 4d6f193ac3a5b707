#include "cli/command.h"
#include "cli/console.h"
#include "cli/front.h"
#include "repo/module/show.h"

typedef enum { MOD_GRAPH, MOD_DEPS, MOD_EXPLAIN, MOD_QUESTION_COUNT } Question;

static bool read_question(const Invocation *inv, Question *question, Diag *err)
{
    static const char *const words[MOD_QUESTION_COUNT] = {"graph", "deps", "explain"};
    StrList arguments = inv->arguments;
    Str word = arguments.count ? arguments.items[0] : STR("");
    *question = MOD_GRAPH;
    while (*question < MOD_QUESTION_COUNT && !str_is(word, words[*question]))
        (*question)++;
    if (*question == MOD_QUESTION_COUNT) {
        diag_usage(err, "unsupported-subcommand", NO_LOC, "'mod " STR_FMT "' is not supported",
                   STR_ARG(word));
        return diag_fix(err, "use mod graph, mod deps or mod explain");
    }
    if (*question == MOD_GRAPH && arguments.count > 1) {
        diag_usage(err, "bad-arguments", NO_LOC, "mod graph takes no module");
        return diag_fix(err, "use mod deps " STR_FMT, STR_ARG(arguments.items[1]));
    }
    if (*question == MOD_EXPLAIN && arguments.count == 1)
        return diag_usage(err, "bad-arguments", NO_LOC, "mod explain needs the name of a module");
    if (options_era_has(inv->options, ERA_MODULES))
        return options_check_supported(inv->options, err);
    diag_usage(err, "modules-are-off", NO_LOC, "this workspace does not use modules");
    return diag_fix(err, "add a MODULE.bazel, and before Bazel 7 pass --enable_bzlmod");
}

static TreeStyle tree_style(const Options *options, Question question)
{
    int64_t depth = options_int(options, FLAG_MOD_DEPTH);
    if (depth < 1)
        depth = question == MOD_DEPS ? 2 : INT64_MAX;
    return (TreeStyle){depth, options_bool(options, FLAG_MOD_INCLUDE_BUILTIN),
                       str_is(options_string(options, FLAG_MOD_CHARSET), "ascii")};
}

static bool answer(const Invocation *inv, Task *root, Question question, Diag *err)
{
    const ModGraph *graph = mod_graph(root, false, err);
    if (!graph) {
        err->exit_code = err->exit_code == EXIT_BUILD_FAILED ? EXIT_USAGE : err->exit_code;
        return false;
    }
    Buf text = {.arena = task_arena(root)};
    ModNodeList nodes = {0};
    for (size_t i = 1; i < inv->arguments.count; i++)
        if (!mod_match(text.arena, graph, inv->arguments.items[i], &nodes, err))
            return false;
    if (question == MOD_GRAPH)
        vec_push(text.arena, &nodes, graph->selected.items[0]);
    if (question == MOD_EXPLAIN) {
        for (size_t i = 0; i < nodes.count; i++)
            mod_show_reasons(graph, nodes.items[i], &text);
    } else {
        mod_show_tree(graph, nodes, tree_style(inv->options, question), &text);
    }
    console_print(TEXT_ANSWER, buf_str(&text));
    return true;
}

ExitCode command_mod(Invocation *inv)
{
    Diag err;
    Question question;
    Front front = {0};
    if (!read_question(inv, &question, &err))
        return console_fail(&err);
    if (!front_open(&front, inv, &err) || !answer(inv, front.root, question, &err))
        console_fail(&err);
    front_close(&front);
    return console_first_error();
}
