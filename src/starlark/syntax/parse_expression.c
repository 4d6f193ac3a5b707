#include "starlark/syntax/parser.h"

void parser_fail_expected(Parser *p, const char *expected)
{
    const Token *token = &p->lexer.token;
    unit_fail(p->lexer.unit, token->pos, NULL, "expected %s, but found %s", expected,
              lexer_describe(token->kind));
}

void parser_expect(Parser *p, TokenKind kind)
{
    if (!parser_take(p, kind))
        parser_fail_expected(p, lexer_describe(kind));
}

void parser_descend(Parser *p)
{
    if (++p->depth > LIMIT_SYNTAX_NESTING)
        unit_fail_limit(p->lexer.unit, p->lexer.token.pos, LIMIT_SYNTAX_NESTING,
                        "levels of nesting");
}

Node *parser_node(Parser *p, NodeKind kind)
{
    Node *node = arena_alloc_raw(p->lexer.unit->scratch, sizeof *node);
    *node = (Node){.kind = (uint8_t)kind, .pos = p->lexer.token.pos};
    return node;
}

Node *parser_take_node(Parser *p, NodeKind kind)
{
    Node *node = parser_node(p, kind);
    lexer_next(&p->lexer);
    return node;
}

Node *parser_name(Parser *p)
{
    Node *node = parser_node(p, N_NAME);
    Str text = p->lexer.token.text;
    parser_expect(p, TOK_NAME);
    node->name = sym_intern(text);
    return node;
}

Node *parser_string(Parser *p)
{
    Node *node = parser_node(p, N_STRING);
    node->text = p->lexer.token.text;
    parser_expect(p, TOK_STRING);
    if (parser_at(p, TOK_STRING))
        unit_fail(p->lexer.unit, p->lexer.token.pos, "put ',' or '+' between them",
                  "a string cannot follow another string");
    return node;
}

Node *parser_none(Parser *p)
{
    Node *node = parser_node(p, N_CONSTANT);
    node->value = VALUE_NONE;
    return node;
}

/* Parses the rest of a bracketed list with commas, whose first item has been read. */
static Node *parse_more_items(Parser *p, Node *first, Node *(*parse_item)(Parser *),
                              TokenKind closer)
{
    for (Node *last = first; !parser_take(p, closer); last = last->next) {
        if (!parser_take(p, TOK_COMMA))
            parser_fail_expected(
                p, str_format(p->lexer.unit->scratch, "',' or %s", lexer_describe(closer)).ptr);
        if (parser_take(p, closer))
            break;
        last->next = parse_item(p);
    }
    return first;
}

static Node *parse_items(Parser *p, Node *(*parse_item)(Parser *), TokenKind closer)
{
    return parser_take(p, closer) ? NULL : parse_more_items(p, parse_item(p), parse_item, closer);
}

static Node *parse_binary(Parser *p, Precedence lowest);
static Node *parse_lambda(Parser *p, Node *(*parse_body)(Parser *));

/* In a comprehension's clause, `if` starts the next clause. */
static Node *parse_unconditional(Parser *p)
{
    return parser_at(p, TOK_LAMBDA) ? parse_lambda(p, parse_unconditional)
                                    : parse_binary(p, PREC_OR);
}

static Node *parse_clauses(Parser *p, TokenKind closer)
{
    NodeChain clauses = {0};
    int depth = p->depth;
    while (!parser_take(p, closer)) {
        parser_descend(p);
        if (parser_at(p, TOK_FOR)) {
            chain_add(&clauses, parser_take_node(p, N_FOR_CLAUSE));
            clauses.last->a = parser_loop_variables(p);
            parser_expect(p, TOK_IN);
            clauses.last->b = parse_binary(p, PREC_OR);
        } else if (parser_at(p, TOK_IF)) {
            chain_add(&clauses, parser_take_node(p, N_IF_CLAUSE));
            clauses.last->a = parse_unconditional(p);
        } else {
            parser_fail_expected(
                p, str_format(p->lexer.unit->scratch, "'for', 'if' or %s", lexer_describe(closer))
                       .ptr);
        }
    }
    p->depth = depth;
    return clauses.first;
}

static Node *parse_entry(Parser *p)
{
    Node *entry = parser_node(p, N_ENTRY);
    entry->a = parser_test(p);
    parser_expect(p, TOK_COLON);
    entry->b = parser_test(p);
    return entry;
}

/* A list or dict, or a comprehension that makes one. */
static Node *parse_display(Parser *p, NodeKind kind, Node *(*parse_item)(Parser *),
                           TokenKind closer)
{
    Node *node = parser_take_node(p, kind);
    if (parser_take(p, closer))
        return node;
    node->a = parse_item(p);
    if (parser_at(p, TOK_FOR)) {
        node->kind = N_COMPREHENSION;
        node->b = parse_clauses(p, closer);
    } else {
        parse_more_items(p, node->a, parse_item, closer);
    }
    return node;
}

static Node *parse_parenthesized(Parser *p)
{
    Node *tuple = parser_take_node(p, N_TUPLE);
    if (parser_take(p, TOK_CLOSE_PAREN))
        return tuple;
    Node *first = parser_test(p);
    if (parser_take(p, TOK_CLOSE_PAREN))
        return first;
    tuple->a = parse_more_items(p, first, parser_test, TOK_CLOSE_PAREN);
    return tuple;
}

static Node *parse_argument(Parser *p)
{
    Node *argument = parser_node(p, N_ARGUMENT);
    argument->op = parser_take(p, TOK_STAR)        ? ARG_STAR
                   : parser_take(p, TOK_STAR_STAR) ? ARG_STAR_STAR
                                                   : ARG_POSITIONAL;
    argument->a = parser_test(p);
    if (argument->op == ARG_POSITIONAL && argument->a->kind == N_NAME &&
        parser_take(p, TOK_ASSIGN)) {
        argument->op = ARG_KEYWORD;
        argument->name = argument->a->name;
        argument->a = parser_test(p);
    }
    return argument;
}

static Node *parse_slice_part(Parser *p)
{
    return parser_at(p, TOK_COLON) || parser_at(p, TOK_CLOSE_BRACKET) ? parser_none(p)
                                                                      : parser_test(p);
}

static Node *parse_subscript(Parser *p)
{
    Node *node = parser_take_node(p, N_INDEX);
    node->b = parser_at(p, TOK_COLON) ? parser_none(p) : parser_expressions(p);
    if (parser_take(p, TOK_COLON)) {
        node->kind = N_SLICE;
        Node *end = node->b->next = parse_slice_part(p);
        end->next = parser_take(p, TOK_COLON) ? parse_slice_part(p) : parser_none(p);
    }
    parser_expect(p, TOK_CLOSE_BRACKET);
    return node;
}

static Node *parse_operand(Parser *p)
{
    switch (p->lexer.token.kind) {
    case TOK_NAME:
        return parser_name(p);
    case TOK_STRING:
        return parser_string(p);
    case TOK_NUMBER: {
        Value number = p->lexer.token.number;
        Node *node = parser_take_node(p, N_CONSTANT);
        node->value = number;
        return node;
    }
    case TOK_OPEN_BRACKET:
        return parse_display(p, N_LIST, parser_test, TOK_CLOSE_BRACKET);
    case TOK_OPEN_BRACE:
        return parse_display(p, N_DICT, parse_entry, TOK_CLOSE_BRACE);
    case TOK_OPEN_PAREN:
        return parse_parenthesized(p);
    default:
        parser_fail_expected(p, "an expression");
    }
}

/* NULL if no call, subscript or attribute follows. */
static Node *parse_suffix(Parser *p)
{
    Node *node = NULL;
    if (parser_at(p, TOK_OPEN_PAREN)) {
        node = parser_take_node(p, N_CALL);
        node->b = parse_items(p, parse_argument, TOK_CLOSE_PAREN);
    } else if (parser_at(p, TOK_DOT)) {
        node = parser_take_node(p, N_DOT);
        node->name = parser_name(p)->name;
    } else if (parser_at(p, TOK_OPEN_BRACKET)) {
        node = parse_subscript(p);
    }
    return node;
}

static Node *parse_primary(Parser *p)
{
    int depth = p->depth;
    Node *node;
    if (parser_at(p, TOK_MINUS) || parser_at(p, TOK_PLUS) || parser_at(p, TOK_TILDE)) {
        TokenKind op = p->lexer.token.kind;
        parser_descend(p);
        node = parser_take_node(p, N_UNARY);
        node->op = (uint8_t)op;
        node->a = parse_primary(p);
    } else {
        node = parse_operand(p);
        for (Node *suffix; (suffix = parse_suffix(p)); node = suffix) {
            suffix->a = node;
            parser_descend(p);
        }
    }
    p->depth = depth;
    return node;
}

static Node *parse_logic(Parser *p, Node *first)
{
    const Token op = p->lexer.token;
    Node *node = parser_node(p, op.kind == TOK_OR ? N_OR : N_AND);
    node->a = first;
    for (Node *last = first; parser_take(p, op.kind); last = last->next)
        last->next = parse_binary(p, op.precedence + 1);
    return node;
}

static Node *parse_comparison(Parser *p, Node *left)
{
    TokenKind op = p->lexer.token.kind;
    Node *node = parser_take_node(p, N_COMPARISON);
    if (op == TOK_NOT)
        parser_expect(p, TOK_IN);
    node->op = (uint8_t)op;
    node->a = left;
    node->b = parse_binary(p, PREC_COMPARISON + 1);
    if (p->lexer.token.precedence == PREC_COMPARISON)
        unit_fail(p->lexer.unit, p->lexer.token.pos, "join them with 'and', or add parentheses",
                  "comparisons cannot be chained");
    return node;
}

static Node *parse_arithmetic(Parser *p, Node *first, Precedence lowest)
{
    Node *node = parser_node(p, N_ARITHMETIC);
    NodeChain operations = {0};
    while (p->lexer.token.precedence >= lowest) {
        const Token op = p->lexer.token;
        chain_add(&operations, parser_take_node(p, N_OPERATION));
        operations.last->op = (uint8_t)op.op;
        operations.last->a = parse_binary(p, op.precedence + 1);
    }
    node->a = first;
    node->b = operations.first;
    return node;
}

/* An expression whose operators bind at least as tightly as `lowest`. */
static Node *parse_binary(Parser *p, Precedence lowest)
{
    Node *node;
    if (lowest <= PREC_NOT && parser_at(p, TOK_NOT)) {
        parser_descend(p);
        node = parser_take_node(p, N_NOT);
        node->a = parse_binary(p, PREC_NOT);
        p->depth--;
    } else {
        node = parse_primary(p);
    }
    for (Precedence next; (next = p->lexer.token.precedence) >= lowest;) {
        if (next < PREC_COMPARISON)
            node = parse_logic(p, node);
        else if (next == PREC_COMPARISON)
            node = parse_comparison(p, node);
        else
            node = parse_arithmetic(p, node, MAX(lowest, PREC_COMPARISON + 1));
    }
    return node;
}

static Node *parse_parameter(Parser *p)
{
    Node *param = parser_node(p, N_ARGUMENT);
    param->op = parser_take(p, TOK_STAR)        ? ARG_STAR
                : parser_take(p, TOK_STAR_STAR) ? ARG_STAR_STAR
                                                : ARG_POSITIONAL;
    if (param->op != ARG_STAR || parser_at(p, TOK_NAME))
        param->name = parser_name(p)->name;
    if (param->op == ARG_POSITIONAL && parser_take(p, TOK_ASSIGN)) {
        param->op = ARG_KEYWORD;
        param->a = parser_test(p);
    }
    return param;
}

Node *parser_function(Parser *p, Sym name, Pos pos, TokenKind closer)
{
    Node *node = parser_node(p, N_LAMBDA);
    node->pos = pos;
    node->function = ARENA_NEW(p->lexer.unit->scratch, FunctionNode);
    node->function->name = name;
    node->function->pos = pos;
    node->function->params = parse_items(p, parse_parameter, closer);
    return node;
}

static Node *parse_lambda(Parser *p, Node *(*parse_body)(Parser *))
{
    parser_descend(p);
    Node *body = parser_take_node(p, N_RETURN);
    Node *node = parser_function(p, SYM("lambda"), body->pos, TOK_COLON);
    body->a = parse_body(p);
    node->function->body = body;
    p->depth--;
    return node;
}

Node *parser_test(Parser *p)
{
    if (parser_at(p, TOK_LAMBDA))
        return parse_lambda(p, parser_test);
    parser_descend(p);
    Node *node = parse_binary(p, PREC_OR);
    if (parser_at(p, TOK_IF)) {
        Node *chosen = node;
        node = parser_take_node(p, N_CONDITIONAL);
        node->b = chosen;
        node->a = parse_binary(p, PREC_OR);
        parser_expect(p, TOK_ELSE);
        node->c = parser_test(p);
    }
    p->depth--;
    return node;
}

static bool at_end_of_expressions(const Parser *p)
{
    return parser_at(p, TOK_NEWLINE) || parser_at(p, TOK_ASSIGN) || parser_at(p, TOK_COLON) ||
           parser_at(p, TOK_CLOSE_BRACKET) || parser_at(p, TOK_SEMICOLON) || parser_at(p, TOK_IN);
}

static Node *parse_bare_tuple(Parser *p, Node *(*parse_item)(Parser *))
{
    Node *first = parse_item(p);
    if (!parser_at(p, TOK_COMMA))
        return first;
    Node *tuple = parser_node(p, N_TUPLE);
    tuple->a = first;
    for (Node *last = first; parser_at(p, TOK_COMMA); last = last->next) {
        Pos comma = p->lexer.token.pos;
        lexer_next(&p->lexer);
        if (at_end_of_expressions(p))
            unit_fail(p->lexer.unit, comma, "remove the comma, or add parentheses to make a tuple",
                      "a tuple without parentheses cannot end in a comma");
        last->next = parse_item(p);
    }
    return tuple;
}

Node *parser_expressions(Parser *p)
{
    return parse_bare_tuple(p, parser_test);
}

Node *parser_loop_variables(Parser *p)
{
    return parse_bare_tuple(p, parse_primary);
}
