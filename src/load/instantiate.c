/* Calling a rule in a package. */
#include "load/attr_value.h"
#include "load/builder.h"
#include "load/definition.h"
#include "load/macro.h"
#include "load/rule_values.h"
#include "load/select.h"
#include "load/visibility.h"

typedef struct {
    Eval *ev;
    Builder *builder;
    const RuleClass *rule_class;
    RuleSlot *slots;
} Call;

static Conversion conversion_for(const Call *call, size_t index)
{
    return (Conversion){call->ev, &call->builder->reader, &call->rule_class->attrs[index],
                        &call->builder->selects};
}

/* Attributes that some version of Bazel gives its own rules, and that change no output. */
static bool is_inert(const RuleClass *rule_class, Sym name)
{
    static const struct {
        const char *rule, *attr; /* NULL for any rule */
    } inert[] = {
        {NULL, "distribs"},
        {NULL, "licenses"},
        {"cc_proto_library", "data"},
        {"label_flag", "help"},
        {"label_setting", "help"},
        {"platform", "missing_toolchain_error"},
        {"py_runtime", "output_licenses"},
        {"toolchain_type", "no_match_error"},
    };
    if (!rule_class->native && !sym_equal(label_package(rule_class->file).repo, SYM("bazel_tools")))
        return false;
    for (size_t i = 0; i < ARRAY_LEN(inert); i++) {
        if (str_is(sym_str(name), inert[i].attr) &&
            (!inert[i].rule || str_is(sym_str(rule_class->name), inert[i].rule)))
            return true;
    }
    return false;
}

/* As in Bazel, None leaves an attribute at its default, but its name must still exist. */
static bool take_argument(const Call *call, Sym name, Value value)
{
    const RuleClass *rule_class = call->rule_class;
    size_t index = rule_class_find_attr(rule_class, name);
    if (index == NO_ATTR && str_is(sym_str(name), "package_metadata"))
        index = rule_class->common[COMMON_APPLICABLE_LICENSES];
    if (index == NO_ATTR && rule_class->native && !rule_class->native->analyse)
        return true;
    if (index == NO_ATTR && is_inert(rule_class, name))
        return true;
    if (index == NO_ATTR || attr_is_private(&rule_class->attrs[index]))
        return attr_for_argument(call->ev, sym_str(rule_class->name), rule_class->attrs,
                                 rule_class->attr_count, name) != NO_ATTR;

    RuleSlot *slot = &call->slots[index];
    *slot = (RuleSlot){.is_given = !value_is_none(value)};
    if (!slot->is_given)
        return true;
    Conversion conversion = conversion_for(call, index);
    if (!attr_convert_argument(&conversion, value, &slot->value))
        return false;
    if (starlark_era_has(ERA_SIMPLE_SELECTS))
        slot->value = select_simplify(slot->value);
    return index != rule_class->common[COMMON_VISIBILITY] ||
           visibility_check(call->ev, slot->value) ||
           diag_locate(eval_diag(call->ev), eval_argument_loc(call->ev, name));
}

/* It gets the name and the rule's own attributes that were given, and returns those to change. */
static bool run_initializer(const Call *call, const RuleClass *owner)
{
    const RuleClass *rule_class = call->rule_class;
    Arena *arena = heap_arena(eval_heap(call->ev));
    Sym *names = ARENA_ARRAY(arena, Sym, rule_class->attr_count);
    Value *values = ARENA_ARRAY(arena, Value, rule_class->attr_count);
    CallArgs args = {.names = names, .named = values};
    for (size_t i = 0; i < rule_class->attr_count; i++) {
        if (call->slots[i].is_given &&
            (i < owner->own_attr_count || i == rule_class->common[COMMON_NAME])) {
            names[args.named_count] = rule_class->attrs[i].name;
            values[args.named_count++] = call->slots[i].value;
        }
    }

    Value changes, key, value;
    if (!eval_call(call->ev, owner->initializer, &args, &changes))
        return false;
    if (!value_has_type(changes, T_DICT | T_NONE))
        return eval_fail(call->ev, "an initializer must return a dict, not %s",
                         value_type_name(changes));
    for (size_t at = 0; dict_next(changes, &at, &key, &value);) {
        if (!value_is_string(key))
            return eval_fail(call->ev, "an initializer returned a key of type %s",
                             value_type_name(key));
        if (!take_argument(call, sym_intern(string_str(key)), value))
            return false;
    }
    return true;
}

static bool take_arguments(const Call *call, const CallArgs *args)
{
    const RuleClass *rule_class = call->rule_class;
    if (args->positional_count > 0) {
        eval_fail(call->ev, "%s takes only keyword arguments", sym_cstr(rule_class->name));
        return diag_fix(eval_diag(call->ev), "write %s(name = ...)", sym_cstr(rule_class->name));
    }
    for (size_t i = 0; i < args->named_count; i++) {
        if (!take_argument(call, args->names[i], args->named[i]))
            return false;
    }
    for (const RuleClass *owner = rule_class; owner; owner = owner->parent) {
        if (value_is_set(owner->initializer) && !run_initializer(call, owner))
            return false;
    }
    for (size_t i = 0; i < rule_class->attr_count; i++) {
        if (rule_class->attrs[i].flags & ATTR_MANDATORY && !call->slots[i].is_given)
            return attr_fail_missing(call->ev, sym_str(rule_class->name), &rule_class->attrs[i]);
    }
    return true;
}

/* Each function sees the rule as it is without the others' results. */
static bool compute_defaults(const Call *call, Target *rule, Sym macro)
{
    const RuleClass *rule_class = call->rule_class;
    bool has_computed = false;
    for (size_t i = 0; i < rule_class->own_attr_count; i++) {
        const ComputedDefault *computed =
            value_as(rule_class->attrs[i].default_value, &computed_default_type);
        if (!computed || call->slots[i].is_given)
            continue;
        Value value;
        Conversion conversion = conversion_for(call, i);
        if (!rule_call_with_attrs(call->ev, rule, computed->function, &value))
            return false;
        if (value_is_none(value))
            call->slots[i].value = attr_make((Sym){0}, conversion.attr->type, 0).default_value;
        else if (!attr_convert(&conversion, value, &call->slots[i].value))
            return false;
        has_computed = true;
    }
    if (has_computed)
        rule->values = rule_values_pack(call->slots, rule_class->attr_count, macro);
    return true;
}

/* Returns the function that the BUILD file called, unless that was the rule itself. */
static Sym note_macro(const Call *call)
{
    const MacroScope *outermost = call->builder->macro;
    while (outermost && outermost->parent)
        outermost = outermost->parent;
    if (!outermost && eval_depth(call->ev) < 2)
        return (Sym){0};
    const size_t *common = call->rule_class->common;
    RuleSlot *slot = &call->slots[common[COMMON_GENERATOR_NAME]];
    if (outermost) {
        slot->value = string_of_sym(outermost->name);
        return outermost->kind;
    }
    if (!slot->is_given) {
        Value name = eval_frame_parameter(call->ev, 1, SYM("name"));
        slot->value = value_is_set(name) && value_is_string(name)
                          ? string_of_sym(sym_intern(string_str(name)))
                          : call->slots[common[COMMON_NAME]].value;
    }
    return eval_frame(call->ev, 1).function;
}

static bool declare(const Call *call)
{
    const RuleClass *rule_class = call->rule_class;
    Sym name = sym_intern(string_str(call->slots[rule_class->common[COMMON_NAME]].value));
    Diag *err = eval_diag(call->ev);
    Target *rule = builder_add(call->builder, TARGET_RULE, name, builder_loc(call->ev), err);
    if (!rule)
        return diag_locate(err, eval_argument_loc(call->ev, SYM("name")));

    Sym macro = note_macro(call);
    rule->rule_class = rule_class;
    rule->visibility = call->slots[rule_class->common[COMMON_VISIBILITY]].value;
    rule->values = rule_values_pack(call->slots, rule_class->attr_count, macro);
    return compute_defaults(call, rule, macro) &&
           rule_declare_outputs(call->ev, call->builder, rule);
}

bool rule_instantiate(Eval *ev, const RuleClass *rule_class, const CallArgs *args)
{
    Call call = {ev, builder_for(ev, sym_cstr(rule_class->name)), rule_class};
    if (!call.builder)
        return false;
    call.slots = mem_alloc(rule_class->attr_count * sizeof(RuleSlot));
    bool ok = take_arguments(&call, args) && declare(&call);
    mem_free(call.slots);
    return ok;
}
