#include "analysis/providers.h"

#include "load/label_value.h"

typedef struct {
    const char *name;
    Value value;
} InfoField;

enum { MAX_INFO_FIELDS = 3 };

static Value info_new(Heap *heap, const Provider *provider, const InfoField *fields, size_t count)
{
    Sym names[MAX_INFO_FIELDS];
    Value values[MAX_INFO_FIELDS];
    assert(count <= MAX_INFO_FIELDS);
    for (size_t i = 0; i < count; i++) {
        names[i] = sym_intern(str_from(fields[i].name));
        values[i] = fields[i].value;
    }
    return struct_new(heap, value_object(provider), names, values, count);
}

/* ---- Those that Starlark can make ---- */

static bool make_toolchain_info(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Arena *arena = heap_arena(eval_heap(ev));
    VEC(Sym) names = {0};
    ValueList values = {0};
    Value key, value;
    for (size_t at = 0; dict_next(args[0], &at, &key, &value);) {
        vec_push(arena, &names, sym_intern(string_str(key)));
        vec_push(arena, &values, value);
    }
    *result = struct_new(eval_heap(ev), value_object(&toolchain_info_provider), names.items,
                         values.items, names.count);
    return true;
}

Value template_variable_info_new(Heap *heap, Value variables)
{
    return info_new(heap, &template_variable_info_provider, &(InfoField){"variables", variables},
                    1);
}

static bool make_template_variable_info(Eval *ev, UNUSED Value self, const Value *args,
                                        Value *result)
{
    Value variables = dict_new(eval_heap(ev));
    Value key, value;
    for (size_t at = 0; dict_next(args[0], &at, &key, &value);) {
        if (!value_is_string(key) || !value_is_string(value))
            return eval_fail(
                ev, "TemplateVariableInfo takes a dict from string to string, not %s to %s",
                value_type_name(key), value_type_name(value));
        dict_set(eval_heap(ev), variables, key, value);
    }
    *result = template_variable_info_new(eval_heap(ev), variables);
    return true;
}

Value feature_flag_info_new(Heap *heap, Value value)
{
    return info_new(heap, &feature_flag_info_provider, &(InfoField){"value", value}, 1);
}

static bool make_feature_flag_info(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    *result = feature_flag_info_new(eval_heap(ev), args[0]);
    return true;
}

static const Param toolchain_info_params[] = {{"kwargs", 0, P_KEYWORDS}, {0}};
static const Param template_variable_params[] = {{"vars", T_DICT, P_REQUIRED}, {0}};
static const Param feature_flag_params[] = {{"value", T_STRING, P_REQUIRED | P_NAMED}, {0}};

static const Builtin toolchain_info_builtin = {"ToolchainInfo", make_toolchain_info,
                                               toolchain_info_params};
static const Builtin template_variable_builtin = {
    "TemplateVariableInfo", make_template_variable_info, template_variable_params};
static const Builtin feature_flag_builtin = {"FeatureFlagInfo", make_feature_flag_info,
                                             feature_flag_params};

const Provider toolchain_info_provider = BUILTIN_PROVIDER("ToolchainInfo", &toolchain_info_builtin);
const Provider template_variable_info_provider =
    BUILTIN_PROVIDER("TemplateVariableInfo", &template_variable_builtin);
const Provider feature_flag_info_provider =
    BUILTIN_PROVIDER("FeatureFlagInfo", &feature_flag_builtin);

/* ---- Constraints and platforms ---- */

const Provider constraint_setting_info_provider = BUILTIN_PROVIDER("ConstraintSettingInfo", NULL);
const Provider constraint_value_info_provider = BUILTIN_PROVIDER("ConstraintValueInfo", NULL);
const Provider platform_info_provider = BUILTIN_PROVIDER("PlatformInfo", NULL);
const Provider toolchain_type_info_provider = BUILTIN_PROVIDER("ToolchainTypeInfo", NULL);

Value toolchain_type_info_new(Heap *heap, Label label)
{
    return info_new(heap, &toolchain_type_info_provider,
                    &(InfoField){"type_label", label_value(label)}, 1);
}

Value constraint_setting_info_new(Heap *heap, Label label, Label default_value)
{
    const InfoField fields[] = {
        {"label", label_value(label)},
        {"has_default_constraint_value", value_bool(default_value.id)},
        {"_default", default_value.id ? label_value(default_value) : VALUE_NONE},
    };
    return info_new(heap, &constraint_setting_info_provider, fields, ARRAY_LEN(fields));
}

Value constraint_value_info_new(Heap *heap, Label label, Value setting_info)
{
    const InfoField fields[] = {{"label", label_value(label)}, {"constraint", setting_info}};
    return info_new(heap, &constraint_value_info_provider, fields, ARRAY_LEN(fields));
}

Value platform_info_new(Heap *heap, Label label, Value constraints, Value exec_properties)
{
    const InfoField fields[] = {
        {"label", label_value(label)},
        {"constraints", constraints},
        {"exec_properties", exec_properties},
    };
    return info_new(heap, &platform_info_provider, fields, ARRAY_LEN(fields));
}

static Label label_field(Value info, Sym name)
{
    Label label;
    return value_as_label(struct_get(info, name), &label) ? label : NO_LABEL;
}

Label info_label(Value info)
{
    return label_field(info, SYM("label"));
}

Label constraint_value_setting(Value constraint_value_info)
{
    return info_label(struct_get(constraint_value_info, SYM("constraint")));
}

Label constraint_setting_default(Value constraint_setting_info)
{
    return label_field(constraint_setting_info, SYM("_default"));
}

Value platform_constraints(const Configured *platform)
{
    return struct_get(configured_provider(platform, &platform_info_provider), SYM("constraints"));
}

Value platform_exec_properties(const Configured *platform)
{
    return struct_get(configured_provider(platform, &platform_info_provider),
                      SYM("exec_properties"));
}

bool platform_has_constraint(const Configured *platform, Label constraint_value)
{
    Value constraints = platform_constraints(platform);
    Value setting, value;
    for (size_t at = 0; dict_next(constraints, &at, &setting, &value);) {
        if (value_same(value, label_value(constraint_value)))
            return true;
    }
    return false;
}

bool platform_satisfies(const Configured *platform, Value constraint_value_info)
{
    Value setting = struct_get(constraint_value_info, SYM("constraint"));
    Value listed = dict_get(platform_constraints(platform), label_value(info_label(setting)));
    Label wanted = info_label(constraint_value_info);
    return value_is_set(listed) ? value_same(listed, label_value(wanted))
                                : label_equal(constraint_setting_default(setting), wanted);
}

/* ---- What built-in rules tell the analyser ---- */

const Provider config_match_provider = BUILTIN_PROVIDER("ConfigMatchingProvider", NULL);
const Provider declared_toolchain_provider = BUILTIN_PROVIDER("DeclaredToolchainInfo", NULL);

static void visit_config_match(void *self, Visitor *visitor)
{
    ConfigMatch *match = self;
    visitor->visit(visitor, &match->terms);
    visitor->visit(visitor, &match->mismatch);
    visitor->visit(visitor, &match->constraints);
}

static void visit_declared_toolchain(void *self, Visitor *visitor)
{
    DeclaredToolchain *declared = self;
    visitor->visit(visitor, &declared->exec_constraints);
    visitor->visit(visitor, &declared->target_constraints);
    visitor->visit(visitor, &declared->target_settings);
}

const Type config_match_type = {
    .name = "ConfigMatchingProvider",
    .constructor = &config_match_provider,
    .visit = visit_config_match,
};

const Type declared_toolchain_type = {
    .name = "DeclaredToolchainInfo",
    .constructor = &declared_toolchain_provider,
    .visit = visit_declared_toolchain,
};

const ConfigMatch *configured_config_match(const Configured *configured)
{
    return value_as(configured_provider(configured, &config_match_provider), &config_match_type);
}

const DeclaredToolchain *configured_declared_toolchain(const Configured *configured)
{
    return value_as(configured_provider(configured, &declared_toolchain_provider),
                    &declared_toolchain_type);
}

/* ---- The namespaces ---- */

#define PROVIDER_GETTER(provider)                                                 \
    static bool get_##provider(UNUSED Eval *ev, UNUSED Value self, Value *result) \
    {                                                                             \
        *result = value_object(&provider);                                        \
        return true;                                                              \
    }

PROVIDER_GETTER(toolchain_info_provider)
PROVIDER_GETTER(template_variable_info_provider)
PROVIDER_GETTER(constraint_setting_info_provider)
PROVIDER_GETTER(constraint_value_info_provider)
PROVIDER_GETTER(platform_info_provider)
PROVIDER_GETTER(feature_flag_info_provider)

static const Field platform_common_fields[] = {
    {"ToolchainInfo", get_toolchain_info_provider},
    {"TemplateVariableInfo", get_template_variable_info_provider},
    {"ConstraintSettingInfo", get_constraint_setting_info_provider},
    {"ConstraintValueInfo", get_constraint_value_info_provider},
    {"PlatformInfo", get_platform_info_provider},
    {0},
};

static const Field config_common_fields[] = {
    {"FeatureFlagInfo", get_feature_flag_info_provider},
    {0},
};

/* rule(), aspect() and exec_group() read this struct's fields. */
static bool make_toolchain_need(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Label type;
    if (!eval_label(ev, args[0], &type))
        return false;
    const Sym names[] = {SYM("toolchain_type"), SYM("mandatory")};
    const Value values[] = {label_value(type), value_is_set(args[1]) ? args[1] : VALUE_TRUE};
    *result = struct_new(eval_heap(ev), VALUE_UNSET, names, values, ARRAY_LEN(names));
    return true;
}

static const Param toolchain_need_params[] = {
    {"name", T_STRING, P_REQUIRED, &label_type},
    {"mandatory", T_BOOL, P_NAMED},
    {0},
};

static const Builtin config_common_methods[] = {
    {"toolchain_type", make_toolchain_need, toolchain_need_params},
    {0},
};

static const Type platform_common_type = {"platform_common", platform_common_fields};
static const Type config_common_type = {"config_common", config_common_fields,
                                        config_common_methods};

void providers_install(Loader *loader)
{
    loader_add_global(loader, "platform_common", namespace_new(&platform_common_type));
    loader_add_global(loader, "config_common", namespace_new(&config_common_type));
}
