/* Binds each name to its variable, and refuses what the grammar allows but the language or the
 * dialect does not. */
#include "starlark/syntax/tree.h"
#include "starlark/vm/module.h"
#include "starlark/vm/scope.h"

/* The variables of the file, of a function or of a comprehension. */
typedef struct Block {
    struct Block *outer; /* NULL for the file */
    IntMap by_name;
    VariableList variables;
} Block;

typedef struct {
    Unit *unit;
    const Dialect *dialect;
    Block *block;
    FunctionNode *function;
    bool in_loop, in_branch;
} Resolver;

static void resolve_expression(Resolver *r, Node *node);
static void resolve_statements(Resolver *r, Node *list);

static _Noreturn void fail_dialect(Resolver *r, Pos pos, const char *what, const char *fix)
{
    unit_fail(r->unit, pos, fix, "%s cannot be used in %s", what, r->dialect->file_kind);
}

/* ---- Declaring ---- */

static Variable *find_in_block(const Block *block, Sym name)
{
    const MapValue *found = int_map_find(&block->by_name, name.id);
    return found ? found->pointer : NULL;
}

static Variable *add_variable(Resolver *r, Sym name, Pos pos)
{
    Arena *arena = r->unit->scratch;
    Variable *variable = ARENA_NEW(arena, Variable);
    *variable = (Variable){name, pos, .index = (uint32_t)r->block->variables.count};
    if (r->block->outer) {
        variable->owner = r->function;
        variable->index = (uint32_t)r->function->locals.count;
        vec_push(arena, &r->function->locals, variable);
    }
    vec_push(arena, &r->block->variables, variable);
    int_map_put(arena, &r->block->by_name, name.id, NULL)->pointer = variable;
    return variable;
}

static _Noreturn void fail_rebinding(Resolver *r, const Node *name, const Variable *variable)
{
    Diag *err = r->unit->err;
    diag_set(err, "starlark-syntax", unit_loc(r->unit, name->pos),
             "'%s' is bound again, but in %s a global is bound only once", sym_cstr(name->name),
             r->dialect->file_kind);
    diag_note(err, unit_loc(r->unit, variable->pos), "it is first %s here",
              variable->is_loaded ? "loaded" : "bound");
    diag_fix(err, "give one of them another name");
    unit_abandon(r->unit);
}

static Variable *declare_name(Resolver *r, const Node *name)
{
    Variable *variable = find_in_block(r->block, name->name);
    if (!variable)
        return add_variable(r, name->name, name->pos);
    if (!variable->owner && !r->dialect->allow_rebinding)
        fail_rebinding(r, name, variable);
    return variable;
}

static void declare_target(Resolver *r, const Node *target)
{
    if (target->kind == N_NAME) {
        declare_name(r, target)->is_loaded = false;
    } else if (target->kind == N_LIST || target->kind == N_TUPLE) {
        for (const Node *item = target->a; item; item = item->next)
            declare_target(r, item);
    } else if (target->kind != N_INDEX && target->kind != N_DOT) {
        unit_fail(r->unit, target->pos, NULL, "cannot assign to this expression");
    }
}

/* A name that is bound anywhere in a block belongs to all of it, so this comes first. */
static void declare_statements(Resolver *r, const Node *list)
{
    for (const Node *node = list; node; node = node->next) {
        if (node->kind == N_AUGMENT && (node->a->kind == N_LIST || node->a->kind == N_TUPLE))
            unit_fail(r->unit, node->pos, NULL, "this assignment takes only one target");
        if (node->kind == N_ASSIGN || node->kind == N_AUGMENT || node->kind == N_FOR)
            declare_target(r, node->a);
        if (node->kind == N_FOR)
            declare_statements(r, node->c);
        else if (node->kind == N_IF)
            declare_statements(r, node->a);
        else if (node->kind == N_BRANCH)
            declare_statements(r, node->b);
        else if (node->kind == N_LOAD)
            declare_statements(r, node->b);
        else if (node->kind == N_LOADED)
            declare_name(r, node->a)->is_loaded = true;
    }
}

/* ---- Names ---- */

/* Returns only where the error is put off until the name is evaluated. */
static Value fail_undefined(Resolver *r, const Node *name)
{
    Arena *arena = r->unit->scratch;
    StrList known = {0};
    for (const Block *block = r->block; block; block = block->outer) {
        for (size_t i = 0; i < block->variables.count; i++)
            vec_push(arena, &known, sym_str(block->variables.items[i]->name));
    }
    scope_visible_names(r->unit->source->scope, arena, &known);
    Diag fault;
    diag_set(&fault, "undefined-name", unit_loc(r->unit, name->pos), "name '%s' is not defined",
             sym_cstr(name->name));
    diag_suggest_nearest(&fault, sym_str(name->name), known);
    if (r->dialect->is_build && starlark_era_has(ERA_LATE_NAMES_IN_BUILD))
        return scope_failing_variable(&fault);
    *r->unit->err = fault;
    unit_abandon(r->unit);
}

/* Each function between the use and the owner passes the variable's cell on. */
static void capture(Resolver *r, Variable *variable)
{
    for (FunctionNode *f = r->function; f != variable->owner; f = f->outer) {
        bool added;
        MapValue *place =
            int_map_put(r->unit->scratch, &f->capture_places, pointer_key(variable), &added);
        if (!added)
            break;
        place->number = f->captures.count;
        vec_push(r->unit->scratch, &f->captures, variable);
        variable->is_captured = true;
    }
}

static void resolve_name(Resolver *r, Node *node)
{
    for (const Block *block = r->block; block; block = block->outer) {
        node->variable = find_in_block(block, node->name);
        if (node->variable && node->variable->owner)
            capture(r, node->variable);
        if (node->variable)
            return;
    }
    node->kind = N_CONSTANT;
    const Source *source = r->unit->source;
    node->value = scope_lookup(source->scope, node->name);
    if (!value_is_set(node->value))
        node->value = fail_undefined(r, node);
    if (source->realize && !source->realize(source->context, &node->value, r->unit->err))
        unit_abandon(r->unit);
    if (value_type(node->value)->is_variable) {
        Node *object = arena_copy(r->unit->scratch, node, sizeof *node);
        object->next = NULL;
        *node =
            (Node){N_DOT, .name = node->name, .pos = node->pos, .next = node->next, .a = object};
    }
}

/* Gives each variable that the function assigns the global or predeclared value to start from. */
static void find_fallbacks(const Resolver *outside, FunctionNode *function)
{
    const Block *file = outside->block;
    size_t params = function->param_count + function->has_rest + function->has_keywords;
    for (size_t i = params; !file->outer && i < function->locals.count; i++) {
        Variable *local = function->locals.items[i];
        local->shadowed = find_in_block(file, local->name);
        Value predeclared = scope_lookup(outside->unit->source->scope, local->name);
        if (!local->shadowed && value_is_set(predeclared) && !value_type(predeclared)->is_variable)
            local->shadowed_value = predeclared;
    }
}

/* ---- Expressions ---- */

static void resolve_expressions(Resolver *r, Node *list)
{
    for (Node *node = list; node; node = node->next)
        resolve_expression(r, node);
}

static void check_keywords_differ(Resolver *r, const Node *arguments)
{
    uint64_t maybe_seen = 0; /* a filter that spares most calls the search */
    for (const Node *argument = arguments; argument; argument = argument->next) {
        if (argument->op != ARG_KEYWORD)
            continue;
        uint64_t bit = (uint64_t)1 << argument->name.id % 64;
        for (const Node *other = arguments; maybe_seen & bit && other != argument;
             other = other->next) {
            if (sym_equal(other->name, argument->name))
                unit_fail(r->unit, argument->pos, NULL, "the argument '%s' is given twice",
                          sym_cstr(argument->name));
        }
        maybe_seen |= bit;
    }
}

/* Moves the keyword arguments that follow *args before it, where the compiler expects them. */
static void sort_keywords_first(Node **arguments)
{
    while (*arguments && (*arguments)->op != ARG_STAR)
        arguments = &(*arguments)->next;
    for (Node *star = *arguments; star && star->next && star->next->op == ARG_KEYWORD;) {
        Node *keyword = star->next;
        star->next = keyword->next;
        keyword->next = star;
        *arguments = keyword;
        arguments = &keyword->next;
    }
}

static void check_arguments(Resolver *r, const Node *arguments)
{
    static const char *const kinds[] = {"a positional argument", "a keyword argument", "*args",
                                        "**kwargs"};
    ArgumentKind last = ARG_POSITIONAL;
    int count = 0;
    for (const Node *argument = arguments; argument; argument = argument->next) {
        ArgumentKind kind = argument->op;
        if (kind == ARG_KEYWORD && last == ARG_STAR)
            unit_fail_in_era(r->unit, argument->pos, ERA_LOOSE_ARGUMENT_ORDER, "put it before",
                             "%s cannot follow %s", kinds[kind], kinds[last]);
        if (kind < last || (kind == last && kind >= ARG_STAR))
            unit_fail(r->unit, argument->pos, NULL, "%s cannot follow %s", kinds[kind],
                      kinds[last]);
        if (kind >= ARG_STAR && r->dialect->is_build && !starlark_era_has(ERA_STAR_ARGS_IN_BUILD))
            unit_fail_in_era(r->unit, argument->pos, ERA_STAR_ARGS_IN_BUILD,
                             "write out the arguments, or make the call in a macro",
                             "%s cannot be used in %s", kinds[kind], r->dialect->file_kind);
        if (++count > LIMIT_ARGUMENTS)
            unit_fail_limit(r->unit, argument->pos, LIMIT_ARGUMENTS, "arguments in a call");
        last = kind;
    }
    check_keywords_differ(r, arguments);
}

static void resolve_comprehension(Resolver *r, Node *node)
{
    resolve_expression(r, node->b->b); /* the first sequence lies outside the comprehension */
    Block block = {.outer = r->block};
    r->block = &block;
    for (const Node *clause = node->b; clause; clause = clause->next) {
        if (clause->kind == N_FOR_CLAUSE)
            declare_target(r, clause->a);
    }
    resolve_expression(r, node->b->a);
    resolve_expressions(r, node->b->next);
    resolve_expression(r, node->a);
    r->block = block.outer;
}

static void declare_parameter(Resolver *r, const Node *param)
{
    if (find_in_block(r->block, param->name))
        unit_fail(r->unit, param->pos, NULL, "there are two parameters named '%s'",
                  sym_cstr(param->name));
    add_variable(r, param->name, param->pos);
}

static void declare_parameters(Resolver *r, FunctionNode *function)
{
    const Node *star = NULL, *keywords = NULL;
    bool after_optional = false;
    for (const Node *param = function->params; param; param = param->next) {
        if (keywords)
            unit_fail(r->unit, param->pos, NULL, "no parameter can follow **kwargs");
        if (param->op == ARG_STAR_STAR) {
            keywords = param;
        } else if (param->op == ARG_STAR) {
            if (star)
                unit_fail(r->unit, param->pos, NULL, "only one parameter can have a '*'");
            star = param;
        } else {
            if (after_optional && !star && !param->a)
                unit_fail(r->unit, param->pos, NULL,
                          "a required parameter cannot follow an optional one");
            after_optional |= param->a != NULL;
            declare_parameter(r, param);
            function->positional_count += !star;
            function->param_count++;
        }
    }
    function->has_rest = star && star->name.id;
    function->has_keywords = keywords;
    if (function->has_rest)
        declare_parameter(r, star);
    else if (star && function->positional_count == function->param_count)
        unit_fail(r->unit, star->pos, NULL, "a named parameter must follow a bare '*'");
    if (keywords)
        declare_parameter(r, keywords);
}

static void resolve_function(Resolver *r, FunctionNode *function)
{
    if (r->dialect->forbid_def)
        fail_dialect(r, function->pos, "'def' and 'lambda'",
                     "move the function to a .bzl file, and load it");
    resolve_expressions(r, function->params);
    function->outer = r->function;
    Block block = {.outer = r->block};
    Resolver inner = {r->unit, r->dialect, &block, function};
    declare_parameters(&inner, function);
    declare_statements(&inner, function->body);
    if (starlark_era_has(ERA_DYNAMIC_NAMES))
        find_fallbacks(r, function);
    resolve_statements(&inner, function->body);
}

static void resolve_expression(Resolver *r, Node *node)
{
    switch (node->kind) {
    case N_CONSTANT:
    case N_STRING:
        break;
    case N_NAME:
        resolve_name(r, node);
        break;
    case N_COMPREHENSION:
        resolve_comprehension(r, node);
        break;
    case N_LAMBDA:
        resolve_function(r, node->function);
        break;
    default:
        if (node->kind == N_CALL && starlark_era_has(ERA_LOOSE_ARGUMENT_ORDER))
            sort_keywords_first(&node->b);
        if (node->kind == N_CALL)
            check_arguments(r, node->b);
        resolve_expressions(r, node->a);
        resolve_expressions(r, node->b);
        resolve_expressions(r, node->c);
    }
}

/* ---- Statements ---- */

static void resolve_load(Resolver *r, Node *load)
{
    if (r->dialect->forbid_load)
        fail_dialect(r, load->pos, "'load'", NULL);
    if (r->function->outer || r->in_loop || r->in_branch)
        unit_fail(r->unit, load->pos, "move it to the top of the file",
                  "'load' cannot be inside another statement");
    IntMap bound = {0};
    for (Node *loaded = load->b; loaded; loaded = loaded->next) {
        if (sym_cstr(loaded->name)[0] == '_')
            unit_fail(r->unit, loaded->pos, NULL,
                      "cannot load '%s': a name that starts with '_' is private to its file",
                      sym_cstr(loaded->name));
        if (!int_map_add(r->unit->scratch, &bound, loaded->a->name.id))
            unit_fail(r->unit, loaded->a->pos, NULL, "'%s' is loaded twice",
                      sym_cstr(loaded->a->name));
        resolve_name(r, loaded->a);
    }
}

static void resolve_compound(Resolver *r, Node *node)
{
    if (!r->function->outer && r->dialect->forbid_top_level_flow)
        unit_fail(r->unit, node->pos,
                  node->kind == N_IF ? "write `x if condition else y`, or move it to a function"
                                     : "write `[x for x in items]`, or move it to a function",
                  "in %s, '%s' cannot be a statement outside a function", r->dialect->file_kind,
                  node->kind == N_IF ? "if" : "for");
    Resolver inner = *r;
    if (node->kind == N_FOR) {
        resolve_expression(r, node->b);
        resolve_expression(r, node->a);
        inner.in_loop = true;
        resolve_statements(&inner, node->c);
        return;
    }
    inner.in_branch = true;
    for (Node *branch = node->a; branch; branch = branch->next) {
        resolve_expressions(r, branch->a);
        resolve_statements(&inner, branch->b);
    }
}

static void resolve_statements(Resolver *r, Node *list)
{
    for (Node *node = list; node; node = node->next) {
        if (node->kind == N_RETURN && !r->function->outer)
            unit_fail(r->unit, node->pos, NULL, "'return' must be inside a function");
        if ((node->kind == N_BREAK || node->kind == N_CONTINUE) && !r->in_loop)
            unit_fail(r->unit, node->pos, NULL, "'%s' must be inside a loop",
                      node->kind == N_BREAK ? "break" : "continue");
        if (node->kind == N_LOAD) {
            resolve_load(r, node);
        } else if (node->kind == N_IF || node->kind == N_FOR) {
            resolve_compound(r, node);
        } else {
            resolve_expressions(r, node->a);
            resolve_expressions(r, node->b);
        }
    }
}

static void check_loads_come_first(Resolver *r, const Node *list)
{
    const Node *other = NULL;
    for (const Node *node = list; node; node = node->next) {
        if (node->kind == N_LOAD && other) {
            Diag *err = r->unit->err;
            diag_set(err, "starlark-syntax", unit_loc(r->unit, node->pos),
                     "in %s, 'load' must come before all other statements", r->dialect->file_kind);
            diag_note(err, unit_loc(r->unit, other->pos), "the first other statement is here");
            starlark_era_explain(ERA_LATE_LOAD, err);
            unit_abandon(r->unit);
        }
        bool is_comment = node->kind == N_EXPRESSION && node->a->kind == N_STRING;
        if (!other && node->kind != N_LOAD && !is_comment)
            other = node;
    }
}

VariableList syntax_resolve(Unit *unit, FunctionNode *top)
{
    Block file = {0};
    Resolver r = {unit, unit->source->dialect, &file, top};
    const Module *previous = unit->source->previous;
    for (size_t i = 0; previous && i < previous->count; i++)
        add_variable(&r, previous->names[i].name, (Pos){0})->is_loaded =
            previous->names[i].is_loaded;
    if (!r.dialect->allow_late_load && !r.dialect->forbid_load && !starlark_era_has(ERA_LATE_LOAD))
        check_loads_come_first(&r, top->body);
    declare_statements(&r, top->body);
    resolve_statements(&r, top->body);
    return file.variables;
}
