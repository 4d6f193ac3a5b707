/* Cuts a file into tokens, one at a time. */
#ifndef THYME_STARLARK_SYNTAX_LEXER_H
#define THYME_STARLARK_SYNTAX_LEXER_H

#include "starlark/syntax/unit.h"

typedef enum {
#define TOKEN(name, description) TOK_##name,
#define KEYWORD(name, spelling, precedence) TOK_##name,
#define SYMBOL(name, spelling, precedence) TOK_##name,
#include "starlark/syntax/tokens.def"
} TokenKind;

typedef enum {
    PREC_NONE,
    PREC_OR,
    PREC_AND,
    PREC_NOT,
    PREC_COMPARISON,
    PREC_BIT_OR,
    PREC_BIT_XOR,
    PREC_BIT_AND,
    PREC_SHIFT,
    PREC_SUM,
    PREC_PRODUCT,
} Precedence;

typedef struct {
    TokenKind kind;
    Pos pos;
    Precedence precedence;
    BinaryOp op; /* of an operator, or of TOK_AUGMENT */
    Str text;    /* of a name; of a string, with its escapes replaced */
    Value number;
} Token;

typedef struct {
    char symbol;
    Pos pos;
} OpenBracket;

typedef struct {
    Unit *unit;
    Token token; /* the current one */
    const char *at, *end, *line_start;
    uint32_t line;
    bool line_has_token;
    U32List indents;           /* of the open blocks */
    VEC(OpenBracket) brackets; /* within which lines and indents do not count */
} Lexer;

void lexer_start(Lexer *lexer, Unit *unit); /* and reads the first token */
void lexer_next(Lexer *lexer);

const char *lexer_describe(TokenKind kind); /* for messages: "a name", "','" */
bool lexer_is_name(Str text);

#endif
