/* Functions written in C, and the binder that checks their calls. */
#include "starlark/values/dict.h"
#include "starlark/values/list.h"
#include "starlark/values/text.h"
#include "starlark/vm/machine.h"

enum { MOST_PARAMS = 96, P_GATHERS = P_REST | P_KEYWORDS };

typedef struct {
    Object object;
    const Builtin *builtin;
    Value self;
} BuiltinValue;

static bool param_takes(const Param *param, Value v)
{
    if (!param->types && !param->also)
        return true;
    const Type *type = value_type(v);
    return type->mask & param->types || type == param->also ||
           (type->call && param->types & T_CALLABLE);
}

static bool fail_type(Eval *ev, const char *function, const Param *param, Value v)
{
    static const struct {
        uint32_t mask;
        const char *name;
    } types[] = {
        {T_BOOL, "bool"},     {T_INT, "int"},           {T_FLOAT, "float"}, {T_STRING, "string"},
        {T_LIST, "list"},     {T_TUPLE, "tuple"},       {T_RANGE, "range"}, {T_DICT, "dict"},
        {T_DEPSET, "depset"}, {T_CALLABLE, "function"}, {T_NONE, "None"},
    };
    StrList wanted = {0};
    if (param->also)
        vec_push(&ev->arena, &wanted, str_from(param->also->name));
    for (size_t i = 0; i < ARRAY_LEN(types); i++) {
        if (param->types & types[i].mask)
            vec_push(&ev->arena, &wanted, str_from(types[i].name));
    }
    eval_fail(ev, "the argument '%s' of %s() must be %s, not %s", param->name, function,
              str_join(&ev->arena, wanted, STR(" or ")).ptr, value_type_name(v));
    return diag_locate(&ev->diag, eval_argument_loc(ev, sym_intern(str_from(param->name))));
}

static bool fail_keyword(Eval *ev, const char *function, const Param *params, Sym keyword)
{
    StrList known = {0};
    for (const Param *param = params; param->name; param++) {
        bool is_meant = str_is(sym_str(keyword), param->name);
        if (is_meant && !starlark_era_has(param->era)) {
            call_fail_unknown(ev, function, keyword, (StrList){0});
            return starlark_era_explain(param->era, &ev->diag);
        }
        if (is_meant && param->flags & P_POSITIONAL) {
            eval_fail(ev, "%s() takes '%s' only by position, without its name", function,
                      param->name);
            return starlark_era_explain(ERA_NAMED_OPERANDS, &ev->diag);
        }
        if (!(param->flags & (P_POSITIONAL | P_GATHERS)) && starlark_era_has(param->era))
            vec_push(&ev->arena, &known, str_from(param->name));
    }
    return call_fail_unknown(ev, function, keyword, known);
}

static const Param *find_named(const Param *params, const char *name, bool has_keywords)
{
    for (const Param *param = params; param->name; param++) {
        if (param->name[0] != name[0] || param->flags & P_GATHERS || strcmp(param->name, name) != 0)
            continue;
        if (param->flags & P_POSITIONAL && (has_keywords || !starlark_era_has(ERA_NAMED_OPERANDS)))
            return NULL;
        return param->era == ERA_ALWAYS || starlark_era_has(param->era) ? param : NULL;
    }
    return NULL;
}

/* `keywords` is the dict for **kwargs, if the function has that. */
static bool bind_named(Eval *ev, const char *function, const Param *params, const CallArgs *args,
                       Value keywords, Value *out)
{
    for (size_t i = 0; i < args->named_count; i++) {
        Sym name = args->names[i];
        const Param *param = find_named(params, sym_cstr(name), value_is_set(keywords));
        if (!param && !value_is_set(keywords))
            return fail_keyword(ev, function, params, name);
        if (!param)
            dict_add(&ev->heap, value_pointer(keywords), string_of_sym(name), sym_hash(name),
                     args->named[i]);
        else if (value_is_set(out[param - params]))
            return call_fail_repeated(ev, function, name);
        else if (!param_takes(param, args->named[i]))
            return fail_type(ev, function, param, args->named[i]);
        else
            out[param - params] = args->named[i];
    }
    return true;
}

bool eval_bind(Eval *ev, const char *function, const Param *params, const CallArgs *args,
               Value *out)
{
    static const Param no_params[1];
    params = params ? params : no_params;
    size_t used = 0, given = args->positional_count;
    Value keywords = VALUE_UNSET;
    bool lacks_required = false;
    for (size_t i = 0; params[i].name; i++) {
        const Param *param = &params[i];
        assert(i < MOST_PARAMS);
        if (used < given && !(param->flags & (P_NAMED | P_GATHERS))) {
            out[i] = args->positional[used++];
            if (!param_takes(param, out[i]))
                return fail_type(ev, function, param, out[i]);
        } else if (param->flags & P_REST) {
            out[i] =
                tuple_new(&ev->heap, used < given ? args->positional + used : NULL, given - used);
            used = given;
        } else if (param->flags & P_KEYWORDS) {
            out[i] = keywords = value_object(dict_alloc(&ev->heap, args->named_count));
        } else {
            out[i] = VALUE_UNSET;
            lacks_required |= param->flags & P_REQUIRED;
        }
    }
    if (used < given)
        return call_fail_surplus(ev, function, used, given);
    if (args->named_count && !bind_named(ev, function, params, args, keywords, out))
        return false;
    for (size_t i = 0; lacks_required && params[i].name; i++) {
        if (params[i].flags & P_REQUIRED && !value_is_set(out[i]))
            return call_fail_missing(ev, function, params[i].name);
    }
    return true;
}

bool builtin_call(Eval *ev, const Builtin *builtin, Value self, const CallArgs *args, Value *result)
{
    Value bound[MOST_PARAMS];
    *result = VALUE_NONE;
    return eval_bind(ev, builtin->name, builtin->params, args, bound) &&
           builtin->call(ev, self, bound, result);
}

Value builtin_new(Heap *heap, const Builtin *builtin, Value self)
{
    BuiltinValue *value = heap_new_raw(heap, &builtin_type, sizeof *value);
    value->builtin = builtin;
    value->self = self;
    return value_object(value);
}

static void builtin_visit(void *self, Visitor *visitor)
{
    visitor->visit(visitor, &((BuiltinValue *)self)->self);
}

static void builtin_repr(Value self, Buf *out)
{
    const BuiltinValue *value = value_pointer(self);
    if (value_is_set(value->self))
        buf_format(out, "<built-in method %s of %s value>", value->builtin->name,
                   value_type_name(value->self));
    else
        buf_format(out, "<built-in function %s>", value->builtin->name);
}

static uint32_t builtin_hash(Value self)
{
    return (uint32_t)str_hash(str_from(((const BuiltinValue *)value_pointer(self))->builtin->name));
}

static bool builtin_equal(Value self, Value other)
{
    const BuiltinValue *a = value_pointer(self), *b = value_pointer(other);
    return a->builtin == b->builtin && value_same(a->self, b->self);
}

static bool builtin_value_call(Eval *ev, Value self, const CallArgs *args, Value *result)
{
    const BuiltinValue *value = value_pointer(self);
    return builtin_call(ev, value->builtin, value->self, args, result);
}

const Type builtin_type = {
    .name = "builtin_function_or_method",
    .visit = builtin_visit,
    .repr = builtin_repr,
    .hash = builtin_hash,
    .equal = builtin_equal,
    .call = builtin_value_call,
};
