/* Compiled code: instructions for a machine with registers. It never changes, so any number of
 * threads may run it.
 *
 * A function's registers hold its locals, then the cells that it captured, then temporaries. */
#ifndef THYME_STARLARK_VM_CODE_H
#define THYME_STARLARK_VM_CODE_H

#include "starlark/syntax/unit.h"

typedef enum {
#define OPCODE(name) DO_##name,
#include "starlark/vm/opcodes.def"
#undef OPCODE
} Opcode;

/* A register, or with OPERAND_CONSTANT one of the first constants. */
typedef uint16_t Operand;

enum { OPERAND_CONSTANT = 1 << 15, LIMIT_REGISTERS = OPERAND_CONSTANT };

typedef struct {
    uint8_t opcode, x;
    Operand a, b, c;
    uint32_t d;
} Instruction;

static inline Value operand_value(const Value *registers, const Value *constants, Operand operand)
{
    return (operand & OPERAND_CONSTANT ? constants : registers)[operand & (OPERAND_CONSTANT - 1)];
}

/* The arguments lie in a row of registers: positional, named, *args, **kwargs. */
typedef struct {
    uint16_t positional_count, named_count;
    bool has_star, has_star_star;
    const Sym *names;
    const Pos *name_positions;
    Sym method; /* empty unless it calls a method */
    Pos method_pos;
} CallSite;

typedef struct Code {
    Sym name, file;
    Pos pos;
    const Instruction *instructions;
    const Pos *positions; /* one for each instruction */
    const Value *constants;
    const CallSite *calls;
    const struct Code *const *inner_functions;

    const Sym *params; /* the named ones; *args and **kwargs are the next locals */
    uint32_t param_count, positional_count;
    bool has_rest, has_keywords;
    bool is_top_level; /* defined outside all functions */

    const uint32_t *cells; /* the locals that inner functions capture */
    uint32_t cell_count, capture_count, local_count, register_count;
} Code;

#endif
