/* Turns a resolved tree into Code. compile_expression.c and compile_statement.c share the rest. */
#ifndef THYME_STARLARK_VM_COMPILER_H
#define THYME_STARLARK_VM_COMPILER_H

#include "starlark/syntax/tree.h"
#include "starlark/vm/code.h"

const Code *compiler_function(Unit *unit, const FunctionNode *function);

/* Jumps whose target is not known yet, linked through their operand d. Zero is none, and any
 * other number is the place of an instruction plus one. */
typedef uint32_t JumpList;

/* A loop whose body is being compiled. */
typedef struct Loop {
    struct Loop *outer;
    Operand state, item;
    uint32_t body;
    JumpList to_next, to_end;
    size_t assigned_before;
} Loop;

typedef struct {
    Unit *unit;
    const FunctionNode *function;
    VEC(Instruction) instructions;
    VEC(Pos) positions;
    ValueList constants;
    VEC(CallSite) calls;
    VEC(const Code *) inner_functions;

    /* Temporaries are a stack: to free some, restore `next_register`. */
    uint32_t first_temporary, next_register, register_count;

    VariableList assigned; /* those with is_assigned, oldest first */
    Loop *loop;
    Operand load_count;
} Compiler;

/* ---- Emitting ---- */

void emit_instruction(Compiler *c, Pos pos, Instruction instruction);
#define EMIT(c, pos, opcode, ...) emit_instruction(c, pos, (Instruction){DO_##opcode, __VA_ARGS__})

void emit_jump(Compiler *c, Pos pos, Instruction instruction, JumpList *jumps);
void emit_label(Compiler *c, JumpList jumps); /* they lead to the next instruction */
void emit_move(Compiler *c, Pos pos, Operand to, Operand from);

Operand compiler_temporaries(Compiler *c, Pos pos, size_t count); /* the first of a row */
Operand compiler_constant(Compiler *c, Pos pos, Value value);
Operand compiler_register_of(const Compiler *c, const Variable *local);

/* ---- Expressions ---- */

/* The expression may read `to` if that is a variable's register. */
void compiler_into(Compiler *c, const Node *node, Operand to);
Operand compiler_operand(Compiler *c, const Node *node); /* may take a temporary */
Operand compiler_row(Compiler *c, Pos pos, const Node *list);

/* Jumps if the truth of the expression is `outcome`. */
void compiler_branch(Compiler *c, const Node *node, bool outcome, JumpList *jumps);

void compiler_operation(Compiler *c, const Node *node, Operand to, Operand left, Operand right);

/* ---- Statements ---- */

void compiler_block(Compiler *c, const Node *statements);

/* Around the body of a `for` statement or clause. */
void compiler_begin_loop(Compiler *c, const Node *node, Loop *loop);
void compiler_end_loop(Compiler *c, const Node *node, Loop *loop);

#endif
