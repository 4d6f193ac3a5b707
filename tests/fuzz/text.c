/* The parsers that make a tree or a list of text, and look at nothing else. */
#include "cc/toolchain/crosstool_text.h"
#include "exec/depfile.h"
#include "exec/show_includes.h"
#include "fuzz.h"
#include "query/expr.h"
#include "starlark/eval.h"

static void check_expr(const Expr *expr, Str query)
{
    assert(expr->offset <= query.len);
    assert(expr->kind != EXPR_LET || expr->parts.count == 2);
    fuzz_touch(expr->text);
    for (size_t i = 0; i < expr->parts.count; i++)
        check_expr(expr->parts.items[i], query);
}

void fuzz_query(Arena *arena, Str input)
{
    Diag err = {0};
    const Expr *expr = expr_parse(arena, input, &err);
    if (fuzz_check(arena, expr, &err))
        check_expr(expr, input);
}

static bool is_header(UNUSED const void *context, Str path)
{
    return str_ends_with(path, STR(".h"));
}

void fuzz_depfile(Arena *arena, Str input)
{
    StrList names = {0};
    depfile_parse(arena, input, &names);
    fuzz_touch(show_includes_parse(arena, input, STR("a.cc"), (FileTest){is_header}, &names));
    for (size_t i = 0; i < names.count; i++) {
        assert(names.items[i].len <= input.len && names.items[i].ptr[names.items[i].len] == '\0');
        fuzz_touch(names.items[i]);
    }
}

void fuzz_crosstool(Arena *arena, Str input)
{
    Eval *ev = eval_begin((EvalHost){0});
    Crosstool crosstool = {0};
    Diag err = {0};
    bool ok = crosstool_parse(eval_heap(ev), SYM("CROSSTOOL"), input, &crosstool, &err);
    if (fuzz_check(arena, ok, &err))
        value_repr(crosstool.release, &(Buf){.arena = arena});
    eval_end(ev);
}
