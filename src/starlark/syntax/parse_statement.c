#include "starlark/syntax/parser.h"

static void parse_statement(Parser *p, NodeChain *block);

/* `"name"` or `local = "name"`. */
static Node *parse_loaded(Parser *p)
{
    Node *local = NULL;
    if (parser_at(p, TOK_NAME)) {
        local = parser_name(p);
        if (!parser_take(p, TOK_ASSIGN))
            unit_fail(p->lexer.unit, local->pos, NULL, "write the name to load in quotes: \"%s\"",
                      sym_cstr(local->name));
    }
    Node *loaded = parser_node(p, N_LOADED);
    loaded->a = local ? local : parser_node(p, N_NAME);
    Str name = parser_string(p)->text;
    if (!lexer_is_name(name))
        unit_fail(p->lexer.unit, loaded->pos, NULL,
                  "cannot load \"" STR_FMT "\", which is not a name", STR_ARG(name));
    loaded->name = sym_intern(name);
    if (!local)
        loaded->a->name = loaded->name;
    return loaded;
}

static Node *parse_load(Parser *p)
{
    Node *load = parser_take_node(p, N_LOAD);
    parser_expect(p, TOK_OPEN_PAREN);
    load->a = parser_string(p);
    NodeChain names = {0};
    while (parser_take(p, TOK_COMMA) && !parser_at(p, TOK_CLOSE_PAREN))
        chain_add(&names, parse_loaded(p));
    if (!names.first && parser_at(p, TOK_CLOSE_PAREN))
        unit_fail(p->lexer.unit, p->lexer.token.pos, NULL,
                  "load() needs at least one name to load");
    parser_expect(p, TOK_CLOSE_PAREN);
    load->b = names.first;
    return load;
}

static Node *parse_return(Parser *p)
{
    Node *node = parser_take_node(p, N_RETURN);
    bool bare = parser_at(p, TOK_NEWLINE) || parser_at(p, TOK_SEMICOLON);
    node->a = bare ? parser_none(p) : parser_expressions(p);
    return node;
}

static Node *parse_assignment_or_expression(Parser *p)
{
    Node *node = parser_node(p, N_EXPRESSION);
    node->a = parser_expressions(p);
    if (parser_at(p, TOK_ASSIGN) || parser_at(p, TOK_AUGMENT)) {
        node->kind = parser_at(p, TOK_ASSIGN) ? N_ASSIGN : N_AUGMENT;
        node->op = (uint8_t)p->lexer.token.op;
        node->pos = p->lexer.token.pos;
        lexer_next(&p->lexer);
        node->b = parser_expressions(p);
    }
    return node;
}

static Node *parse_small_statement(Parser *p)
{
    switch (p->lexer.token.kind) {
    case TOK_LOAD:
        return parse_load(p);
    case TOK_RETURN:
        return parse_return(p);
    case TOK_BREAK:
        return parser_take_node(p, N_BREAK);
    case TOK_CONTINUE:
        return parser_take_node(p, N_CONTINUE);
    case TOK_PASS:
        return parser_take_node(p, N_PASS);
    default:
        return parse_assignment_or_expression(p);
    }
}

static void parse_line(Parser *p, NodeChain *block)
{
    do {
        chain_add(block, parse_small_statement(p));
    } while (parser_take(p, TOK_SEMICOLON) && !parser_at(p, TOK_NEWLINE));
    parser_expect(p, TOK_NEWLINE);
}

static Node *parse_block(Parser *p)
{
    NodeChain block = {0};
    parser_expect(p, TOK_COLON);
    parser_descend(p);
    if (parser_take(p, TOK_NEWLINE)) {
        parser_expect(p, TOK_INDENT);
        while (!parser_take(p, TOK_OUTDENT))
            parse_statement(p, &block);
    } else {
        parse_line(p, &block);
    }
    p->depth--;
    return block.first;
}

static Node *parse_def(Parser *p)
{
    Node *def = parser_take_node(p, N_ASSIGN);
    def->a = parser_name(p);
    parser_expect(p, TOK_OPEN_PAREN);
    def->b = parser_function(p, def->a->name, def->a->pos, TOK_CLOSE_PAREN);
    def->b->function->body = parse_block(p);
    return def;
}

static Node *parse_if(Parser *p)
{
    Node *node = parser_node(p, N_IF);
    NodeChain branches = {0};
    do {
        bool has_condition = !parser_at(p, TOK_ELSE);
        chain_add(&branches, parser_take_node(p, N_BRANCH));
        branches.last->a = has_condition ? parser_test(p) : NULL;
        branches.last->b = parse_block(p);
    } while (branches.last->a && (parser_at(p, TOK_ELIF) || parser_at(p, TOK_ELSE)));
    node->a = branches.first;
    return node;
}

static Node *parse_for(Parser *p)
{
    Node *node = parser_take_node(p, N_FOR);
    node->a = parser_loop_variables(p);
    parser_expect(p, TOK_IN);
    node->b = parser_expressions(p);
    node->c = parse_block(p);
    return node;
}

static void parse_statement(Parser *p, NodeChain *block)
{
    if (parser_at(p, TOK_INDENT))
        unit_fail(p->lexer.unit, p->lexer.token.pos, NULL,
                  "this line is indented, but no block starts here");
    if (parser_at(p, TOK_DEF))
        chain_add(block, parse_def(p));
    else if (parser_at(p, TOK_IF))
        chain_add(block, parse_if(p));
    else if (parser_at(p, TOK_FOR))
        chain_add(block, parse_for(p));
    else
        parse_line(p, block);
}

Node *syntax_parse(Unit *unit)
{
    Parser parser = {0};
    lexer_start(&parser.lexer, unit);
    NodeChain file = {0};
    while (!parser_at(&parser, TOK_END))
        parse_statement(&parser, &file);
    return file.first;
}
