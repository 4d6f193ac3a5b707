#include "load/rule_values.h"

#include "base/path.h"
#include "load/attr_value.h"
#include "load/definition.h"

/* `count` values are followed by as many uint16_t: an attribute's index, and the GIVEN bit. */
typedef struct RuleValues {
    uint32_t count;
    Sym macro;
    Value values[];
} RuleValues;

enum { GIVEN = 1 << 15 };

static uint16_t *tags_of(const RuleValues *values)
{
    return (uint16_t *)(values->values + values->count);
}

const RuleValues *rule_values_pack(const RuleSlot *slots, size_t count, Sym macro)
{
    uint32_t set = 0;
    for (size_t i = 0; i < count; i++)
        set += value_is_set(slots[i].value);
    RuleValues *values =
        arena_alloc_raw(arena_forever(), sizeof *values + set * (sizeof(Value) + sizeof(uint16_t)));
    values->count = set;
    values->macro = macro;
    for (size_t i = 0, at = 0; i < count; i++) {
        if (!value_is_set(slots[i].value))
            continue;
        values->values[at] = slots[i].value;
        tags_of(values)[at++] = (uint16_t)(i | (slots[i].is_given ? GIVEN : 0));
    }
    return values;
}

static Value timeout_for_size(Value size)
{
    static const char *const pairs[][2] = {
        {"small", "short"}, {"medium", "moderate"}, {"large", "long"}, {"enormous", "eternal"}};
    size_t i = 0;
    while (i + 1 < ARRAY_LEN(pairs) && !str_is(string_str(size), pairs[i][0]))
        i++;
    return string_of_sym(sym_intern(str_from(pairs[i][1])));
}

static Value generator_location(const Target *rule)
{
    ArenaMark scratch = scratch_begin(NULL);
    Str file = path_join(scratch.arena, sym_str(rule->package->id.path),
                         sym_str(label_name(rule->package->build_file)));
    Sym text = sym_intern(str_format(scratch.arena, STR_FMT ":%u:%u", STR_ARG(file), rule->loc.line,
                                     rule->loc.column));
    arena_release(scratch);
    return string_of_sym(text);
}

/* The common attributes whose default depends on the rule or its package. */
static const CommonAttr derived[] = {
    COMMON_VISIBILITY,          COMMON_TESTONLY,           COMMON_TIMEOUT,
    COMMON_DEPRECATION,         COMMON_COMPATIBLE_WITH,    COMMON_RESTRICTED_TO,
    COMMON_APPLICABLE_LICENSES, COMMON_GENERATOR_FUNCTION, COMMON_GENERATOR_LOCATION,
};

static Value derived_default(const Target *rule, CommonAttr which)
{
    Value plain = rule->rule_class->attrs[rule->rule_class->common[which]].default_value;
    Sym macro = rule->values->macro;
    switch (which) {
    case COMMON_VISIBILITY:
        return value_is_set(rule->visibility) ? rule->visibility : plain;
    case COMMON_TIMEOUT:
        return timeout_for_size(rule_common_attr(rule, COMMON_SIZE));
    case COMMON_GENERATOR_FUNCTION:
        return macro.id ? string_of_sym(macro) : plain;
    case COMMON_GENERATOR_LOCATION:
        return macro.id ? generator_location(rule) : plain;
    default:
        break;
    }
    Value of_package = rule->package->defaults[which];
    bool is_fixed = which == COMMON_TESTONLY && value_truth(plain);
    return value_is_set(of_package) && !is_fixed ? of_package : plain;
}

Value rule_attr(const Target *rule, size_t index)
{
    const RuleValues *values = rule->values;
    for (size_t i = 0; i < values->count; i++) {
        if ((size_t)(tags_of(values)[i] & ~GIVEN) == index)
            return values->values[i];
    }
    for (size_t i = 0; i < ARRAY_LEN(derived); i++) {
        if (index == rule->rule_class->common[derived[i]])
            return derived_default(rule, derived[i]);
    }
    return rule->rule_class->attrs[index].default_value;
}

void rule_attrs(const Target *rule, Value *all)
{
    const RuleClass *rule_class = rule->rule_class;
    for (size_t i = 0; i < rule_class->attr_count; i++)
        all[i] = rule_class->attrs[i].default_value;
    for (size_t i = 0; i < ARRAY_LEN(derived); i++) {
        if (rule_class->common[derived[i]] != NO_ATTR)
            all[rule_class->common[derived[i]]] = derived_default(rule, derived[i]);
    }
    for (size_t i = 0; i < rule->values->count; i++)
        all[tags_of(rule->values)[i] & ~GIVEN] = rule->values->values[i];
}

bool rule_attr_is_given(const Target *rule, size_t index)
{
    for (size_t i = 0; i < rule->values->count; i++) {
        if (tags_of(rule->values)[i] == (index | GIVEN))
            return true;
    }
    return false;
}

Value rule_common_attr(const Target *rule, CommonAttr which)
{
    size_t index = rule->rule_class->common[which];
    return index == NO_ATTR ? VALUE_UNSET : rule_attr(rule, index);
}

bool target_has_tag(const Target *target, Str tag)
{
    if (target->kind != TARGET_RULE)
        return false;
    ValueSpan tags = sequence_items(rule_common_attr(target, COMMON_TAGS));
    for (size_t i = 0; i < tags.count; i++) {
        if (str_equal(string_str(tags.items[i]), tag))
            return true;
    }
    return false;
}

bool rule_call_with_attrs(Eval *ev, const Target *rule, Value function, Value *result)
{
    FunctionInfo info;
    if (!function_info(function, &info))
        return eval_fail(ev, "expected a function written in Starlark, but got %s",
                         value_type_name(function));

    Value *values = ARENA_ARRAY(heap_arena(eval_heap(ev)), Value, info.param_count);
    for (size_t i = 0; i < info.param_count; i++) {
        const char *name = sym_cstr(info.params[i]), *fault = NULL;
        size_t index = rule_class_find_attr(rule->rule_class, info.params[i]);
        values[i] = index == NO_ATTR ? VALUE_NONE : rule_attr(rule, index);
        if (index == NO_ATTR)
            fault = "the rule has no such attribute";
        else if (value_as(values[i], &select_type))
            fault = "it is a select(), which has no value until the rule is configured";
        else if (value_as(values[i], &computed_default_type) ||
                 value_as(values[i], &late_bound_type))
            fault = "its own default is computed";
        if (fault) {
            eval_fail(ev, "%s() cannot read '%s': %s", sym_cstr(info.name), name, fault);
            return diag_note(eval_diag(ev), info.loc, "%s() is defined here", sym_cstr(info.name));
        }
    }
    CallArgs args = {.names = info.params, .named = values, .named_count = info.param_count};
    return eval_call(ev, function, &args, result);
}
