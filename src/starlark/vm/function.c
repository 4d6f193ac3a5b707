/* Functions written in Starlark: making them, and entering them. */
#include "starlark/values/dict.h"
#include "starlark/values/list.h"
#include "starlark/vm/machine.h"

static void cell_visit(void *self, Visitor *visitor)
{
    visitor->visit(visitor, &((Cell *)self)->value);
}

const Type cell_type = {"cell", .visit = cell_visit};

Value function_new(Heap *heap, const Code *code, Module *module, const Value *values)
{
    static uint64_t last_identity;
    size_t size = (code->param_count + code->capture_count) * sizeof(Value);
    Function *function = heap_new_raw(heap, &function_type, sizeof *function + size);
    function->code = code;
    function->module = module;
    function->identity = __atomic_add_fetch(&last_identity, 1, __ATOMIC_RELAXED);
    memcpy(function->values, values, size);
    return value_object(function);
}

bool function_info(Value v, FunctionInfo *out)
{
    const Function *function = value_as(v, &function_type);
    if (!function)
        return false;
    const Code *code = function->code;
    *out = (FunctionInfo){
        .name = code->name,
        .loc = code_loc(code, code->pos),
        .params = code->params,
        .param_count = code->param_count,
        .has_rest = code->has_rest,
        .has_keywords = code->has_keywords,
        .is_top_level = code->is_top_level,
        .module_host = function->module->host,
    };
    return true;
}

/* ---- Binding ---- */

static bool fail_keyword(Eval *ev, const Code *code, Sym keyword)
{
    StrList known = {0};
    for (size_t i = 0; i < code->param_count; i++)
        vec_push(&ev->arena, &known, sym_str(code->params[i]));
    return call_fail_unknown(ev, sym_cstr(code->name), keyword, known);
}

static bool bind_named(Eval *ev, const Code *code, const CallArgs *args, Value *locals)
{
    Dict *keywords = NULL;
    if (code->has_keywords) {
        keywords = dict_alloc(&ev->heap, args->named_count);
        locals[code->param_count + code->has_rest] = value_object(keywords);
    }
    for (size_t i = 0; i < args->named_count; i++) {
        Sym name = args->names[i];
        size_t at = 0;
        while (at < code->param_count && !sym_equal(code->params[at], name))
            at++;
        if (at == code->param_count && !keywords)
            return fail_keyword(ev, code, name);
        if (at == code->param_count)
            dict_add(&ev->heap, keywords, string_of_sym(name), sym_hash(name), args->named[i]);
        else if (value_is_set(locals[at]))
            return call_fail_repeated(ev, sym_cstr(code->name), name);
        else
            locals[at] = args->named[i];
    }
    return true;
}

static bool bind_arguments(Eval *ev, const Function *function, const CallArgs *args, Value *locals)
{
    const Code *code = function->code;
    size_t given = args->positional_count, used = MIN(given, code->positional_count);
    for (size_t i = 0; i < code->local_count; i++)
        locals[i] = i < used ? args->positional[i] : VALUE_UNSET;
    if (code->has_rest)
        locals[code->param_count] =
            tuple_new(&ev->heap, used < given ? args->positional + used : NULL, given - used);
    else if (used < given)
        return call_fail_surplus(ev, sym_cstr(code->name), used, given);
    if ((args->named_count || code->has_keywords) && !bind_named(ev, code, args, locals))
        return false;
    for (size_t i = used; i < code->param_count; i++) {
        if (!value_is_set(locals[i]))
            locals[i] = function->values[i];
        if (!value_is_set(locals[i]))
            return call_fail_missing(ev, sym_cstr(code->name), sym_cstr(code->params[i]));
    }
    return true;
}

static void set_up_cells(Heap *heap, const Function *function, Value *registers)
{
    const Code *code = function->code;
    for (size_t i = 0; i < code->cell_count; i++) {
        Cell *cell = heap_new_raw(heap, &cell_type, sizeof *cell);
        cell->value = registers[code->cells[i]];
        registers[code->cells[i]] = value_object(cell);
    }
    for (size_t i = 0; i < code->capture_count; i++)
        registers[code->local_count + i] = function->values[code->param_count + i];
}

/* ---- Entering ---- */

static bool may_enter(Eval *ev, const Code *code)
{
    for (const Activation *caller = ev->activation; caller; caller = caller->caller) {
        if (caller->code == code) {
            eval_fail(ev, "function '%s' is called recursively, which Starlark forbids",
                      sym_cstr(code->name));
            return diag_fix(&ev->diag, "loop over a list of the work that is left");
        }
    }
    if (--ev->steps_left < 0)
        return eval_fail_steps(ev);
    const Machine *machine = ev->machine;
    if (machine->call_depth == LIMIT_CALL_DEPTH)
        return eval_fail_limit(ev, "calls cannot be nested more than %d deep", LIMIT_CALL_DEPTH);
    if (machine->stack_end - machine->stack_top < code->register_count)
        return eval_fail_limit(ev, "the running calls cannot have more than %d variables",
                               STACK_VALUES);
    return ev->arena.reserved <= ev->memory_limit || eval_allow_bytes(ev, 0);
}

/* A fault in the arguments lies with the caller, but the function's place helps to mend it. */
static bool note_definition(Eval *ev, const Code *code)
{
    Loc loc = code_loc(code, code->pos);
    if (!ev->activation)
        return diag_locate(&ev->diag, loc);
    return diag_note(&ev->diag, loc, "%s() is defined here", sym_cstr(code->name));
}

bool function_call(Eval *ev, Value self, const CallArgs *args, Value *result)
{
    const Function *function = value_pointer(self);
    const Code *code = function->code;
    Machine *machine = ev->machine;
    Value *registers = machine->stack_top;
    if (!may_enter(ev, code))
        return false;
    if (!bind_arguments(ev, function, args, registers))
        return note_definition(ev, code);
    set_up_cells(&ev->heap, function, registers);

    Activation activation = {ev->activation, code, function->module, code->instructions, registers};
    ev->activation = &activation;
    machine->stack_top += code->register_count;
    machine->call_depth++;
    bool ok = vm_run(ev, result);
    machine->call_depth--;
    machine->stack_top = registers;
    ev->activation = activation.caller;
    return ok;
}

/* ---- The type ---- */

static void function_visit(void *self, Visitor *visitor)
{
    Function *function = self;
    for (size_t i = 0; i < function->code->param_count + function->code->capture_count; i++)
        visitor->visit(visitor, &function->values[i]);
}

static const Function *as_function(Value v)
{
    return value_pointer(v);
}

static void function_repr(Value self, Buf *out)
{
    buf_format(out, "<function %s>", sym_cstr(as_function(self)->code->name));
}

static uint32_t function_hash(Value self)
{
    return sym_hash(as_function(self)->code->name);
}

static bool function_equal(Value self, Value other)
{
    return as_function(self)->identity == as_function(other)->identity;
}

const Type function_type = {
    .name = "function",
    .visit = function_visit,
    .repr = function_repr,
    .hash = function_hash,
    .equal = function_equal,
    .call = function_call,
};
