#include "starlark/vm/compiler.h"

/* ---- Assignment ---- */

/* Whether the target is a variable that lives in a register of its own. */
static bool is_register(const Node *target)
{
    return target->kind == N_NAME && target->variable->owner && !target->variable->is_captured;
}

/* Spares later reads their check. */
static void mark_assigned(Compiler *c, Variable *variable)
{
    if (!variable->is_assigned)
        vec_push(c->unit->scratch, &c->assigned, variable);
    variable->is_assigned = true;
}

/* For the end of code that may not have run. */
static void forget_assignments(Compiler *c, size_t count_before)
{
    while (c->assigned.count > count_before)
        vec_pop(&c->assigned)->is_assigned = false;
}

static void assign_variable(Compiler *c, const Node *name, Operand value)
{
    Variable *variable = name->variable;
    if (!variable->owner)
        EMIT(c, name->pos, SET_GLOBAL, .b = value, .d = variable->index);
    else if (variable->is_captured)
        EMIT(c, name->pos, SET_CELL, .a = compiler_register_of(c, variable), .b = value);
    else
        emit_move(c, name->pos, compiler_register_of(c, variable), value);
    mark_assigned(c, variable);
}

static bool are_a_row_of_registers(const Node *targets)
{
    for (const Node *target = targets; target; target = target->next) {
        if (!is_register(target) || (target->next && is_register(target->next) &&
                                     target->next->variable->index != target->variable->index + 1))
            return false;
    }
    return targets;
}

/* `pos` is that of the `=` or the `for`. */
static void assign(Compiler *c, Pos pos, const Node *target, Operand value)
{
    uint32_t registers = c->next_register;
    if (target->kind == N_NAME) {
        assign_variable(c, target, value);
    } else if (target->kind == N_INDEX) {
        Operand object = compiler_operand(c, target->a), key = compiler_operand(c, target->b);
        EMIT(c, target->pos, SET_INDEX, .a = object, .b = key, .c = value);
    } else if (target->kind == N_DOT) {
        EMIT(c, target->pos, SET_ATTR, .b = compiler_operand(c, target->a), .d = target->name.id);
    } else {
        size_t count = node_count(target->a);
        Operand row = are_a_row_of_registers(target->a)
                          ? compiler_register_of(c, target->a->variable)
                          : compiler_temporaries(c, pos, count);
        EMIT(c, pos, UNPACK, .a = row, .b = value, .d = (uint32_t)count);
        for (const Node *item = target->a; item; item = item->next)
            assign(c, pos, item, row++);
    }
    c->next_register = registers;
}

/* Where to put a value that is then assigned to the target. */
static Operand register_for(Compiler *c, const Node *target)
{
    return is_register(target) ? compiler_register_of(c, target->variable)
                               : compiler_temporaries(c, target->pos, 1);
}

static void compile_assignment(Compiler *c, const Node *node)
{
    const Node *target = node->a, *value = node->b;
    if (is_register(target)) {
        compiler_into(c, value, register_for(c, target));
        mark_assigned(c, target->variable);
    } else if (target->kind == N_TUPLE && value->kind == N_TUPLE &&
               node_count(target->a) == node_count(value->a)) {
        Operand row = compiler_row(c, node->pos, value->a);
        for (const Node *item = target->a; item; item = item->next)
            assign(c, node->pos, item, row++);
    } else {
        assign(c, node->pos, target, compiler_operand(c, value));
    }
}

static void compile_augmented(Compiler *c, const Node *node)
{
    const Node *target = node->a;
    Operand result = register_for(c, target);
    if (target->kind != N_INDEX) {
        Operand old = compiler_operand(c, target);
        compiler_operation(c, node, result, old, compiler_operand(c, node->b));
        assign(c, node->pos, target, result);
        return;
    }
    Operand object = compiler_operand(c, target->a), key = compiler_operand(c, target->b);
    EMIT(c, target->pos, GET_INDEX, .a = result, .b = object, .c = key);
    compiler_operation(c, node, result, result, compiler_operand(c, node->b));
    EMIT(c, target->pos, SET_INDEX, .a = object, .b = key, .c = result);
}

static void compile_load(Compiler *c, const Node *load)
{
    if (c->load_count == UINT16_MAX)
        unit_fail_limit(c->unit, load->pos, UINT16_MAX, "loads in a file");
    Operand value = compiler_temporaries(c, load->pos, 1);
    for (const Node *loaded = load->b; loaded; loaded = loaded->next) {
        EMIT(c, loaded->pos, LOAD, .a = value, .b = c->load_count, .d = loaded->name.id);
        assign_variable(c, loaded->a, value);
    }
    c->load_count++;
}

/* ---- Control ---- */

/* The test comes after the body, so that each round takes one jump. */
void compiler_begin_loop(Compiler *c, const Node *node, Loop *loop)
{
    *loop = (Loop){c->loop, compiler_temporaries(c, node->pos, 2),
                   .assigned_before = c->assigned.count};
    loop->item = register_for(c, node->a);
    Operand sequence = compiler_operand(c, node->b);
    emit_jump(c, node->b->pos, (Instruction){DO_LOOP_BEGIN, .a = loop->state, .b = sequence},
              &loop->to_next);
    loop->body = (uint32_t)c->instructions.count;
    assign(c, node->pos, node->a, loop->item);
    c->loop = loop;
}

void compiler_end_loop(Compiler *c, const Node *node, Loop *loop)
{
    emit_label(c, loop->to_next);
    EMIT(c, node->pos, LOOP_NEXT, .a = loop->state, .b = loop->item, .d = loop->body);
    emit_label(c, loop->to_end);
    EMIT(c, node->pos, LOOP_END, 0);
    forget_assignments(c, loop->assigned_before);
    c->next_register = loop->state;
    c->loop = loop->outer;
}

static void compile_for(Compiler *c, const Node *node)
{
    Loop loop;
    compiler_begin_loop(c, node, &loop);
    compiler_block(c, node->c);
    compiler_end_loop(c, node, &loop);
}

static void compile_if(Compiler *c, const Node *node)
{
    size_t assigned_before = c->assigned.count;
    JumpList to_end = 0;
    for (const Node *branch = node->a; branch; branch = branch->next) {
        JumpList to_next = 0;
        if (branch->a)
            compiler_branch(c, branch->a, false, &to_next);
        compiler_block(c, branch->b);
        forget_assignments(c, assigned_before);
        if (branch->next)
            emit_jump(c, branch->pos, (Instruction){DO_JUMP}, &to_end);
        emit_label(c, to_next);
    }
    emit_label(c, to_end);
}

static void compile_statement(Compiler *c, const Node *node)
{
    switch (node->kind) {
    case N_EXPRESSION:
        if (node->a->kind != N_STRING)
            compiler_operand(c, node->a);
        break;
    case N_ASSIGN:
        compile_assignment(c, node);
        break;
    case N_AUGMENT:
        compile_augmented(c, node);
        break;
    case N_IF:
        compile_if(c, node);
        break;
    case N_FOR:
        compile_for(c, node);
        break;
    case N_RETURN:
        EMIT(c, node->pos, RETURN, .b = compiler_operand(c, node->a));
        break;
    case N_BREAK:
        emit_jump(c, node->pos, (Instruction){DO_JUMP}, &c->loop->to_end);
        break;
    case N_CONTINUE:
        emit_jump(c, node->pos, (Instruction){DO_JUMP}, &c->loop->to_next);
        break;
    case N_LOAD:
        compile_load(c, node);
        break;
    default:
        assert(node->kind == N_PASS);
    }
}

void compiler_block(Compiler *c, const Node *statements)
{
    uint32_t registers = c->next_register;
    for (const Node *node = statements; node; node = node->next) {
        compile_statement(c, node);
        c->next_register = registers;
    }
}
