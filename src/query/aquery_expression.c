#include "query/aquery_expression.h"

#include <ctype.h>

typedef struct {
    enum { TOKEN_END, TOKEN_WORD, TOKEN_QUOTED, TOKEN_MARK } kind;
    Str text;
    size_t at;
} Token;

typedef struct {
    Arena *arena;
    Str text;
    size_t position; /* past `token` */
    Token token;
    unsigned nesting;
    ActionExpression *out;
    Diag *err;
} Parser;

static const char *const filter_names[] = {
    [FILTER_MNEMONIC] = "mnemonic", [FILTER_INPUTS] = "inputs", [FILTER_OUTPUTS] = "outputs"};

static bool refuse(const Parser *p, const char *wanted)
{
    if (p->token.kind == TOKEN_END)
        return diag_usage(p->err, "query-syntax", NO_LOC, "the query ends where %s should be",
                          wanted);
    return diag_usage(p->err, "query-syntax", NO_LOC,
                      "the query has '" STR_FMT "' at character %zu, where %s should be",
                      STR_ARG(p->token.text), p->token.at + 1, wanted);
}

static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c & 0x80 || (c && strchr("*/@.-_:$~[]", c));
}

static bool advance(Parser *p)
{
    const char *text = p->text.ptr;
    size_t at = p->position;
    while (at < p->text.len && isspace((unsigned char)text[at]))
        at++;
    p->token = (Token){.at = at};
    if (at == p->text.len)
        return true;

    size_t end = at + 1;
    if (text[at] == '"' || text[at] == '\'') {
        size_t len = str_find_char(str_skip(p->text, end), text[at]);
        if (len == STR_NPOS)
            return refuse(p, "a closing quote");
        p->token = (Token){TOKEN_QUOTED, {text + end, len}, at};
        p->position = end + len + 1;
        return true;
    }
    bool is_word = is_word_char(text[at]) && text[at] != '-';
    while (is_word && end < p->text.len && is_word_char(text[end]))
        end++;
    p->token = (Token){is_word ? TOKEN_WORD : TOKEN_MARK, str_slice(p->text, at, end), at};
    p->position = end;
    return true;
}

static bool token_is(const Parser *p, const char *text)
{
    return p->token.kind != TOKEN_QUOTED && str_is(p->token.text, text);
}

static bool expect(Parser *p, const char *mark)
{
    return token_is(p, mark) ? advance(p) : refuse(p, str_format(p->arena, "'%s'", mark).ptr);
}

static bool take_word(Parser *p, const char *wanted, Str *word)
{
    *word = str_copy(p->arena, p->token.text);
    return p->token.kind == TOKEN_WORD || p->token.kind == TOKEN_QUOTED ? advance(p)
                                                                        : refuse(p, wanted);
}

static bool at_call(const Parser *p)
{
    Str rest = str_trim(str_skip(p->text, p->position));
    return p->token.kind == TOKEN_WORD && str_starts_with(rest, STR("("));
}

static bool at_filter(const Parser *p, enum ActionFilterKind *kind)
{
    for (*kind = 0; at_call(p) && *kind < ARRAY_LEN(filter_names); ++*kind) {
        if (token_is(p, filter_names[*kind]))
            return true;
    }
    return false;
}

static bool enter(Parser *p)
{
    if (++p->nesting > MAX_EXPRESSION_DEPTH)
        return diag_usage(p->err, "query-too-deep", NO_LOC, "a query may nest only %d deep",
                          MAX_EXPRESSION_DEPTH);
    return expect(p, "(");
}

static bool leave(Parser *p)
{
    p->nesting--;
    return expect(p, ")");
}

static bool refuse_unsupported(const Parser *p)
{
    enum ActionFilterKind kind;
    if (at_filter(p, &kind))
        return diag_usage(p->err, "query-syntax", NO_LOC,
                          "%s() gives actions, so it must enclose all of the targets' expression",
                          filter_names[kind]);
    diag_usage(p->err, "unsupported-query", NO_LOC, "aquery does not support '" STR_FMT "'",
               STR_ARG(p->token.text));
    return diag_fix(p->err, "use target patterns, +, deps(), mnemonic(), inputs() and outputs()");
}

static bool parse_targets(Parser *p);

static bool parse_deps(Parser *p)
{
    size_t first = p->out->terms.count;
    int64_t depth = ANY_DEPTH;
    if (!advance(p) || !enter(p) || !parse_targets(p))
        return false;
    if (token_is(p, ",")) {
        if (!advance(p))
            return false;
        if (!str_to_int(p->token.text, &depth) || depth < 0)
            return refuse(p, "a depth");
        if (!advance(p))
            return false;
    }
    for (size_t i = first; i < p->out->terms.count; i++) {
        uint32_t *sum = &p->out->terms.items[i].depth;
        *sum = (uint32_t)MIN(*sum + MIN(depth, ANY_DEPTH), ANY_DEPTH);
    }
    return leave(p);
}

static bool parse_term(Parser *p)
{
    if (token_is(p, "("))
        return enter(p) && parse_targets(p) && leave(p);
    if (at_call(p))
        return token_is(p, "deps") ? parse_deps(p) : refuse_unsupported(p);
    if (token_is(p, "let"))
        return refuse_unsupported(p);
    ActionTerm term = {0};
    if (!take_word(p, "a target pattern", &term.pattern))
        return false;
    vec_push(p->arena, &p->out->terms, term);
    return true;
}

static bool parse_targets(Parser *p)
{
    if (!parse_term(p))
        return false;
    while (token_is(p, "+") || token_is(p, "union")) {
        if (!advance(p) || !parse_term(p))
            return false;
    }
    if (token_is(p, "-") || token_is(p, "except") || token_is(p, "^") || token_is(p, "intersect"))
        return refuse_unsupported(p);
    return true;
}

static bool parse_query(Parser *p)
{
    ActionFilter filter;
    Str pattern;
    if (!at_filter(p, &filter.kind))
        return parse_targets(p);
    if (!advance(p) || !enter(p) || !take_word(p, "a regular expression", &pattern))
        return false;
    filter.pattern = regex_compile(pattern, true, p->err);
    if (!filter.pattern) {
        p->err->exit_code = EXIT_USAGE;
        return false;
    }
    vec_push(p->arena, &p->out->filters, filter);
    return expect(p, ",") && parse_query(p) && leave(p);
}

bool action_expression_parse(Arena *arena, Str text, ActionExpression *out, Diag *err)
{
    *out = (ActionExpression){0};
    Parser p = {.arena = arena, .text = str_trim(text), .out = out, .err = err};
    return advance(&p) && parse_query(&p) && (p.token.kind == TOKEN_END || refuse(&p, "the end"));
}
