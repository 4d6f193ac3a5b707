/* The `attr` namespace, whose functions describe attributes. */
#include "load/attr_value.h"
#include "load/bzl.h"
#include "load/definition.h"
#include "load/label_value.h"
#include "load/loader.h"

typedef struct {
    Object header;
    Attr attr; /* with no name yet */
} Descriptor;

static void write_descriptor(Value self, Buf *out);

static const Type descriptor_type = {.name = "Attribute", .repr = write_descriptor};
const Type computed_default_type = {.name = "computed default"};

static bool read_default(Eval *ev, Value value, Attr *attr)
{
    FunctionInfo info;
    if (function_info(value, &info)) {
        ComputedDefault *computed =
            heap_new(heap_frozen(), &computed_default_type, sizeof *computed);
        bzl_keep(ev, &computed->function, value);
        attr->default_value = value_object(computed);
        return true;
    }
    if (value_as(value, &late_bound_type) && attr_has_labels(attr)) {
        attr->default_value = value;
        return true;
    }
    LabelReader reader = {.base = eval_caller_package(ev)};
    Attr named = attr_make(SYM("default"), attr->type, 0);
    return attr_convert_argument(&(Conversion){ev, &reader, &named}, value, &attr->default_value);
}

static bool read_mandatory(UNUSED Eval *ev, Value value, Attr *attr)
{
    attr->flags |= value_truth(value) ? ATTR_MANDATORY : 0;
    return true;
}

static bool read_configurable(UNUSED Eval *ev, Value value, Attr *attr)
{
    attr->flags |= value_truth(value) ? 0 : ATTR_FIXED;
    return true;
}

static bool read_allow_empty(UNUSED Eval *ev, Value value, Attr *attr)
{
    attr->flags |= value_truth(value) ? 0 : ATTR_NON_EMPTY;
    return true;
}

static bool read_non_empty(UNUSED Eval *ev, Value value, Attr *attr)
{
    attr->flags |= value_truth(value) ? ATTR_NON_EMPTY : 0;
    return true;
}

static bool read_single_file(UNUSED Eval *ev, Value value, Attr *attr)
{
    attr->flags |= value_truth(value) ? ATTR_SINGLE_FILE : 0;
    return true;
}

static bool read_executable(UNUSED Eval *ev, Value value, Attr *attr)
{
    attr->flags |= value_truth(value) ? ATTR_EXECUTABLE : 0;
    return true;
}

static bool read_allow_files(Eval *ev, Value value, Attr *attr)
{
    if (value_as(value, &file_filter_type))
        value = file_filter_extensions(value);
    attr->flags |= value_truth(value) ? ATTR_ALLOW_FILES : 0;
    return value_has_type(value, T_BOOL) ||
           read_strings(ev, value, "allow_files", &attr->extensions);
}

static bool read_allow_single_file(Eval *ev, Value value, Attr *attr)
{
    if (attr->flags & ATTR_ALLOW_FILES)
        return eval_fail(ev, "give either allow_files or allow_single_file, not both");
    attr->flags |= ATTR_SINGLE_FILE;
    return read_allow_files(ev, value, attr);
}

static bool read_allow_rules(Eval *ev, Value value, Attr *attr)
{
    return read_strings(ev, value, "allow_rules", &attr->allowed_rules);
}

static bool read_attr_providers(Eval *ev, Value value, Attr *attr)
{
    return read_provider_choice(ev, value, "providers", &attr->providers);
}

static bool read_attr_aspects(Eval *ev, Value value, Attr *attr)
{
    return read_aspects(ev, value, "aspects", &attr->aspects);
}

static bool read_values(UNUSED Eval *ev, Value value, Attr *attr)
{
    ValueSpan items = sequence_items(value);
    if (items.count > 0)
        attr->allowed_values = heap_snapshot(list_new(eval_heap(ev), items.items, items.count));
    return true;
}

/* The parameters that are not here, such as `doc`, change nothing in a build. */
static const struct {
    const char *name;
    bool (*read)(Eval *ev, Value value, Attr *attr);
} readers[] = {
    {"default", read_default},         {"mandatory", read_mandatory},
    {"allow_empty", read_allow_empty}, {"executable", read_executable},
    {"allow_files", read_allow_files}, {"allow_single_file", read_allow_single_file},
    {"allow_rules", read_allow_rules}, {"providers", read_attr_providers},
    {"aspects", read_attr_aspects},    {"cfg", read_attr_cfg},
    {"values", read_values},           {"configurable", read_configurable},
    {"non_empty", read_non_empty},     {"single_file", read_single_file},
};

/* clang-format off */
#define DEFAULT {"default"}
#define DOC {"doc", T_STRING | T_NONE}
#define MANDATORY {"mandatory", T_BOOL}
#define CONFIGURABLE {"configurable", T_BOOL, P_NAMED, .era = ERA_SYMBOLIC_MACROS}
#define ALLOW_EMPTY {"allow_empty", T_BOOL}, OLD("non_empty")
#define OLD(name) {name, T_BOOL, P_NAMED, .era = ERA_OLD_ATTR_PARAMS}
#define OUTPUT_DEFAULT {"default", 0, P_NAMED, .era = ERA_OUTPUT_ATTR_DEFAULT}
#define FILES(name) {name, T_BOOL | T_SEQUENCE | T_NONE, P_NAMED, &file_filter_type}
#define DEPENDENCY                                                                        \
    FILES("allow_files"), {"allow_rules", T_SEQUENCE | T_NONE, P_NAMED},                  \
    {"providers", T_SEQUENCE, P_NAMED}, {"aspects", T_SEQUENCE, P_NAMED},                 \
    {"cfg", 0, P_NAMED}, {"flags", T_SEQUENCE, P_NAMED}, {"skip_validations", T_BOOL, P_NAMED}
/* clang-format on */

static const Param bool_params[] = {DEFAULT, DOC, MANDATORY, CONFIGURABLE, {0}};
static const Param scalar_params[] = {DEFAULT,      DOC, MANDATORY, {"values", T_SEQUENCE},
                                      CONFIGURABLE, {0}};
static const Param list_params[] = {MANDATORY, ALLOW_EMPTY, DEFAULT, DOC, CONFIGURABLE, {0}};
static const Param dict_params[] = {ALLOW_EMPTY, DEFAULT, DOC, MANDATORY, CONFIGURABLE, {0}};
static const Param label_params[] = {
    DEFAULT,
    DOC,
    MANDATORY,
    {"executable", T_BOOL},
    DEPENDENCY,
    FILES("allow_single_file"),
    OLD("single_file"),
    CONFIGURABLE,
    {0},
};
static const Param labels_params[] = {ALLOW_EMPTY, DEFAULT,      DOC, MANDATORY,
                                      DEPENDENCY,  CONFIGURABLE, {0}};
static const Param output_params[] = {DOC, MANDATORY, OUTPUT_DEFAULT, {0}};
static const Param outputs_params[] = {ALLOW_EMPTY, DOC, MANDATORY, OUTPUT_DEFAULT, {0}};

static bool describe(Eval *ev, Value self, const Value *args, Value *result);

static const Builtin functions[] = {
    [ATTR_BOOL] = {"bool", describe, bool_params},
    [ATTR_INT] = {"int", describe, scalar_params},
    [ATTR_INT_LIST] = {"int_list", describe, list_params},
    [ATTR_STRING] = {"string", describe, scalar_params},
    [ATTR_STRING_LIST] = {"string_list", describe, list_params},
    [ATTR_STRING_DICT] = {"string_dict", describe, dict_params},
    [ATTR_STRING_LIST_DICT] = {"string_list_dict", describe, dict_params},
    [ATTR_LABEL] = {"label", describe, label_params},
    [ATTR_LABEL_LIST] = {"label_list", describe, labels_params},
    [ATTR_LABEL_KEYED_STRING_DICT] = {"label_keyed_string_dict", describe, labels_params},
    [ATTR_STRING_KEYED_LABEL_DICT] = {"string_keyed_label_dict", describe, labels_params},
    [ATTR_OUTPUT] = {"output", describe, output_params},
    [ATTR_OUTPUT_LIST] = {"output_list", describe, outputs_params},
};

static void write_descriptor(Value self, Buf *out)
{
    const Descriptor *descriptor = value_as(self, &descriptor_type);
    buf_format(out, "<attr.%s>", functions[descriptor->attr.type].name);
}

static bool describe(Eval *ev, Value self, const Value *args, Value *result)
{
    int64_t type = 0;
    value_as_int(self, &type);
    Descriptor *descriptor = heap_new(heap_frozen(), &descriptor_type, sizeof *descriptor);
    descriptor->attr = attr_make((Sym){0}, (AttrType)type, 0);

    bool has_cfg = false;
    const Param *params = functions[type].params;
    for (size_t i = 0; params[i].name; i++) {
        for (size_t j = 0; value_is_given(args[i]) && j < ARRAY_LEN(readers); j++) {
            if (strcmp(params[i].name, readers[j].name) != 0)
                continue;
            has_cfg |= readers[j].read == read_attr_cfg;
            if (!readers[j].read(ev, args[i], &descriptor->attr))
                return false;
        }
    }
    if (descriptor->attr.flags & ATTR_EXECUTABLE && !has_cfg) {
        eval_fail(ev, "an attribute with executable = True needs a cfg");
        return diag_fix(eval_diag(ev), "add cfg = \"exec\" for a tool, or else cfg = \"target\"");
    }
    *result = value_object(descriptor);
    return true;
}

static bool is_identifier(Str name)
{
    for (size_t i = 0; i < name.len; i++) {
        char c = name.ptr[i];
        bool is_letter = c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
        if (!is_letter && (i == 0 || c < '0' || c > '9'))
            return false;
    }
    return name.len > 0;
}

bool read_rule_attrs(Eval *ev, Value dict, AttrList *attrs)
{
    size_t earlier = attrs->count;
    Value key, value;
    for (size_t at = 0; dict_next(dict, &at, &key, &value);) {
        if (!value_is_string(key) || !is_identifier(string_str(key)))
            return eval_fail(ev, "each key of 'attrs' must be a string that is a valid name");
        Sym name = sym_intern(string_str(key));
        const Descriptor *descriptor = value_as(value, &descriptor_type);
        if (!descriptor)
            return eval_fail(ev, "the attribute '%s' must come from attr.*(), but has type %s",
                             sym_cstr(name), value_type_name(value));
        for (size_t i = 0; i < earlier; i++) {
            if (sym_equal(attrs->items[i].name, name))
                return eval_fail(ev, "the attribute '%s' is built in; choose another name",
                                 sym_cstr(name));
        }
        vec_reserve(arena_forever(), attrs, dict_count(dict) - (attrs->count - earlier));
        vec_push(arena_forever(), attrs, descriptor->attr);
        vec_last(attrs).name = name;
    }
    return true;
}

bool attrs_from_dict(Eval *ev, Value dict, AttrList *attrs)
{
    if (!read_rule_attrs(ev, dict, attrs))
        return false;
    for (size_t i = 0; i < attrs->count; i++) {
        if (value_as(attrs->items[i].default_value, &computed_default_type))
            return eval_fail(ev, "the default of '%s' is a function, which only rule() takes",
                             sym_cstr(attrs->items[i].name));
    }
    return true;
}

static const Builtin license_function = {"license", describe, list_params, ERA_ATTR_LICENSE};

static bool namespace_get(Eval *ev, UNUSED Value self, Sym name, Value *result)
{
    *result = VALUE_UNSET;
    for (size_t i = 0; i < ARRAY_LEN(functions); i++) {
        if (str_is(sym_str(name), functions[i].name))
            *result = builtin_new(eval_heap(ev), &functions[i], value_int((int32_t)i));
    }
    if (str_is(sym_str(name), license_function.name) && starlark_era_has(license_function.era))
        *result = builtin_new(eval_heap(ev), &license_function, value_int(ATTR_STRING_LIST));
    return true;
}

static void namespace_names(UNUSED Value self, Arena *arena, StrList *names)
{
    for (size_t i = 0; i < ARRAY_LEN(functions); i++)
        vec_push(arena, names, str_from(functions[i].name));
    if (starlark_era_has(license_function.era))
        vec_push(arena, names, str_from(license_function.name));
}

static EraFeature namespace_era(UNUSED Value self, Sym name)
{
    return str_is(sym_str(name), license_function.name) ? license_function.era : ERA_ALWAYS;
}

void attr_install(Loader *loader)
{
    static const Type type = {.name = "attr",
                              .get_attr = namespace_get,
                              .attr_names = namespace_names,
                              .attr_era = namespace_era};
    loader_add_global(loader, "attr", namespace_new(&type));
}
