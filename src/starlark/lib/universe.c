/* The functions that look at values or talk to the user, and the list of all others. */
#include "starlark/lib/universe.h"

#include "starlark/lib/encodings.h"
#include "starlark/values/list.h"
#include "starlark/values/repr.h"
#include "starlark/values/set.h"
#include "starlark/values/text.h"
#include "starlark/vm/machine.h"

static bool call_type(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    *result = string_new(&ev->heap, str_from(value_type_name(args[0])));
    return true;
}

static bool call_dir(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    *result = list_of_strings(&ev->heap, eval_attr_names(ev, args[0]));
    return true;
}

static bool call_getattr(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    if (!value_is_set(args[2]))
        return eval_require_attr(ev, args[0], string_sym(args[1]), result);
    if (!eval_get_attr(ev, args[0], string_sym(args[1]), result))
        return false;
    if (!value_is_set(*result))
        *result = args[2];
    return true;
}

/* As in Bazel, a field in the type's table counts without being read, which might fail. */
static bool call_hasattr(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Sym name = string_sym(args[1]);
    const Member *member = member_lookup(ev, value_type(args[0]), name);
    Value found = VALUE_TRUE;
    if (!member->field && !member->method && !eval_get_attr(ev, args[0], name, &found))
        return false;
    *result = value_bool(value_is_set(found));
    return true;
}

static bool write_words(Eval *ev, ValueSpan words, Value separator, Buf *out)
{
    for (size_t i = 0; i < words.count; i++) {
        if (i > 0)
            buf_add(out, value_is_set(separator) ? string_text(separator) : STR(" "));
        const Type *type = value_type(words.items[i]);
        if (type->display)
            type->display(words.items[i], out);
        else if (!eval_str(ev, words.items[i], out))
            return false;
    }
    return true;
}

static bool call_print(Eval *ev, UNUSED Value self, const Value *args, UNUSED Value *result)
{
    Buf text = {.arena = &ev->arena};
    if (!write_words(ev, list_span(args[0]), args[1], &text))
        return false;
    Loc loc = ev->activation ? activation_loc(ev->activation) : NO_LOC;
    report(SEVERITY_DEBUG, NULL, loc, STR_FMT, STR_ARG(buf_str(&text)));
    return true;
}

static bool call_fail(Eval *ev, UNUSED Value self, const Value *args, UNUSED Value *result)
{
    Value message = args[1], attribute = args[2], separator = args[3];
    List *words = sequence_alloc(&ev->heap, &list_type, 0);
    if (value_is_given(attribute)) {
        Str prefix =
            str_format(&ev->arena, "attribute " STR_FMT ":", STR_ARG(string_text(attribute)));
        list_push(&ev->heap, words, string_new(&ev->heap, prefix));
    }
    if (value_is_given(message))
        list_push(&ev->heap, words, message);
    list_push_all(&ev->heap, words, list_span(args[0]));
    Buf text = {.arena = &ev->arena};
    if (!write_words(ev, list_span(value_object(words)), separator, &text))
        return false;
    Str shown = text.len ? buf_str(&text) : STR("fail() was called");
    return diag_set(&ev->diag, "starlark-fail", NO_LOC, STR_FMT, STR_ARG(shown));
}

static const Param one_value[] = {{"x", 0, P_OPERAND}, {0}};

static const Builtin functions[] = {
    {"dir", call_dir, one_value},
    {"fail", call_fail,
     (const Param[]){
         {"args", 0, P_REST}, {"msg"}, {"attr", T_STRING | T_NONE}, {"sep", T_STRING}, {0}}},
    {"getattr", call_getattr,
     (const Param[]){
         {"x", 0, P_OPERAND}, {"name", T_STRING, P_OPERAND}, {"default", 0, P_POSITIONAL}, {0}}},
    {"hasattr", call_hasattr,
     (const Param[]){{"x", 0, P_OPERAND}, {"name", T_STRING, P_OPERAND}, {0}}},
    {"print", call_print, (const Param[]){{"args", 0, P_REST}, {"sep", T_STRING}, {0}}},
    {"type", call_type, one_value},
    {0},
};

void universe_define(Scope *scope)
{
    scope_define(scope, STR("None"), VALUE_NONE);
    scope_define(scope, STR("True"), VALUE_TRUE);
    scope_define(scope, STR("False"), VALUE_FALSE);
    scope_define(scope, STR("json"), namespace_new(&json_module_type));
    scope_define(scope, STR("proto"), namespace_new(&proto_module_type));
    scope_define_builtins(scope, functions);
    scope_define_builtins(scope, collection_functions);
    scope_define_builtins(scope, conversion_functions);
    scope_define_builtins(scope, depset_functions);
    scope_define_builtins(scope, set_functions);
}
