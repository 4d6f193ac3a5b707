#include "load/definition.h"

bool read_strings(Eval *ev, Value sequence, const char *what, StrList *out)
{
    StrList borrowed;
    if (!eval_strings(ev, sequence, what, &borrowed))
        return false;
    *out = (StrList){ARENA_ARRAY(arena_forever(), Str, borrowed.count), 0, borrowed.count};
    for (; out->count < borrowed.count; out->count++)
        out->items[out->count] = sym_str(sym_intern(borrowed.items[out->count]));
    return true;
}

bool read_providers(Eval *ev, Value sequence, const char *what, ProviderSet *out)
{
    ValueSpan items = sequence_items(sequence);
    const Provider **providers = ARENA_ARRAY(arena_forever(), const Provider *, items.count);
    *out = (ProviderSet){providers, 0};
    for (size_t i = 0; i < items.count; i++) {
        /* A string names a field of an old-style struct. Only its presence would be checked. */
        if (value_is_string(items.items[i]))
            continue;
        const Provider *provider = value_as(items.items[i], &provider_type);
        if (!provider)
            return eval_fail(ev, "'%s' takes providers, but holds a value of type %s", what,
                             value_type_name(items.items[i]));
        providers[out->count++] = provider;
    }
    return true;
}

bool read_provider_choice(Eval *ev, Value sequence, const char *what, ProviderChoice *out)
{
    ValueSpan choices = sequence_items(sequence);
    if (choices.count > 0 && !value_has_type(choices.items[0], T_SEQUENCE))
        choices = (ValueSpan){&sequence, 1};
    *out = (ProviderChoice){ARENA_ARRAY(arena_forever(), ProviderSet, choices.count), 0,
                            choices.count};
    for (; out->count < choices.count; out->count++) {
        if (!value_has_type(choices.items[out->count], T_SEQUENCE))
            return eval_fail(ev, "'%s' takes providers or lists of them, but not both", what);
        if (!read_providers(ev, choices.items[out->count], what, &out->items[out->count]))
            return false;
    }
    return true;
}

bool read_aspects(Eval *ev, Value sequence, const char *what, AspectList *out)
{
    ValueSpan items = sequence_items(sequence);
    for (size_t i = 0; i < items.count; i++) {
        const Aspect *aspect = value_as(items.items[i], &aspect_type);
        if (!aspect)
            return eval_fail(ev, "'%s' takes aspects, but holds a value of type %s", what,
                             value_type_name(items.items[i]));
        vec_push(arena_forever(), out, aspect);
    }
    return true;
}

bool check_rule_extension(Eval *ev, const char *what)
{
    if (starlark_era_has(ERA_RULE_EXTENSION))
        return true;
    eval_fail(ev, "%s cannot be used", what);
    return starlark_era_explain(ERA_RULE_EXTENSION, eval_diag(ev));
}

size_t attr_list_find(AttrList attrs, Sym name)
{
    for (size_t i = 0; i < attrs.count; i++) {
        if (sym_equal(attrs.items[i].name, name))
            return i;
    }
    return NO_ATTR;
}

bool refuse_argument(Eval *ev, Value argument, const char *name)
{
    if (!value_is_set(argument) || !value_truth(argument))
        return true;
    return diag_set(eval_diag(ev), "not-supported",
                    eval_argument_loc(ev, sym_intern(str_from(name))),
                    "Thyme does not support '%s' here", name);
}

Value namespace_of(const Builtin *builtins, size_t count)
{
    ArenaMark scratch = scratch_begin(NULL);
    Sym *names = ARENA_ARRAY(scratch.arena, Sym, count);
    Value *functions = ARENA_ARRAY(scratch.arena, Value, count);
    for (size_t i = 0; i < count; i++) {
        names[i] = sym_intern(str_from(builtins[i].name));
        functions[i] = builtin_new(heap_frozen(), &builtins[i], value_int((int32_t)i));
    }
    Value space = struct_new(heap_frozen(), VALUE_UNSET, names, functions, count);
    arena_release(scratch);
    return space;
}
