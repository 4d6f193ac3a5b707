/* The state of a running evaluation, and what the parts of the VM share. */
#ifndef THYME_STARLARK_VM_MACHINE_H
#define THYME_STARLARK_VM_MACHINE_H

#include "starlark/vm/module.h"

/* What a name is in a type's tables. Both are NULL if it is in neither. */
typedef struct {
    const Type *type;
    Sym name;
    const Field *field;
    const Builtin *method;
} Member;

enum { MEMBER_CACHE_SIZE = 1024, STACK_VALUES = 1 << 18 };

/* What a thread keeps from one evaluation to the next. */
typedef struct {
    Value *stack_top, *stack_end; /* registers, which never move */
    uint32_t call_depth;          /* over all its evaluations, since they may nest */
    Eval *spare_evals;
    Member members[MEMBER_CACHE_SIZE];
} Machine;

/* A running call of a Starlark function. */
typedef struct Activation {
    struct Activation *caller;
    const Code *code;
    Module *module;
    const Instruction *instruction; /* saved before anything that can fail or call the host */
    Value *registers;
} Activation;

struct Eval {
    Heap heap;
    Arena arena;
    size_t memory_limit;
    int64_t steps_left;
    uint32_t step_limit;
    Machine *machine;
    Activation *activation; /* the innermost */
    VEC(Object *) looped;   /* for each running loop, what it keeps from changing, or NULL */
    EvalHost host;
    Diag diag;
    Eval *next_spare;
};

static inline Loc code_loc(const Code *code, Pos pos)
{
    return (Loc){code->file, pos.line, pos.column};
}

static inline Loc activation_loc(const Activation *activation)
{
    const Code *code = activation->code;
    return code_loc(code, code->positions[activation->instruction - code->instructions]);
}

/* ---- Functions ---- */

extern const Type function_type, builtin_type, cell_type;

typedef struct {
    Object object;
    const Code *code;
    Module *module;
    uint64_t identity; /* which a frozen copy shares */
    Value values[];    /* a default or VALUE_UNSET for each named parameter, then the cells */
} Function;

/* A local that inner functions share with its owner. */
typedef struct {
    Object object;
    Value value;
} Cell;

Value function_new(Heap *heap, const Code *code, Module *module, const Value *values);
MUST_USE bool function_call(Eval *ev, Value function, const CallArgs *args, Value *result);
MUST_USE bool builtin_call(Eval *ev, const Builtin *builtin, Value self, const CallArgs *args,
                           Value *result);

/* Faults that Starlark's and C's functions share. They return false. */
bool call_fail_surplus(Eval *ev, const char *function, size_t most, size_t given);
bool call_fail_unknown(Eval *ev, const char *function, Sym keyword, StrList known);
bool call_fail_repeated(Eval *ev, const char *function, Sym keyword);
bool call_fail_missing(Eval *ev, const char *function, const char *param);

/* Runs the innermost activation, whose locals are filled in. */
MUST_USE bool vm_run(Eval *ev, Value *result);

/* Runs DO_CALL. */
MUST_USE bool vm_call(Eval *ev, const CallSite *site, Value callee, const Value *row,
                      Value *result);

/* ---- Attributes ---- */

void member_find(Member *member, const Type *type, Sym name);

/* Valid until the next lookup. */
static inline const Member *member_lookup(Eval *ev, const Type *type, Sym name)
{
    size_t at = hash_mix(name.id, pointer_key(type)) % MEMBER_CACHE_SIZE;
    Member *member = &ev->machine->members[at];
    if (member->type != type || !sym_equal(member->name, name))
        member_find(member, type, name);
    return member;
}

/* Like eval_get_attr, but fails if there is none. */
MUST_USE bool eval_require_attr(Eval *ev, Value object, Sym name, Value *result);

StrList eval_attr_names(Eval *ev, Value object); /* sorted, in the Eval's heap */

#endif
