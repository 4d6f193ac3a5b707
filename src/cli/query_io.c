#include "cli/query_io.h"

#include "base/fs.h"
#include "base/saved_text.h"
#include "cli/console.h"
#include "query/functions.h"

static bool read_text(const Invocation *inv, Str *text, Diag *err)
{
    Str file = options_string(inv->options, FLAG_QUERY_FILE);
    *text = str_join(arena_forever(), inv->arguments, STR(" "));
    if (!file.len)
        return true;
    if (text->len)
        return diag_usage(err, "unexpected-argument", NO_LOC,
                          "an expression comes both from --query_file and as an argument");
    Str path = invocation_path(inv, file);
    if (!fs_read(arena_forever(), path, text, err) || !saved_text_check(path, text, err)) {
        err->exit_code = EXIT_USAGE;
        return false;
    }
    return true;
}

const Expr *query_prepare(Query *query, const Invocation *inv, const QueryGraph *graph, Diag *err)
{
    *query =
        (Query){.arena = arena_forever(), .graph = graph, .options = query_options(inv->options)};
    if (query->options.starlark_file.len)
        query->options.starlark_file = invocation_path(inv, query->options.starlark_file);
    bool ok = options_check_supported(inv->options, err) && read_text(inv, &query->text, err);
    return ok ? expr_parse(query->arena, query->text, err) : NULL;
}

bool query_start(Query *query, const Expr *expr, Invocation *inv, Front *front, Diag *err)
{
    if (!functions_check(query, expr, err) || !front_start(front, inv, err))
        return false;
    query->task = front->root;
    query->base = front_base_package(inv);
    return true;
}

QueryOutput query_output_open(const Invocation *inv)
{
    Str file = options_string(inv->options, FLAG_OUTPUT_FILE);
    return (QueryOutput){file.len ? invocation_path(inv, file) : file};
}

void query_output_write(void *output, Str text)
{
    QueryOutput *self = output;
    if (self->path.len)
        buf_add(&self->held, text);
    else
        console_print(TEXT_ANSWER, text);
}

bool query_output_close(QueryOutput *output, bool is_whole, Diag *err)
{
    bool ok = is_whole &&
              (!output->path.len || fs_write(output->path, buf_str(&output->held), 0644, err));
    buf_free(&output->held);
    return ok;
}
