#include "starlark/vm/compiler.h"

void emit_instruction(Compiler *c, Pos pos, Instruction instruction)
{
    vec_push(c->unit->scratch, &c->instructions, instruction);
    vec_push(c->unit->scratch, &c->positions, pos);
}

void emit_jump(Compiler *c, Pos pos, Instruction instruction, JumpList *jumps)
{
    instruction.d = *jumps;
    emit_instruction(c, pos, instruction);
    *jumps = (JumpList)c->instructions.count;
}

void emit_label(Compiler *c, JumpList jumps)
{
    while (jumps) {
        Instruction *jump = &c->instructions.items[jumps - 1];
        jumps = jump->d;
        jump->d = (uint32_t)c->instructions.count;
    }
}

void emit_move(Compiler *c, Pos pos, Operand to, Operand from)
{
    if (to != from)
        EMIT(c, pos, MOVE, .a = to, .b = from);
}

Operand compiler_temporaries(Compiler *c, Pos pos, size_t count)
{
    if (c->next_register + count >= LIMIT_REGISTERS)
        unit_fail_limit(c->unit, pos, LIMIT_REGISTERS,
                        "variables and temporary values in a function");
    Operand first = (Operand)c->next_register;
    c->next_register += (uint32_t)count;
    c->register_count = MAX(c->register_count, c->next_register);
    return first;
}

Operand compiler_constant(Compiler *c, Pos pos, Value value)
{
    uint32_t index = (uint32_t)c->constants.count;
    vec_push(c->unit->scratch, &c->constants, value);
    if (index < OPERAND_CONSTANT)
        return (Operand)(OPERAND_CONSTANT | index);
    Operand temporary = compiler_temporaries(c, pos, 1);
    EMIT(c, pos, CONSTANT, .a = temporary, .d = index);
    return temporary;
}

Operand compiler_register_of(const Compiler *c, const Variable *local)
{
    if (local->owner == c->function)
        return (Operand)local->index;
    const MapValue *place = int_map_find(&c->function->capture_places, pointer_key(local));
    return (Operand)(c->function->locals.count + place->number);
}

static const void *keep_array(Unit *unit, const void *items, size_t size)
{
    return size ? arena_copy(unit->source->arena, items, size) : NULL;
}

#define KEEP(unit, vec) \
    keep_array(unit, (const void *)(vec).items, (vec).count * sizeof *(vec).items)

static void describe_variables(Unit *unit, const FunctionNode *function, Code *code)
{
    VEC(Sym) params = {0};
    U32List cells = {0};
    for (uint32_t i = 0; i < function->locals.count; i++) {
        if (i < function->param_count)
            vec_push(unit->scratch, &params, function->locals.items[i]->name);
        if (function->locals.items[i]->is_captured)
            vec_push(unit->scratch, &cells, i);
    }
    code->params = KEEP(unit, params);
    code->param_count = function->param_count;
    code->positional_count = function->positional_count;
    code->has_rest = function->has_rest;
    code->has_keywords = function->has_keywords;
    code->cells = KEEP(unit, cells);
    code->cell_count = (uint32_t)cells.count;
    code->capture_count = (uint32_t)function->captures.count;
    code->local_count = (uint32_t)function->locals.count;
}

static void start_from_shadowed(Compiler *c, const Variable *local)
{
    if (local->is_captured)
        return;
    Operand to = compiler_register_of(c, local);
    if (local->shadowed)
        EMIT(c, local->pos, GET_GLOBAL, true, to, .d = local->shadowed->index);
    else if (value_is_set(local->shadowed_value))
        emit_move(c, local->pos, to, compiler_constant(c, local->pos, local->shadowed_value));
}

const Code *compiler_function(Unit *unit, const FunctionNode *function)
{
    Compiler c = {unit, function};
    compiler_temporaries(&c, function->pos, function->locals.count + function->captures.count);
    c.first_temporary = c.next_register;
    for (size_t i = 0; i < function->param_count + function->has_rest + function->has_keywords; i++)
        function->locals.items[i]->is_assigned = true;
    for (size_t i = 0; i < function->locals.count; i++)
        start_from_shadowed(&c, function->locals.items[i]);

    compiler_block(&c, function->body);
    EMIT(&c, function->pos, RETURN, .b = compiler_constant(&c, function->pos, VALUE_NONE));

    Code *code = ARENA_NEW(unit->source->arena, Code);
    *code = (Code){
        .name = function->name,
        .file = unit->source->file,
        .pos = function->pos,
        .instructions = KEEP(unit, c.instructions),
        .positions = KEEP(unit, c.positions),
        .constants = KEEP(unit, c.constants),
        .calls = KEEP(unit, c.calls),
        .inner_functions = KEEP(unit, c.inner_functions),
        .is_top_level = function->outer && !function->outer->outer && !function->captures.count,
        .register_count = c.register_count,
    };
    describe_variables(unit, function, code);
    return code;
}
