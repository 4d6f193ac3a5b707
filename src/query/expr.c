#include "query/expr.h"

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_KEYWORD, TOKEN_MARK } TokenKind;

typedef struct {
    Arena *arena;
    Str query;
    size_t at, depth;
    struct {
        TokenKind kind;
        Str text;
        size_t offset;
    } token;
    Diag *err;
} Parser;

bool expr_note_place(Str query, size_t offset, Diag *err)
{
    enum { CONTEXT = 50 };
    size_t start = offset > CONTEXT ? offset - CONTEXT : 0;
    Str shown = str_slice(query, start, MIN(query.len, offset + CONTEXT));
    shown = str_replace(arena_forever(), shown, STR("\n"), STR(" "));
    diag_note(err, NO_LOC, STR_FMT, STR_ARG(shown));
    return diag_note(err, NO_LOC, "%*s", (int)(offset - start + 1), "^");
}

static bool fail(Parser *p, const char *fault, const char *detail)
{
    diag_usage(p->err, "query-syntax", NO_LOC, "the query %s%s", fault, detail);
    return expr_note_place(p->query, p->token.offset, p->err);
}

static bool is_word_char(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c & 0x80 ||
           (c && strchr("*/@.-_:$~[]", c));
}

static bool is_keyword(Str word)
{
    static const char *const keywords[] = {"let", "in", "set", "union", "intersect", "except"};
    for (size_t i = 0; i < ARRAY_LEN(keywords); i++) {
        if (str_is(word, keywords[i]))
            return true;
    }
    return false;
}

static size_t word_length(Str rest)
{
    /* A canonical repository name may hold a plus sign. */
    size_t plus_until = str_starts_with(rest, STR("@@")) ? str_find(rest, STR("//")) : 0;
    size_t length = 0;
    while (length < rest.len &&
           (is_word_char(rest.ptr[length]) || (rest.ptr[length] == '+' && length < plus_until)))
        length++;
    return length;
}

static bool advance(Parser *p)
{
    while (p->at < p->query.len && str_trim(str_slice(p->query, p->at, p->at + 1)).len == 0)
        p->at++;
    Str rest = str_skip(p->query, p->at);
    p->token.offset = p->at;
    if (rest.len == 0) {
        p->token.kind = TOKEN_END;
        return true;
    }

    char first = rest.ptr[0];
    if (first == '"' || first == '\'') {
        p->token.kind = TOKEN_WORD;
        if (!str_cut(str_skip(rest, 1), first, &p->token.text, &rest))
            return fail(p, "has a quote that is never closed", "");
        p->at += p->token.text.len + 2;
        return true;
    }
    if (first && strchr("(),+-=^", first)) {
        p->token.kind = TOKEN_MARK;
        p->token.text = str_prefix(rest, 1);
    } else {
        p->token.text = str_prefix(rest, word_length(rest));
        p->token.kind = is_keyword(p->token.text) ? TOKEN_KEYWORD : TOKEN_WORD;
        if (p->token.text.len == 0)
            return fail(p, "has a character that may stand only inside quotes", "");
    }
    p->at += p->token.text.len;
    return true;
}

static bool looks_at(const Parser *p, const char *text)
{
    return (p->token.kind == TOKEN_MARK || p->token.kind == TOKEN_KEYWORD) &&
           str_is(p->token.text, text);
}

static bool fail_needs(Parser *p, const char *what)
{
    return fail(p, p->token.kind == TOKEN_END ? "ends where it needs " : "is wrong here; it needs ",
                what);
}

static bool expect(Parser *p, const char *text)
{
    return looks_at(p, text) ? advance(p) : fail_needs(p, str_format(p->arena, "'%s'", text).ptr);
}

static Expr *new_expr(const Parser *p, ExprKind kind)
{
    Expr *expr = ARENA_NEW(p->arena, Expr);
    *expr = (Expr){.kind = kind, .text = p->token.text, .offset = p->token.offset};
    return expr;
}

static Expr *parse_chain(Parser *p);

static bool add_part(Parser *p, Expr *whole, Expr *part)
{
    if (part)
        vec_push(p->arena, &whole->parts, part);
    return part != NULL;
}

static Expr *parse_word(Parser *p)
{
    Expr *word = new_expr(p, EXPR_WORD);
    bool ok =
        p->token.kind == TOKEN_WORD ? advance(p) : fail_needs(p, "a name or a target pattern");
    return ok ? word : NULL;
}

static Expr *parse_let(Parser *p)
{
    Expr *let = advance(p) ? parse_word(p) : NULL;
    if (!let)
        return NULL;
    let->kind = EXPR_LET;
    bool ok = expect(p, "=") && add_part(p, let, parse_chain(p)) && expect(p, "in") &&
              add_part(p, let, parse_chain(p));
    return ok ? let : NULL;
}

static Expr *parse_set(Parser *p)
{
    Expr *set = new_expr(p, EXPR_CHAIN);
    bool ok = advance(p) && expect(p, "(");
    while (ok && p->token.kind == TOKEN_WORD)
        ok = add_part(p, set, parse_word(p));
    return ok && expect(p, ")") ? set : NULL;
}

static Expr *parse_primary(Parser *p)
{
    if (looks_at(p, "let"))
        return parse_let(p);
    if (looks_at(p, "set"))
        return parse_set(p);
    if (looks_at(p, "(")) {
        Expr *inner = advance(p) ? parse_chain(p) : NULL;
        return inner && expect(p, ")") ? inner : NULL;
    }

    Expr *expr = parse_word(p);
    if (!expr || !looks_at(p, "("))
        return expr;
    expr->kind = EXPR_CALL;
    do {
        if (!advance(p) || !add_part(p, expr, parse_chain(p)))
            return NULL;
    } while (looks_at(p, ","));
    return expect(p, ")") ? expr : NULL;
}

static bool looks_at_operator(const Parser *p, SetOp *op)
{
    static const char *const spellings[][2] = {
        [SET_UNION] = {"+", "union"},
        [SET_INTERSECT] = {"^", "intersect"},
        [SET_EXCEPT] = {"-", "except"},
    };
    for (*op = 0; *op < ARRAY_LEN(spellings); ++*op) {
        if (looks_at(p, spellings[*op][0]) || looks_at(p, spellings[*op][1]))
            return true;
    }
    return false;
}

static Expr *parse_chain(Parser *p)
{
    if (p->depth++ == QUERY_MAX_NESTING) {
        fail(p, "nests too deeply",
             str_format(p->arena, "; the limit is %d", QUERY_MAX_NESTING).ptr);
        return NULL;
    }
    Expr *chain = new_expr(p, EXPR_CHAIN);
    if (!add_part(p, chain, parse_primary(p)))
        return NULL;
    for (SetOp op; looks_at_operator(p, &op);) {
        if (!advance(p) || !add_part(p, chain, parse_primary(p)))
            return NULL;
        vec_last(&chain->parts)->op = op;
    }
    p->depth--;
    return chain->parts.count == 1 ? chain->parts.items[0] : chain;
}

const Expr *expr_parse(Arena *arena, Str query, Diag *err)
{
    Parser p = {.arena = arena, .query = query, .err = err};
    const Expr *expr = advance(&p) ? parse_chain(&p) : NULL;
    bool ok = expr && (p.token.kind == TOKEN_END || fail_needs(&p, "an operator such as '+'"));
    return ok ? expr : NULL;
}
