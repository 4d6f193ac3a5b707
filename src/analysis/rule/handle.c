#include "analysis/rule/handle.h"

Value handle_new(RuleContext *ctx, const Type *type, size_t index)
{
    Handle *handle = heap_new(ctx->heap, type, sizeof *handle);
    handle->ctx = ctx;
    handle->index = index;
    return value_object(handle);
}

static const Handle *as_handle(Value handle)
{
    return value_as(handle, value_type(handle));
}

const Handle *handle_if_live(Value handle)
{
    return value_is_frozen(handle) ? NULL : as_handle(handle);
}

RuleContext *handle_context(Eval *ev, Value handle)
{
    const Handle *live = handle_if_live(handle);
    if (live)
        return live->ctx;
    eval_fail(ev, "this part of a rule's context is used after that rule has returned");
    diag_fix(eval_diag(ev), "keep the values that you need, rather than `ctx` or a part of it");
    return NULL;
}

size_t handle_index(Value handle)
{
    return as_handle(handle)->index;
}

Value ctx_recall(const RuleContext *ctx, const void *key)
{
    const MapValue *known = int_map_find(&ctx->state->members, pointer_key(key));
    return (Value){known ? known->number : 0};
}

Value ctx_remember(RuleContext *ctx, const void *key, Value value)
{
    int_map_put(ctx->arena, &ctx->state->members, pointer_key(key), NULL)->number = value.bits;
    return value;
}

bool members_get(Eval *ev, Value handle, const Member *table, Sym name, Value *result)
{
    const char *text = sym_cstr(name);
    const Member *member = table;
    while (member->name && strcmp(member->name, text) != 0)
        member++;
    *result = VALUE_UNSET;
    if (!member->name)
        return true;

    RuleContext *ctx = handle_context(ev, handle);
    if (!ctx)
        return false;
    *result = ctx_recall(ctx, member);
    if (!value_is_set(*result))
        *result = ctx_remember(ctx, member, member->make(ctx));
    return value_is_set(*result);
}

void members_names(const Member *table, Arena *arena, StrList *names)
{
    for (const Member *member = table; member->name; member++)
        vec_push(arena, names, str_from(member->name));
}

bool check_string_dict(Eval *ev, Value dict, const char *what)
{
    Value key, value;
    for (size_t at = 0; dict_next(dict, &at, &key, &value);) {
        if (!value_is_string(key) || !value_is_string(value))
            return eval_fail(ev, "'%s' must map strings to strings, but maps a %s to a %s", what,
                             value_type_name(key), value_type_name(value));
    }
    return true;
}
