/* select(), and the sums that it is part of. */
#include "load/select.h"

#include "load/label_value.h"
#include "load/loader.h"

Select *select_new(Heap *heap, size_t count)
{
    Select *select = heap_new(heap, &select_type, sizeof(Select) + count * sizeof(SelectPart));
    select->count = count;
    return select;
}

bool label_is_default_condition(Label label)
{
    return str_is(sym_str(label_name(label)), "default") &&
           str_is(sym_str(label_package(label).path), "conditions");
}

static void visit(void *self, Visitor *visitor)
{
    Select *select = self;
    for (size_t i = 0; i < select->count; i++) {
        SelectPart *part = &select->parts[i];
        visitor->visit(visitor, value_is_set(part->plain) ? &part->plain : &part->branches);
        if (value_is_set(part->no_match_error))
            visitor->visit(visitor, &part->no_match_error);
    }
}

static Value part_content(const SelectPart *part)
{
    return value_is_set(part->plain) ? part->plain : part->branches;
}

static void write_repr(Value self, Buf *out)
{
    const Select *select = value_as(self, &select_type);
    for (size_t i = 0; i < select->count; i++) {
        bool is_plain = value_is_set(select->parts[i].plain);
        buf_format(out, "%s%s", i ? " + " : "", is_plain ? "" : "select(");
        value_repr(part_content(&select->parts[i]), out);
        if (!is_plain)
            buf_add_char(out, ')');
    }
}

static bool equal(Value self, Value other)
{
    const Select *a = value_as(self, &select_type), *b = value_as(other, &select_type);
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = value_is_set(a->parts[i].plain) == value_is_set(b->parts[i].plain) &&
               value_equal(part_content(&a->parts[i]), part_content(&b->parts[i]));
    return same;
}

/* A value that tells the operand's type, or None if none does. */
static Value sample_of(Value operand)
{
    const Select *select = value_as(operand, &select_type);
    if (!select)
        return operand;
    if (value_is_set(select->parts[0].plain))
        return select->parts[0].plain;
    Value key, value = VALUE_NONE;
    size_t at = 0;
    while (dict_next(select->parts[0].branches, &at, &key, &value) && value_is_none(value)) {
    }
    return value;
}

static bool check_joinable(Eval *ev, BinaryOp op, Value left, Value right)
{
    const uint32_t lists = T_SEQUENCE | T_RANGE | T_DEPSET;
    Value a = sample_of(left), b = sample_of(right);
    if (value_is_none(a) || value_is_none(b))
        return true;
    if (value_type(a) != value_type(b) && !(value_has_type(a, lists) && value_has_type(b, lists)))
        return eval_fail(ev, "cannot join a %s and a %s in a select()", value_type_name(a),
                         value_type_name(b));
    if (value_has_type(a, T_DICT) != (op == OP_OR))
        return eval_fail(ev, "a select() of type %s is joined with %s", value_type_name(a),
                         op == OP_OR ? "+, not |" : "|, not +");
    return true;
}

static size_t part_count(Value operand)
{
    const Select *select = value_as(operand, &select_type);
    return select ? select->count : 1;
}

static void copy_parts(Value operand, SelectPart *into)
{
    const Select *select = value_as(operand, &select_type);
    if (select)
        memcpy(into, select->parts, select->count * sizeof *into);
    else
        into->plain = operand;
}

static bool binary(Eval *ev, BinaryOp op, Value left, Value right, Value *result)
{
    *result = VALUE_UNSET;
    if ((op != OP_ADD && op != OP_OR) || value_is_none(left) || value_is_none(right))
        return true;
    if (!check_joinable(ev, op, left, right))
        return false;
    Select *sum = select_new(eval_heap(ev), part_count(left) + part_count(right));
    copy_parts(left, sum->parts);
    copy_parts(right, sum->parts + part_count(left));
    *result = value_object(sum);
    return true;
}

const Type select_type = {
    .name = "select",
    .visit = visit,
    .repr = write_repr,
    .equal = equal,
    .unhashable = true,
    .binary = binary,
};

static bool make_select(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    if (dict_count(args[0]) == 0)
        return eval_fail(ev, "select() needs at least one condition");
    Value branches = dict_new(eval_heap(ev)), key, value;
    for (size_t at = 0; dict_next(args[0], &at, &key, &value);) {
        if (!value_is_string(key) && value_type(key) != &label_type)
            return eval_fail(ev, "a condition of select() must be a label, but one has type %s",
                             value_type_name(key));
        dict_set(eval_heap(ev), branches, key, value);
    }
    Select *select = select_new(eval_heap(ev), 1);
    select->parts[0].branches = branches;
    if (value_is_set(args[1]) && string_str(args[1]).len > 0)
        select->parts[0].no_match_error = args[1];
    *result = value_object(select);
    return true;
}

static const Builtin builtins[] = {
    {"select", make_select,
     (const Param[]){{"x", T_DICT, P_REQUIRED | P_POSITIONAL}, {"no_match_error", T_STRING}, {0}}},
    {0},
};

void select_install(Loader *loader)
{
    scope_define_builtins(loader->bzl_scope, builtins);
    scope_define_builtins(loader->build_scope, builtins);
}

Value select_simplify(Value value)
{
    const Select *select = value_as(value, &select_type);
    Value key, only;
    Label label;
    size_t at = 0;
    bool is_simple = select && select->count == 1 &&
                     dict_next(select->parts[0].branches, &at, &key, &only) &&
                     dict_count(select->parts[0].branches) == 1 && value_as_label(key, &label) &&
                     label_is_default_condition(label) && !value_is_none(only);
    return is_simple ? only : value;
}
