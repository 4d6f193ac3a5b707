#include "cc/api/api.h"

const Type *api_string_type(void)
{
    return value_type(string_of_sym((Sym){0}));
}

static bool fail_item(Eval *ev, const char *what, const Type *wanted, const char *found)
{
    return eval_fail(ev, "each item of '%s' must be a %s, but one is a %s", what, wanted->name,
                     found);
}

bool api_items(Eval *ev, Value argument, const char *what, const Type *type, ValueList *out)
{
    Arena *arena = heap_arena(eval_heap(ev));
    *out = (ValueList){0};
    if (value_is_given(argument) && value_is_depset(argument)) {
        *out = depset_flatten(arena, argument);
    } else {
        ValueSpan items = sequence_items(argument);
        for (size_t i = 0; i < items.count; i++)
            vec_push(arena, out, items.items[i]);
    }
    for (size_t i = 0; i < out->count; i++) {
        if (value_type(out->items[i]) != type)
            return fail_item(ev, what, type, value_type_name(out->items[i]));
    }
    return true;
}

bool api_files(Eval *ev, Value argument, const char *what, FileList *out)
{
    ValueList items;
    if (!api_items(ev, argument, what, &file_type, &items))
        return false;
    for (size_t i = 0; i < items.count; i++)
        vec_push(heap_arena(eval_heap(ev)), out, value_as_file(items.items[i]));
    return true;
}

bool api_strings(Eval *ev, Value argument, const char *what, StrList *out)
{
    ValueList items;
    if (!api_items(ev, argument, what, api_string_type(), &items))
        return false;
    for (size_t i = 0; i < items.count; i++)
        vec_push(heap_arena(eval_heap(ev)), out, string_str(items.items[i]));
    return true;
}

bool api_contexts(Eval *ev, Value argument, const char *what, ContextList *out)
{
    const Type *type = &compilation_context_type.type;
    ValueList items;
    if (!api_items(ev, argument, what, type, &items))
        return false;
    for (size_t i = 0; i < items.count; i++)
        vec_push(heap_arena(eval_heap(ev)), out, value_as(items.items[i], type));
    return true;
}

bool api_linker_inputs(Eval *ev, Value argument, const char *what, ValueList *out)
{
    if (!api_items(ev, argument, what, &linking_context_type.type, out))
        return false;
    for (size_t i = 0; i < out->count; i++)
        out->items[i] = as_linking_context(out->items[i])->linker_inputs;
    return true;
}

bool api_set(Eval *ev, Value argument, const char *what, const Type *type, Value *out)
{
    if (value_is_given(argument) && value_is_depset(argument)) {
        const Type *found = depset_item_type(argument);
        *out = argument;
        return !found || found == type || fail_item(ev, what, type, found->name);
    }
    ValueList items;
    if (!api_items(ev, argument, what, type, &items))
        return false;
    *out = depset_new(eval_heap(ev), ORDER_DEFAULT, items.items, items.count, NULL, 0);
    return true;
}

Str api_string(Value argument)
{
    return value_is_given(argument) ? string_str(argument) : STR("");
}

const File *api_file(Value argument)
{
    return value_is_given(argument) ? value_as_file(argument) : NULL;
}

bool api_bool(Value argument, bool fallback)
{
    return value_is_given(argument) ? value_truth(argument) : fallback;
}

RuleContext *api_rule_context(Eval *ev, Value argument)
{
    RuleContext *ctx = value_as_rule_context(argument);
    if (!ctx)
        eval_fail(ev, "got a %s where the running rule's ctx or ctx.actions belongs",
                  value_type_name(argument));
    return ctx;
}
