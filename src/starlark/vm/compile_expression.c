#include "starlark/values/list.h"
#include "starlark/values/number.h"
#include "starlark/vm/compiler.h"

/* A longer list or tuple is made item by item, to spare registers. */
enum { LONGEST_ROW = 32 };

static bool is_literal(const Node *node)
{
    if (node->kind == N_UNARY)
        return node->op == TOK_MINUS && node->a->kind == N_CONSTANT &&
               value_is_small(node->a->value);
    return node->kind == N_CONSTANT || node->kind == N_STRING;
}

static Value literal_value(Compiler *c, const Node *node)
{
    if (node->kind == N_UNARY)
        return value_int64(&c->unit->constants, -small_value(node->a->value));
    return node->kind == N_STRING ? string_new(&c->unit->constants, node->text) : node->value;
}

/* Where to put a value that takes several steps, during which a variable must keep its own. */
static Operand workspace_for(Compiler *c, const Node *node, Operand to)
{
    return to >= c->first_temporary ? to : compiler_temporaries(c, node->pos, 1);
}

Operand compiler_operand(Compiler *c, const Node *node)
{
    if (is_literal(node))
        return compiler_constant(c, node->pos, literal_value(c, node));
    if (node->kind == N_NAME && node->variable->owner && !node->variable->is_captured) {
        Operand local = compiler_register_of(c, node->variable);
        if (!node->variable->is_assigned)
            EMIT(c, node->pos, CHECK, .a = local, .d = node->name.id);
        return local;
    }
    Operand temporary = compiler_temporaries(c, node->pos, 1);
    compiler_into(c, node, temporary);
    return temporary;
}

Operand compiler_row(Compiler *c, Pos pos, const Node *list)
{
    Operand first = compiler_temporaries(c, pos, node_count(list)), to = first;
    for (const Node *node = list; node; node = node->next)
        compiler_into(c, node->kind == N_ARGUMENT ? node->a : node, to++);
    return first;
}

static void compile_name(Compiler *c, const Node *node, Operand to)
{
    const Variable *variable = node->variable;
    if (!variable->owner)
        EMIT(c, node->pos, GET_GLOBAL, .a = to, .d = variable->index);
    else if (variable->is_captured)
        EMIT(c, node->pos, GET_CELL, .a = to, .b = compiler_register_of(c, variable),
             .d = node->name.id);
    else
        emit_move(c, node->pos, to, compiler_operand(c, node));
}

/* ---- Conditions ---- */

static void branch_on_comparison(Compiler *c, const Node *node, bool outcome, JumpList *jumps)
{
    static const struct {
        uint8_t opcode;
        bool negated;
    } tests[] = {
        [TOK_EQUAL] = {DO_TEST_EQUAL},     [TOK_NOT_EQUAL] = {DO_TEST_EQUAL, true},
        [TOK_LESS] = {DO_TEST_LESS},       [TOK_GREATER_EQUAL] = {DO_TEST_LESS, true},
        [TOK_GREATER] = {DO_TEST_GREATER}, [TOK_LESS_EQUAL] = {DO_TEST_GREATER, true},
        [TOK_IN] = {DO_TEST_IN},           [TOK_NOT] = {DO_TEST_IN, true},
    };
    Instruction test = {tests[node->op].opcode, outcome != tests[node->op].negated};
    test.b = compiler_operand(c, node->a);
    test.c = compiler_operand(c, node->b);
    emit_jump(c, node->pos, test, jumps);
}

static void branch_on_logic(Compiler *c, const Node *node, bool outcome, JumpList *jumps)
{
    bool deciding = node->kind == N_OR;
    JumpList to_end = 0;
    const Node *operand = node->a;
    for (; operand->next; operand = operand->next)
        compiler_branch(c, operand, deciding, deciding == outcome ? jumps : &to_end);
    compiler_branch(c, operand, outcome, jumps);
    emit_label(c, to_end);
}

void compiler_branch(Compiler *c, const Node *node, bool outcome, JumpList *jumps)
{
    uint32_t registers = c->next_register;
    if (node->kind == N_NOT)
        compiler_branch(c, node->a, !outcome, jumps);
    else if (node->kind == N_AND || node->kind == N_OR)
        branch_on_logic(c, node, outcome, jumps);
    else if (node->kind == N_COMPARISON)
        branch_on_comparison(c, node, outcome, jumps);
    else
        emit_jump(c, node->pos, (Instruction){DO_TEST, outcome, .b = compiler_operand(c, node)},
                  jumps);
    c->next_register = registers;
}

static void compile_choice(Compiler *c, const Node *condition, const Node *yes, const Node *no,
                           Operand to)
{
    JumpList to_no = 0, to_end = 0;
    compiler_branch(c, condition, false, &to_no);
    compiler_into(c, yes, to);
    emit_jump(c, condition->pos, (Instruction){DO_JUMP}, &to_end);
    emit_label(c, to_no);
    compiler_into(c, no, to);
    emit_label(c, to_end);
}

static void compile_truth(Compiler *c, const Node *node, Operand to)
{
    Node yes = {N_CONSTANT, .pos = node->pos, .value = VALUE_TRUE};
    Node no = {N_CONSTANT, .pos = node->pos, .value = VALUE_FALSE};
    compile_choice(c, node, &yes, &no, to);
}

static void compile_logic(Compiler *c, const Node *node, Operand to)
{
    Operand work = workspace_for(c, node, to);
    JumpList to_end = 0;
    for (const Node *operand = node->a; operand; operand = operand->next) {
        compiler_into(c, operand, work);
        if (operand->next)
            emit_jump(c, node->pos, (Instruction){DO_TEST, node->kind == N_OR, .b = work}, &to_end);
    }
    emit_label(c, to_end);
    emit_move(c, node->pos, to, work);
}

/* ---- Arithmetic ---- */

void compiler_operation(Compiler *c, const Node *node, Operand to, Operand left, Operand right)
{
    Opcode opcode = node->op == OP_ADD   ? DO_ADD
                    : node->op == OP_SUB ? DO_SUBTRACT
                    : node->op == OP_MUL ? DO_MULTIPLY
                    : node->op == OP_MOD ? DO_MODULO
                                         : DO_BINARY;
    emit_instruction(c, node->pos,
                     (Instruction){opcode, node->kind == N_AUGMENT, to, left, right, node->op});
}

static void compile_arithmetic(Compiler *c, const Node *node, Operand to)
{
    Operand left = compiler_operand(c, node->a);
    Operand work = node->b->next ? workspace_for(c, node, to) : to;
    uint32_t registers = c->next_register;
    for (const Node *step = node->b; step; step = step->next) {
        compiler_operation(c, step, step->next ? work : to, left, compiler_operand(c, step->a));
        left = work;
        c->next_register = registers;
    }
}

/* ---- Collections ---- */

/* Adds an item or an N_ENTRY to the list or dict that is being made. */
static void compile_element(Compiler *c, const Node *node, Operand collection, bool must_be_new)
{
    uint32_t registers = c->next_register;
    if (node->kind == N_ENTRY) {
        Operand key = compiler_operand(c, node->a), value = compiler_operand(c, node->b);
        EMIT(c, node->pos, ADD_ENTRY, must_be_new, collection, key, value);
    } else {
        EMIT(c, node->pos, APPEND, .a = collection, .b = compiler_operand(c, node));
    }
    c->next_register = registers;
}

static bool are_literals(const Node *list)
{
    for (const Node *node = list; node; node = node->next) {
        if (!is_literal(node))
            return false;
    }
    return true;
}

static void compile_literal_sequence(Compiler *c, const Node *node, size_t count, Operand to)
{
    List *items = sequence_alloc(&c->unit->constants, &tuple_type, count);
    for (const Node *item = node->a; item; item = item->next)
        items->items[items->count++] = literal_value(c, item);
    Operand constant = compiler_constant(c, node->pos, value_object(items));
    /* A tuple that is not frozen must not get out, because freezing it would spoil the code. */
    if (node->kind == N_TUPLE && value_is_frozen(value_object(items)))
        emit_move(c, node->pos, to, constant);
    else
        EMIT(c, node->pos, COPY_SEQUENCE, node->kind == N_TUPLE, to, constant);
}

static void compile_sequence(Compiler *c, const Node *node, Operand to)
{
    size_t count = node_count(node->a);
    bool is_tuple = node->kind == N_TUPLE;
    if (count > 0 && are_literals(node->a)) {
        compile_literal_sequence(c, node, count, to);
    } else if (count <= LONGEST_ROW) {
        Operand row = compiler_row(c, node->pos, node->a);
        emit_instruction(c, node->pos,
                         (Instruction){is_tuple ? DO_TUPLE : DO_LIST, 0, to, row, (Operand)count});
    } else {
        Operand work = workspace_for(c, node, to);
        EMIT(c, node->pos, LIST, .a = work);
        for (const Node *item = node->a; item; item = item->next)
            compile_element(c, item, work, false);
        if (is_tuple)
            EMIT(c, node->pos, COPY_SEQUENCE, true, work, work);
        emit_move(c, node->pos, to, work);
    }
}

static void compile_dict(Compiler *c, const Node *node, Operand to)
{
    Operand work = node->a ? workspace_for(c, node, to) : to;
    EMIT(c, node->pos, DICT, .a = work, .d = (uint32_t)node_count(node->a));
    for (const Node *entry = node->a; entry; entry = entry->next)
        compile_element(c, entry, work, true);
    emit_move(c, node->pos, to, work);
}

static void compile_clauses(Compiler *c, const Node *clause, const Node *element,
                            Operand collection)
{
    if (!clause) {
        compile_element(c, element, collection, false);
    } else if (clause->kind == N_IF_CLAUSE) {
        compiler_branch(c, clause->a, false, &c->loop->to_next);
        compile_clauses(c, clause->next, element, collection);
    } else {
        Loop loop;
        compiler_begin_loop(c, clause, &loop);
        compile_clauses(c, clause->next, element, collection);
        compiler_end_loop(c, clause, &loop);
    }
}

static void compile_comprehension(Compiler *c, const Node *node, Operand to)
{
    Operand work = workspace_for(c, node, to);
    emit_instruction(c, node->pos,
                     (Instruction){node->a->kind == N_ENTRY ? DO_DICT : DO_LIST, .a = work});
    compile_clauses(c, node->b, node->a, work);
    emit_move(c, node->pos, to, work);
}

/* ---- Functions ---- */

static CallSite describe_call(Compiler *c, const Node *call)
{
    CallSite site = {0};
    for (const Node *argument = call->b; argument; argument = argument->next) {
        site.positional_count += argument->op == ARG_POSITIONAL;
        site.named_count += argument->op == ARG_KEYWORD;
        site.has_star |= argument->op == ARG_STAR;
        site.has_star_star |= argument->op == ARG_STAR_STAR;
    }
    if (site.named_count == 0)
        return site;
    Sym *name = ARENA_ARRAY(c->unit->source->arena, Sym, site.named_count);
    Pos *pos = ARENA_ARRAY(c->unit->source->arena, Pos, site.named_count);
    site.names = name;
    site.name_positions = pos;
    for (const Node *argument = call->b; argument; argument = argument->next) {
        if (argument->op == ARG_KEYWORD) {
            *name++ = argument->name;
            *pos++ = argument->pos;
        }
    }
    return site;
}

static void compile_call(Compiler *c, const Node *node, Operand to)
{
    CallSite site = describe_call(c, node);
    Instruction call = {DO_CALL, .a = to};
    const Node *callee = node->a;
    if (callee->kind == N_DOT) {
        site.method = callee->name;
        site.method_pos = callee->pos;
        callee = callee->a;
    }
    call.c = compiler_operand(c, callee);
    /* A lone argument that is in a register needs no copy to be a row. */
    bool is_in_place = node->b && !node->b->next && node->b->a->kind == N_NAME;
    call.b = is_in_place ? compiler_operand(c, node->b->a) : compiler_row(c, node->pos, node->b);
    call.d = (uint32_t)c->calls.count;
    vec_push(c->unit->scratch, &c->calls, site);
    emit_instruction(c, node->pos, call);
}

static void compile_lambda(Compiler *c, const FunctionNode *function, Operand to)
{
    Pos pos = function->pos;
    Operand row = compiler_temporaries(c, pos, function->param_count + function->captures.count);
    Operand next = row;
    Node no_default = {N_CONSTANT, .pos = pos, .value = VALUE_UNSET};
    for (const Node *param = function->params; param; param = param->next) {
        if (param->op <= ARG_KEYWORD)
            compiler_into(c, param->a ? param->a : &no_default, next++);
    }
    for (size_t i = 0; i < function->captures.count; i++)
        emit_move(c, pos, next++, compiler_register_of(c, function->captures.items[i]));
    const Code *code = compiler_function(c->unit, function);
    EMIT(c, pos, FUNCTION, .a = to, .b = row, .d = (uint32_t)c->inner_functions.count);
    vec_push(c->unit->scratch, &c->inner_functions, code);
}

/* What takes the one operand `a`, or `a` and then `b`. */
static void compile_access(Compiler *c, const Node *node, Operand to)
{
    Operand object = compiler_operand(c, node->a);
    if (node->kind == N_UNARY)
        EMIT(c, node->pos, UNARY,
             node->op == TOK_MINUS  ? '-'
             : node->op == TOK_PLUS ? '+'
                                    : '~',
             to, object);
    else if (node->kind == N_DOT)
        EMIT(c, node->pos, GET_ATTR, .a = to, .b = object, .d = node->name.id);
    else if (node->kind == N_INDEX)
        EMIT(c, node->pos, GET_INDEX, .a = to, .b = object, .c = compiler_operand(c, node->b));
    else
        EMIT(c, node->pos, SLICE, .a = to, .b = compiler_row(c, node->pos, node->b), .c = object);
}

static void compile_computed(Compiler *c, const Node *node, Operand to)
{
    switch (node->kind) {
    case N_NAME:
        compile_name(c, node, to);
        break;
    case N_LIST:
    case N_TUPLE:
        compile_sequence(c, node, to);
        break;
    case N_DICT:
        compile_dict(c, node, to);
        break;
    case N_COMPREHENSION:
        compile_comprehension(c, node, to);
        break;
    case N_CONDITIONAL:
        compile_choice(c, node->a, node->b, node->c, to);
        break;
    case N_OR:
    case N_AND:
        compile_logic(c, node, to);
        break;
    case N_NOT:
    case N_COMPARISON:
        compile_truth(c, node, to);
        break;
    case N_ARITHMETIC:
        compile_arithmetic(c, node, to);
        break;
    case N_CALL:
        compile_call(c, node, to);
        break;
    case N_LAMBDA:
        compile_lambda(c, node->function, to);
        break;
    default:
        compile_access(c, node, to);
    }
}

void compiler_into(Compiler *c, const Node *node, Operand to)
{
    if (is_literal(node)) {
        EMIT(c, node->pos, CONSTANT, .a = to, .d = (uint32_t)c->constants.count);
        vec_push(c->unit->scratch, &c->constants, literal_value(c, node));
        return;
    }
    uint32_t registers = c->next_register;
    compile_computed(c, node, to);
    c->next_register = registers;
}
