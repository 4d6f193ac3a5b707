/* The values that are no pointers, and what can be asked of any value's type. */
#include "starlark/values/number.h"

enum { TAG_MASK = 7, TAG_HANDLE = 4 };

static void none_repr(UNUSED Value self, Buf *out)
{
    buf_add(out, STR("None"));
}

static bool none_truth(UNUSED Value self)
{
    return false;
}

static void bool_repr(Value self, Buf *out)
{
    buf_add(out, value_is_true(self) ? STR("True") : STR("False"));
}

static uint32_t bool_hash(Value self)
{
    return hash_mix(1, self.bits);
}

static int bool_compare(Value self, Value other)
{
    return value_is_true(self) - value_is_true(other);
}

static const Type none_type = {"NoneType", .repr = none_repr, .truth = none_truth, .mask = T_NONE};
static const Type unset_type = {"unset", .truth = none_truth};
static const Type bool_type = {
    .name = "bool",
    .repr = bool_repr,
    .truth = value_is_true,
    .hash = bool_hash,
    .compare = bool_compare,
    .mask = T_BOOL,
};

static const Type *handle_type;

void value_set_handle_type(const Type *type)
{
    __atomic_store_n(&handle_type, type, __ATOMIC_RELAXED);
}

Value value_handle(uint32_t id)
{
    return (Value){(uint64_t)id << 32 | TAG_HANDLE};
}

bool value_as_handle(Value v, uint32_t *id)
{
    if ((v.bits & TAG_MASK) != TAG_HANDLE)
        return false;
    *id = (uint32_t)(v.bits >> 32);
    return true;
}

const Type *value_immediate_type(Value v)
{
    if (value_is_small(v))
        return &int_type;
    if ((v.bits & TAG_MASK) == TAG_HANDLE)
        return __atomic_load_n(&handle_type, __ATOMIC_RELAXED);
    if (value_is_none(v))
        return &none_type;
    return value_is_set(v) ? &bool_type : &unset_type;
}

const char *value_type_name(Value v)
{
    return value_type(v)->name;
}

bool value_has_type(Value v, uint32_t types)
{
    const Type *type = value_type(v);
    return (type->mask | (type->call ? T_CALLABLE : 0)) & types;
}

bool value_truth(Value v)
{
    const Type *type = value_type(v);
    return !type->truth || type->truth(v);
}

Value namespace_new(const Type *type)
{
    return value_object(heap_new(heap_frozen(), type, sizeof(Object)));
}
