/* An evaluation's life, its faults and its call stack. */
#include "starlark/vm/machine.h"

static Machine *this_threads_machine(void)
{
    static _Thread_local Machine *machine;
    if (!machine) {
        machine = ARENA_NEW(arena_forever(), Machine);
        machine->stack_top = mem_resize(NULL, STACK_VALUES * sizeof(Value));
        machine->stack_end = machine->stack_top + STACK_VALUES;
    }
    return machine;
}

Eval *eval_begin(EvalHost host)
{
    Machine *machine = this_threads_machine();
    Eval *ev = machine->spare_evals;
    if (ev)
        machine->spare_evals = ev->next_spare;
    else
        ev = ARENA_NEW(arena_forever(), Eval);
    *ev = (Eval){{&ev->arena}, ev->arena, LIMIT_MEMORY_BYTES, .machine = machine, .host = host};
    eval_set_step_limit(ev, LIMIT_STEPS);
    return ev;
}

void eval_end(Eval *ev)
{
    assert(!ev->activation && ev->machine == this_threads_machine());
    arena_reset(&ev->arena);
    ev->next_spare = ev->machine->spare_evals;
    ev->machine->spare_evals = ev;
}

Heap *eval_heap(Eval *ev)
{
    return &ev->heap;
}

Diag *eval_diag(Eval *ev)
{
    return &ev->diag;
}

void *eval_host(const Eval *ev, const void *kind)
{
    return ev->host.kind == kind ? ev->host.data : NULL;
}

void *eval_host_data(const Eval *ev)
{
    return ev->host.data;
}

bool eval_fail(Eval *ev, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_vset(&ev->diag, "starlark-error", NO_LOC, format, arguments);
    va_end(arguments);
    return false;
}

/* ---- Limits ---- */

bool eval_fail_limit(Eval *ev, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_vset(&ev->diag, "starlark-limit", NO_LOC, format, arguments);
    va_end(arguments);
    return false;
}

bool eval_fail_nesting(Eval *ev)
{
    return eval_fail_limit(ev, "a value contains itself, or is nested more than %d deep",
                           LIMIT_VALUE_NESTING);
}

void eval_set_step_limit(Eval *ev, uint32_t steps)
{
    ev->steps_left = ev->step_limit = steps;
}

bool eval_fail_steps(Eval *ev)
{
    eval_fail_limit(ev, "this evaluation takes more than %u turns of loops and calls",
                    ev->step_limit);
    return diag_fix(&ev->diag, "end the loop sooner, or move the work into an action");
}

void eval_set_memory_limit(Eval *ev, size_t bytes)
{
    ev->memory_limit = bytes;
}

bool eval_allow_bytes(Eval *ev, uint64_t bytes)
{
    if (ev->arena.reserved + bytes <= ev->memory_limit)
        return true;
    eval_fail_limit(ev, "this evaluation needs more than %zu MiB of memory",
                    ev->memory_limit >> 20);
    return diag_fix(&ev->diag,
                    "in a loop, `x += y` extends a list in place, but `x = x + y` copies it");
}

bool eval_allow_string(Eval *ev, uint64_t len)
{
    if (len > LIMIT_STRING_BYTES)
        return eval_fail_limit(ev, "a string cannot be longer than %d bytes", LIMIT_STRING_BYTES);
    return eval_allow_bytes(ev, len);
}

bool eval_allow_items(Eval *ev, uint64_t count)
{
    if (count > LIMIT_SEQUENCE_ITEMS)
        return eval_fail_limit(ev, "a sequence cannot have more than %d items",
                               LIMIT_SEQUENCE_ITEMS);
    return eval_allow_bytes(ev, count * sizeof(Value));
}

/* ---- The call stack ---- */

size_t eval_depth(const Eval *ev)
{
    size_t depth = 0;
    for (const Activation *activation = ev->activation; activation; activation = activation->caller)
        depth++;
    return depth;
}

static const Activation *activation_at(const Eval *ev, size_t index)
{
    size_t depth = eval_depth(ev);
    assert(index < depth);
    const Activation *activation = ev->activation;
    while (--depth > index)
        activation = activation->caller;
    return activation;
}

Frame eval_frame(const Eval *ev, size_t index)
{
    const Activation *activation = activation_at(ev, index);
    return (Frame){activation->code->name, activation_loc(activation), activation->module->host};
}

Value eval_frame_parameter(const Eval *ev, size_t index, Sym name)
{
    const Activation *activation = activation_at(ev, index);
    for (size_t i = 0; i < activation->code->param_count; i++) {
        if (sym_equal(activation->code->params[i], name)) {
            const Cell *cell = value_as(activation->registers[i], &cell_type);
            return cell ? cell->value : activation->registers[i];
        }
    }
    return VALUE_UNSET;
}

void *eval_caller_module(const Eval *ev)
{
    return ev->activation ? ev->activation->module->host : NULL;
}

Loc eval_argument_loc(const Eval *ev, Sym name)
{
    const Activation *activation = ev->activation;
    if (!activation)
        return NO_LOC;
    const Instruction *call = activation->instruction;
    if (call->opcode == DO_CALL) {
        const CallSite *site = &activation->code->calls[call->d];
        for (size_t i = 0; i < site->named_count; i++) {
            if (sym_equal(site->names[i], name))
                return code_loc(activation->code, site->name_positions[i]);
        }
    }
    return activation_loc(activation);
}
