/* The syntax tree. The parser makes it, the resolver binds its names, and the compiler reads it.
 *
 * What people write at great length (items, statements, `a + b + c`, `a or b or c`, `elif`) is a
 * list, so the depth of the tree, and of all recursion over it, is bounded by the parser's limit.
 */
#ifndef THYME_STARLARK_SYNTAX_TREE_H
#define THYME_STARLARK_SYNTAX_TREE_H

#include "base/map.h"
#include "starlark/syntax/lexer.h"

/* "a..." is a list, linked by `next`. Brackets mark what may be NULL. */
typedef enum {
    N_NAME,          /* name, variable */
    N_CONSTANT,      /* value: a number, or a predeclared name once it is resolved */
    N_STRING,        /* text */
    N_LIST,          /* a... */
    N_TUPLE,         /* a... */
    N_DICT,          /* a...: N_ENTRY */
    N_ENTRY,         /* a: b */
    N_COMPREHENSION, /* a, an N_ENTRY for a dict; b...: N_FOR_CLAUSE or N_IF_CLAUSE */
    N_FOR_CLAUSE,    /* for a in b */
    N_IF_CLAUSE,     /* if a */
    N_CONDITIONAL,   /* b if a else c */
    N_OR,            /* a... */
    N_AND,           /* a... */
    N_NOT,           /* not a */
    N_UNARY,         /* op a, where op is a TokenKind */
    N_COMPARISON,    /* a op b, where op is a TokenKind and TOK_NOT stands for `not in` */
    N_ARITHMETIC,    /* a, then from the left each of b...: N_OPERATION */
    N_OPERATION,     /* op a, where op is a BinaryOp */
    N_DOT,           /* a.name */
    N_INDEX,         /* a[b] */
    N_SLICE,         /* a[b...], of which there are three */
    N_CALL,          /* a(b...): N_ARGUMENT */
    N_ARGUMENT,      /* op is an ArgumentKind; name, a. Also a parameter: name, [a] */
    N_LAMBDA,        /* function */

    N_EXPRESSION, /* a */
    N_ASSIGN,     /* a = b. `def` is the assignment of an N_LAMBDA */
    N_AUGMENT,    /* a op= b */
    N_IF,         /* a...: N_BRANCH */
    N_BRANCH,     /* if [a]: b... */
    N_FOR,        /* for a in b: c... */
    N_RETURN,     /* return a */
    N_BREAK,
    N_CONTINUE,
    N_PASS,
    N_LOAD,   /* load(a, b...): N_LOADED */
    N_LOADED, /* a = "name" */
} NodeKind;

/* In the order that a call must keep. */
typedef enum { ARG_POSITIONAL, ARG_KEYWORD, ARG_STAR, ARG_STAR_STAR } ArgumentKind;

typedef struct FunctionNode FunctionNode;

/* A variable. */
typedef struct Variable {
    Sym name;
    Pos pos;             /* where it is first bound */
    FunctionNode *owner; /* NULL for a global */
    uint32_t index;      /* among its owner's locals, or among the globals */
    bool is_captured;    /* an inner function uses it, so it lives in a cell */
    bool is_loaded;
    bool is_assigned; /* on every path to the code that is being compiled */

    /* With ERA_DYNAMIC_NAMES, what a local reads as until it is assigned: at most one of these. */
    const struct Variable *shadowed;
    Value shadowed_value;
} Variable;

typedef VEC(Variable *) VariableList;

typedef struct Node {
    uint8_t kind, op;
    Sym name;
    Pos pos; /* of its operator or opening bracket, if it has one */
    struct Node *next;
    union {
        struct {
            struct Node *a, *b, *c;
        };
        Str text;
        Value value;
        Variable *variable;
        FunctionNode *function;
    };
} Node;

/* A `def`, a lambda, or the top level of a file. */
struct FunctionNode {
    Sym name;
    Pos pos;
    Node *params, *body;

    /* Set by the resolver. The locals start with the named parameters, then *args, **kwargs. */
    FunctionNode *outer;
    VariableList locals, captures;
    IntMap capture_places; /* in `captures`, by the variable's address */
    uint32_t positional_count, param_count;
    bool has_rest, has_keywords;
};

static inline size_t node_count(const Node *list)
{
    size_t count = 0;
    for (; list; list = list->next)
        count++;
    return count;
}

/* The file's statements. */
Node *syntax_parse(Unit *unit);

/* Binds the names in a file's top level, checks all that can be checked without running it, and
 * returns the globals. Those of the source's previous module come first, in their order. */
VariableList syntax_resolve(Unit *unit, FunctionNode *top);

#endif
