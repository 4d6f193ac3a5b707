/* Calling any value, from the VM or from C. */
#include "starlark/values/dict.h"
#include "starlark/values/text.h"
#include "starlark/vm/machine.h"

bool call_fail_surplus(Eval *ev, const char *function, size_t most, size_t given)
{
    if (most == 0)
        return eval_fail(ev, "%s() takes no positional arguments, but got %zu", function, given);
    return eval_fail(ev, "%s() takes at most %zu positional argument%s, but got %zu", function,
                     most, most == 1 ? "" : "s", given);
}

bool call_fail_unknown(Eval *ev, const char *function, Sym keyword, StrList known)
{
    eval_fail(ev, "%s() has no parameter '%s'", function, sym_cstr(keyword));
    diag_locate(&ev->diag, eval_argument_loc(ev, keyword));
    return diag_suggest_nearest(&ev->diag, sym_str(keyword), known);
}

bool call_fail_repeated(Eval *ev, const char *function, Sym keyword)
{
    eval_fail(ev, "%s() got two values for '%s'", function, sym_cstr(keyword));
    return diag_locate(&ev->diag, eval_argument_loc(ev, keyword));
}

bool call_fail_missing(Eval *ev, const char *function, const char *param)
{
    return eval_fail(ev, "%s() is missing the argument '%s'", function, param);
}

bool eval_call(Eval *ev, Value function, const CallArgs *args, Value *result)
{
    const Type *type = value_type(function);
    if (!type->call)
        return eval_fail(ev, "'%s' value cannot be called", type->name);
    *result = VALUE_NONE;
    return type->call(ev, function, args, result);
}

bool eval_call_with(Eval *ev, Value function, const Value *positional, size_t count, Value *result)
{
    return eval_call(ev, function, &(CallArgs){positional, count}, result);
}

/* A copy of an array, with room for more. */
static void *widen(Eval *ev, const void *items, size_t count, size_t extra, size_t item_size)
{
    void *copy = arena_alloc_raw(&ev->arena, (count + extra) * item_size);
    return count ? memcpy(copy, items, count * item_size) : copy;
}

static bool spread_positional(Eval *ev, Value iterable, CallArgs *args)
{
    ValueSpan items;
    if (!eval_items(ev, iterable, &items))
        return false;
    Value *all = widen(ev, args->positional, args->positional_count, items.count, sizeof *all);
    for (size_t i = 0; i < items.count; i++)
        all[args->positional_count++] = items.items[i];
    args->positional = all;
    return true;
}

static bool spread_named(Eval *ev, Value dict, CallArgs *args)
{
    if (!value_as(dict, &dict_type))
        return eval_fail(ev, "the argument after ** must be a dict, not %s", value_type_name(dict));
    size_t written = args->named_count;
    Sym *names = widen(ev, args->names, written, dict_count(dict), sizeof *names);
    Value *values = widen(ev, args->named, written, dict_count(dict), sizeof *values);
    args->names = names;
    args->named = values;
    Value key, value;
    for (size_t at = 0; dict_next(dict, &at, &key, &value);) {
        if (!value_as(key, &string_type))
            return eval_fail(ev, "the keys of the dict after ** must be strings, not %s",
                             value_type_name(key));
        Sym name = string_sym(key);
        for (size_t i = 0; i < written; i++) {
            if (sym_equal(names[i], name))
                return eval_fail(ev, "'%s' is given both by name and in the dict after **",
                                 sym_cstr(name));
        }
        names[args->named_count] = name;
        values[args->named_count++] = value;
    }
    return true;
}

bool vm_call(Eval *ev, const CallSite *site, Value callee, const Value *row, Value *result)
{
    const Value *named = row + site->positional_count, *starred = named + site->named_count;
    CallArgs args = {row, site->positional_count, site->names, named, site->named_count};
    if (site->has_star && !spread_positional(ev, *starred++, &args))
        return false;
    if (site->has_star_star && !spread_named(ev, *starred, &args))
        return false;
    if (site->method.id) {
        const Builtin *method = member_lookup(ev, value_type(callee), site->method)->method;
        if (method)
            return builtin_call(ev, method, callee, &args, result);
        if (!eval_require_attr(ev, callee, site->method, &callee))
            return diag_locate(&ev->diag, code_loc(ev->activation->code, site->method_pos));
    }
    return eval_call(ev, callee, &args, result);
}
