/* The loop that runs instructions. */
#include "starlark/values/compare.h"
#include "starlark/values/dict.h"
#include "starlark/values/list.h"
#include "starlark/values/number.h"
#include "starlark/values/repr.h"
#include "starlark/values/text.h"
#include "starlark/vm/machine.h"
#include "starlark/vm/operators.h"

/* ---- Loops ---- */

/* `state` is a list, tuple, dict or range, and then a plain count of the places that are done. */
static bool loop_begin(Eval *ev, Value iterable, Value *state)
{
    if (!value_has_type(iterable, T_SEQUENCE | T_DICT | T_RANGE)) {
        ValueSpan items;
        if (!eval_items(ev, iterable, &items))
            return false;
        iterable = tuple_new(&ev->heap, items.items, items.count);
    }
    Object *object = value_pointer(iterable);
    bool can_change = object->type->mask & (T_LIST | T_DICT) && !(object->flags & OBJECT_FROZEN);
    if (can_change)
        object->flags += OBJECT_ONE_LOOP;
    vec_push(&ev->arena, &ev->looped, can_change ? object : NULL);
    state[0] = iterable;
    state[1].bits = 0;
    return true;
}

static inline bool loop_next(Value *state, Value *item)
{
    const Object *object = value_pointer(state[0]);
    size_t at = state[1].bits++;
    if (object->type->mask & T_SEQUENCE) {
        const List *list = (const List *)object;
        if (at >= list->count)
            return false;
        *item = list->items[at];
        return true;
    }
    if (object->type == &range_type) {
        const Range *range = (const Range *)object;
        if ((int64_t)at >= range->count)
            return false;
        *item = small_new(range->start + (int64_t)at * range->step);
        return true;
    }
    Value ignored;
    bool found = dict_next(state[0], &at, item, &ignored);
    state[1].bits = at;
    return found;
}

static void loop_end(Eval *ev)
{
    Object *object = vec_pop(&ev->looped);
    if (object)
        object->flags -= OBJECT_ONE_LOOP;
}

/* ---- The longer instructions ---- */

static bool fail_unassigned(Eval *ev, const char *kind, Sym name)
{
    return eval_fail(ev, "%s variable '%s' is used before it is assigned", kind, sym_cstr(name));
}

static bool fail_unassigned_local(Eval *ev, const Module *module, Sym name)
{
    fail_unassigned(ev, "local", name);
    for (size_t i = 0; i < module->count && !starlark_era_has(ERA_DYNAMIC_NAMES); i++) {
        if (sym_equal(module->names[i].name, name))
            return starlark_era_explain(ERA_DYNAMIC_NAMES, &ev->diag);
    }
    return false;
}

static bool unpack(Eval *ev, Value iterable, size_t count, Value *to)
{
    ValueSpan items;
    if (value_as_sequence(iterable))
        items = list_span(iterable);
    else if (!eval_items(ev, iterable, &items))
        return false;
    if (items.count != count)
        return eval_fail(ev, "too %s values to unpack: there are %zu, for %zu targets",
                         items.count < count ? "few" : "many", items.count, count);
    for (size_t i = 0; i < count; i++)
        to[i] = items.items[i];
    return true;
}

static bool add_entry(Eval *ev, Dict *dict, Value key, Value value, bool must_be_new)
{
    size_t count = dict->count;
    if (!dict_store(ev, dict, key, value))
        return false;
    return dict->count > count || !must_be_new ||
           eval_fail(ev, "the key %s is written twice in this dict", eval_brief(ev, key));
}

static inline bool is_true(Value v)
{
    return value_is_bool(v) ? value_is_true(v) : value_truth(v);
}

/* The innermost call gives the fault its place, and each one further out adds a note. */
static void trace_fault(Eval *ev)
{
    const Activation *activation = ev->activation;
    Diag *diag = &ev->diag;
    Loc loc = activation_loc(activation);
    if (!diag->name)
        return;
    diag_locate(diag, loc);
    if (sym_equal(diag->loc.file, loc.file) && diag->loc.line == loc.line)
        return;
    const char *name = sym_cstr(activation->code->name);
    if (name[0] == '<')
        diag_note(diag, loc, "called from the top level");
    else
        diag_note(diag, loc, "called from %s()", name);
}

/* ---- The loop ---- */

#define R(field) registers[i->field]
#define V(field) operand_value(registers, constants, i->field)

#define GO_TO(instruction) goto *labels[(i = (instruction))->opcode]
#define NEXT() GO_TO(i + 1)
#define JUMP() GO_TO(instructions + i->d)
#define BRANCH(outcome)        \
    do {                       \
        if ((outcome) == i->x) \
            JUMP();            \
        NEXT();                \
    } while (0)

#define TRY(call)                    \
    do {                             \
        activation->instruction = i; \
        if (!(call))                 \
            goto fault;              \
    } while (0)

/* Results pass through `out`, because a register may also be an operand of the same call. */
#define PRODUCE(call) \
    do {              \
        TRY(call);    \
        R(a) = out;   \
        NEXT();       \
    } while (0)

/* Sums of tagged integers overflow exactly where their 63 bits do. */
#define SMALL_ARITHMETIC(builtin, x, y, tag)                       \
    do {                                                           \
        int64_t n;                                                 \
        if (values_are_small(left, right) && !builtin(x, y, &n)) { \
            R(a).bits = (uint64_t)n | (tag);                       \
            NEXT();                                                \
        }                                                          \
    } while (0)

bool vm_run(Eval *ev, Value *result)
{
    static const void *const labels[] = {
#define OPCODE(name) &&do_##name,
#include "starlark/vm/opcodes.def"
#undef OPCODE
    };
    Activation *activation = ev->activation;
    const Code *code = activation->code;
    const Instruction *instructions = code->instructions, *i;
    const Value *constants = code->constants;
    Value *registers = activation->registers;
    Module *module = activation->module;
    size_t outer_loops = ev->looped.count;
    Value left, right, out;
    bool outcome, ok;
    int order;

    GO_TO(instructions);

do_MOVE:
    R(a) = V(b);
    NEXT();
do_CONSTANT:
    R(a) = constants[i->d];
    NEXT();
do_CHECK:
    if (!value_is_set(R(a)))
        TRY(fail_unassigned_local(ev, module, (Sym){i->d}));
    NEXT();
do_GET_CELL:
    R(a) = ((Cell *)value_pointer(R(b)))->value;
    goto do_CHECK;
do_SET_CELL:
    ((Cell *)value_pointer(R(a)))->value = V(b);
    NEXT();
do_GET_GLOBAL:
    R(a) = module->values[i->d];
    if (!value_is_set(R(a)) && !i->x)
        TRY(fail_unassigned(ev, "global", module->names[i->d].name));
    NEXT();
do_SET_GLOBAL:
    TRY(module_assign(ev, module, i->d, V(b)));
    NEXT();
do_LOAD:
    PRODUCE(module_import(ev, module, i->b, (Sym){i->d}, &out));

do_ADD:
    left = V(b), right = V(c);
    SMALL_ARITHMETIC(__builtin_add_overflow, (int64_t)left.bits, (int64_t)(right.bits - 1), 0);
    goto any_binary;
do_SUBTRACT:
    left = V(b), right = V(c);
    SMALL_ARITHMETIC(__builtin_sub_overflow, (int64_t)left.bits, (int64_t)(right.bits - 1), 0);
    goto any_binary;
do_MULTIPLY:
    left = V(b), right = V(c);
    SMALL_ARITHMETIC(__builtin_mul_overflow, small_value(left), (int64_t)(right.bits - 1), 1);
    goto any_binary;
do_MODULO:
    left = V(b), right = V(c);
    if (!values_are_small(left, right) || small_value(right) == 0)
        goto any_binary;
    R(a) = small_new(floor_remainder(small_value(left), small_value(right)));
    NEXT();
do_BINARY:
    left = V(b), right = V(c);
    if (values_are_small(left, right) && i->d != OP_DIV)
        PRODUCE(int_binary(ev, i->d, left, right, &out));
any_binary:
    PRODUCE(operator_binary(ev, i->d, i->x, left, right, &out));
do_UNARY:
    PRODUCE(operator_unary(ev, (char)i->x, V(b), &out));

do_JUMP:
    JUMP();
do_TEST:
    BRANCH(is_true(V(b)));
do_TEST_EQUAL:
    left = V(b), right = V(c);
    if (value_same(left, right) || (!value_to_object(left) && !value_to_object(right)))
        BRANCH(value_same(left, right));
    TRY(eval_equal(ev, left, right, &outcome));
    BRANCH(outcome);
do_TEST_LESS:
    left = V(b), right = V(c);
    if (values_are_small(left, right))
        BRANCH((int64_t)left.bits < (int64_t)right.bits);
    TRY(eval_compare(ev, left, right, &order));
    BRANCH(order < 0);
do_TEST_GREATER:
    left = V(b), right = V(c);
    if (values_are_small(left, right))
        BRANCH((int64_t)left.bits > (int64_t)right.bits);
    TRY(eval_compare(ev, left, right, &order));
    BRANCH(order > 0);
do_TEST_IN:
    TRY(operator_in(ev, V(b), V(c), &outcome));
    BRANCH(outcome);

do_LOOP_BEGIN:
    TRY(loop_begin(ev, V(b), &R(a)));
    JUMP();
do_LOOP_NEXT:
    if (--ev->steps_left < 0)
        TRY(eval_fail_steps(ev));
    if (ev->arena.reserved > ev->memory_limit)
        TRY(eval_allow_bytes(ev, 0));
    if (loop_next(&R(a), &R(b)))
        JUMP();
    NEXT();
do_LOOP_END:
    loop_end(ev);
    NEXT();

do_LIST:
    R(a) = list_new(&ev->heap, &R(b), i->c);
    NEXT();
do_TUPLE:
    R(a) = tuple_new(&ev->heap, &R(b), i->c);
    NEXT();
do_COPY_SEQUENCE:
    R(a) = sequence_new(&ev->heap, i->x ? &tuple_type : &list_type, list_span(V(b)).items,
                        list_span(V(b)).count);
    NEXT();
do_APPEND:
    if (list_span(R(a)).count >= LIMIT_SEQUENCE_ITEMS)
        TRY(eval_allow_items(ev, list_span(R(a)).count + 1));
    list_push(&ev->heap, value_pointer(R(a)), V(b));
    NEXT();
do_DICT:
    R(a) = value_object(dict_alloc(&ev->heap, i->d));
    NEXT();
do_ADD_ENTRY:
    TRY(add_entry(ev, value_pointer(R(a)), V(b), V(c), i->x));
    NEXT();
do_UNPACK:
    TRY(unpack(ev, V(b), i->d, &R(a)));
    NEXT();

do_GET_INDEX:
    left = V(b), right = V(c);
    if (value_is_small(right) && value_as_sequence(left) &&
        (uint64_t)small_value(right) < list_span(left).count) {
        R(a) = list_span(left).items[small_value(right)];
        NEXT();
    }
    PRODUCE(operator_index(ev, left, right, &out));
do_SET_INDEX:
    TRY(operator_set_index(ev, V(a), V(b), V(c)));
    NEXT();
do_SLICE:
    PRODUCE(operator_slice(ev, V(c), &R(b), &out));
do_GET_ATTR:
    PRODUCE(eval_require_attr(ev, V(b), (Sym){i->d}, &out));
do_SET_ATTR:
    activation->instruction = i;
    eval_fail(ev, "cannot assign to the field '%s' of a '%s' value", sym_cstr((Sym){i->d}),
              value_type_name(V(b)));
    goto fault;

do_FUNCTION:
    R(a) = function_new(&ev->heap, code->inner_functions[i->d], module, &R(b));
    NEXT();
do_CALL:
    PRODUCE(vm_call(ev, &code->calls[i->d], V(c), &R(b), &out));
do_RETURN:
    *result = V(b);
    ok = true;
    goto leave;

fault:
    trace_fault(ev);
    ok = false;
leave:
    while (ev->looped.count > outer_loops)
        loop_end(ev);
    return ok;
}
