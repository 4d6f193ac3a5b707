/* Reading the fields and methods of any value. */
#include "starlark/vm/machine.h"

void member_find(Member *member, const Type *type, Sym name)
{
    *member = (Member){type, name};
    const char *text = sym_cstr(name);
    for (const Field *field = type->fields; field && field->name; field++) {
        if (strcmp(field->name, text) == 0 && starlark_era_has(field->era)) {
            member->field = field;
            return;
        }
    }
    for (const Builtin *method = type->methods; method && method->name; method++) {
        if (strcmp(method->name, text) == 0 && starlark_era_has(method->era)) {
            member->method = method;
            return;
        }
    }
}

bool eval_get_attr(Eval *ev, Value object, Sym name, Value *result)
{
    const Type *type = value_type(object);
    const Member *member = member_lookup(ev, type, name);
    *result = VALUE_UNSET;
    if (member->field)
        return member->field->get(ev, object, result);
    if (member->method) {
        *result = builtin_new(&ev->heap, member->method, object);
        return true;
    }
    return !type->get_attr || type->get_attr(ev, object, name, result);
}

/* The row of the era table that would give the object an attribute that it lacks. */
static EraFeature era_of_missing(Value object, Sym name)
{
    const Type *type = value_type(object);
    for (const Field *field = type->fields; field && field->name; field++) {
        if (str_is(sym_str(name), field->name))
            return field->era;
    }
    for (const Builtin *method = type->methods; method && method->name; method++) {
        if (str_is(sym_str(name), method->name))
            return method->era;
    }
    return type->attr_era ? type->attr_era(object, name) : ERA_ALWAYS;
}

bool eval_require_attr(Eval *ev, Value object, Sym name, Value *result)
{
    if (!eval_get_attr(ev, object, name, result))
        return false;
    if (value_is_set(*result))
        return true;
    enum { MOST_LISTED = 12 };
    eval_fail(ev, "'%s' value has no field or method '%s'", value_type_name(object),
              sym_cstr(name));
    EraFeature era = era_of_missing(object, name);
    if (!starlark_era_has(era))
        return starlark_era_explain(era, &ev->diag);
    StrList names = eval_attr_names(ev, object);
    if (names.count > 0 && names.count <= MOST_LISTED)
        diag_note(&ev->diag, NO_LOC, "It has: %s", str_join(&ev->arena, names, STR(", ")).ptr);
    return diag_suggest_nearest(&ev->diag, sym_str(name), names);
}

StrList eval_attr_names(Eval *ev, Value object)
{
    const Type *type = value_type(object);
    StrList names = {0};
    for (const Field *field = type->fields; field && field->name; field++) {
        if (starlark_era_has(field->era))
            vec_push(&ev->arena, &names, str_from(field->name));
    }
    for (const Builtin *method = type->methods; method && method->name; method++) {
        if (starlark_era_has(method->era))
            vec_push(&ev->arena, &names, str_from(method->name));
    }
    if (type->attr_names)
        type->attr_names(object, &ev->arena, &names);
    str_list_sort(&names);
    return names;
}
