/* What the parsers of expressions and of statements share. */
#ifndef THYME_STARLARK_SYNTAX_PARSER_H
#define THYME_STARLARK_SYNTAX_PARSER_H

#include "starlark/syntax/tree.h"

typedef struct {
    Lexer lexer;
    int depth;
} Parser;

/* A list of nodes that grows at its end. */
typedef struct {
    Node *first, *last;
} NodeChain;

static inline void chain_add(NodeChain *chain, Node *node)
{
    *(chain->last ? &chain->last->next : &chain->first) = node;
    chain->last = node;
}

static inline bool parser_at(const Parser *p, TokenKind kind)
{
    return p->lexer.token.kind == kind;
}

/* Steps over the token if it is of that kind. */
static inline bool parser_take(Parser *p, TokenKind kind)
{
    if (!parser_at(p, kind))
        return false;
    lexer_next(&p->lexer);
    return true;
}

void parser_expect(Parser *p, TokenKind kind);
_Noreturn void parser_fail_expected(Parser *p, const char *expected);

/* Goes one level down the tree. The caller restores `depth`. */
void parser_descend(Parser *p);

/* A node at the current token. parser_take_node also steps over that. */
Node *parser_node(Parser *p, NodeKind kind);
Node *parser_take_node(Parser *p, NodeKind kind);

Node *parser_name(Parser *p);
Node *parser_string(Parser *p);
Node *parser_none(Parser *p);
Node *parser_test(Parser *p);        /* one expression */
Node *parser_expressions(Parser *p); /* one, or a tuple without parentheses */
Node *parser_loop_variables(Parser *p);

/* An N_LAMBDA with the parameters up to and with `closer`, and as yet no body. */
Node *parser_function(Parser *p, Sym name, Pos pos, TokenKind closer);

#endif
