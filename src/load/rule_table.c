#include "load/rule_table.h"

#include "load/builder.h"
#include "load/label_value.h"
#include "os/thread.h"

#include <stdatomic.h>

/* Which rules have a common attribute. They must meet all of its conditions. Of two rows with one
 * name, the first that applies counts. */
enum {
    IF_BUILT_IN = 1 << 0,
    IF_STARLARK = 1 << 1,
    IF_RUNNABLE = 1 << 2,
    IF_TEST = 1 << 3,
    IF_SETTING = 1 << 4,
    IF_MANUAL = 1 << 5,
};

#define NOTHING_READS COMMON_COUNT
#define LABELS_ONLY (ATTR_FIXED | ATTR_NO_DEP)

static const struct {
    CommonAttr which;
    uint32_t conditions;
    AttrDef def;
} common_attrs[] = {
    {COMMON_NAME, 0, {"name", ATTR_STRING, ATTR_FIXED | ATTR_MANDATORY}},
    {COMMON_VISIBILITY, 0, {"visibility", ATTR_LABEL_LIST, LABELS_ONLY}},
    {COMMON_TAGS, IF_MANUAL, {"tags", ATTR_STRING_LIST, ATTR_FIXED | ATTR_SORTED, "manual"}},
    {COMMON_TAGS, 0, {"tags", ATTR_STRING_LIST, ATTR_FIXED | ATTR_SORTED}},
    {COMMON_TESTONLY, IF_TEST, {"testonly", ATTR_BOOL, ATTR_FIXED, "True"}},
    {COMMON_TESTONLY, 0, {"testonly", ATTR_BOOL, ATTR_FIXED}},
    {COMMON_FEATURES, 0, {"features", ATTR_STRING_LIST, ATTR_SORTED}},
    {COMMON_DEPRECATION, 0, {"deprecation", ATTR_STRING, ATTR_FIXED}},
    {COMMON_TOOLCHAINS, 0, {"toolchains", ATTR_LABEL_LIST}},
    {COMMON_TARGET_COMPATIBLE_WITH, 0, {"target_compatible_with", ATTR_LABEL_LIST}},
    {COMMON_EXEC_COMPATIBLE_WITH, 0, {"exec_compatible_with", ATTR_LABEL_LIST, ATTR_FIXED}},
    {COMMON_EXEC_PROPERTIES, 0, {"exec_properties", ATTR_STRING_DICT}},
    {COMMON_COMPATIBLE_WITH, 0, {"compatible_with", ATTR_LABEL_LIST, LABELS_ONLY}},
    {COMMON_RESTRICTED_TO, 0, {"restricted_to", ATTR_LABEL_LIST, LABELS_ONLY}},
    {COMMON_ASPECT_HINTS, 0, {"aspect_hints", ATTR_LABEL_LIST, ATTR_ALLOW_FILES}},
    {COMMON_APPLICABLE_LICENSES, 0, {"applicable_licenses", ATTR_LABEL_LIST, LABELS_ONLY}},
    {COMMON_GENERATOR_NAME, 0, {"generator_name", ATTR_STRING, ATTR_FIXED}},
    {COMMON_GENERATOR_FUNCTION, 0, {"generator_function", ATTR_STRING, ATTR_FIXED}},
    {COMMON_GENERATOR_LOCATION, 0, {"generator_location", ATTR_STRING, ATTR_FIXED}},
    {NOTHING_READS, 0, {"transitive_configs", ATTR_LABEL_LIST, LABELS_ONLY}},
    {NOTHING_READS, IF_STARLARK, {"expect_failure", ATTR_STRING}},
    {NOTHING_READS, IF_BUILT_IN, {"licenses", ATTR_STRING_LIST, ATTR_FIXED}},
    {NOTHING_READS, IF_BUILT_IN, {"distribs", ATTR_STRING_LIST, ATTR_FIXED}},
    {NOTHING_READS, IF_RUNNABLE, {"output_licenses", ATTR_STRING_LIST}},
    {COMMON_ARGS, IF_RUNNABLE, {"args", ATTR_STRING_LIST}},
    {COMMON_ENV, IF_RUNNABLE | IF_BUILT_IN, {"env", ATTR_STRING_DICT}},
    {COMMON_ENV_INHERIT, IF_RUNNABLE | IF_BUILT_IN, {"env_inherit", ATTR_STRING_LIST}},
    {COMMON_SIZE,
     IF_TEST,
     {"size", ATTR_STRING, ATTR_FIXED, "medium", .values = "small medium large enormous"}},
    {COMMON_TIMEOUT,
     IF_TEST,
     {"timeout", ATTR_STRING, ATTR_FIXED, .values = "short moderate long eternal"}},
    {COMMON_FLAKY, IF_TEST, {"flaky", ATTR_BOOL, ATTR_FIXED}},
    {COMMON_SHARD_COUNT, IF_TEST, {"shard_count", ATTR_INT, 0, "-1"}},
    {COMMON_LOCAL, IF_TEST, {"local", ATTR_BOOL, ATTR_FIXED}},
    {NOTHING_READS, IF_SETTING, {"help", ATTR_STRING, ATTR_FIXED}},
};

static StrList split_words(const char *text)
{
    StrList words = {0};
    for (Str rest = str_from(text), word; str_next(&rest, ' ', &word);)
        vec_push(arena_forever(), &words, word);
    return words;
}

static Value default_from_text(AttrType type, Str text)
{
    int64_t number = 0;
    if (type == ATTR_BOOL)
        return value_bool(str_is(text, "True"));
    if (type == ATTR_INT && str_to_int(text, &number))
        return value_int((int32_t)number);
    if (type == ATTR_STRING)
        return string_of_sym(sym_intern(text));
    if (type != ATTR_STRING_LIST && str_drop_prefix(&text, STR("--"))) {
        LateBound *late = heap_new(heap_frozen(), &late_bound_type, sizeof *late);
        late->name = sym_intern(text);
        return value_object(late);
    }
    if (type == ATTR_LABEL)
        return label_value(label_from_literal(sym_cstr(sym_intern(text))));

    assert(type == ATTR_STRING_LIST || type == ATTR_LABEL_LIST);
    Value list = list_new(heap_frozen(), NULL, 0);
    for (Str word; str_next(&text, ' ', &word);)
        list_append(heap_frozen(), list,
                    default_from_text(type == ATTR_LABEL_LIST ? ATTR_LABEL : ATTR_STRING, word));
    return list;
}

static Attr attr_from_def(const AttrDef *def)
{
    Attr attr = attr_make(sym_intern(str_from(def->name)), def->type, def->flags);
    if (def->default_text)
        attr.default_value = default_from_text(def->type, str_from(def->default_text));
    attr.extensions = split_words(def->extensions);
    if (def->values)
        attr.allowed_values = default_from_text(ATTR_STRING_LIST, str_from(def->values));
    if (def->provider) {
        ProviderSet *only = ARENA_NEW(arena_forever(), ProviderSet);
        *only = (ProviderSet){&def->provider, 1};
        attr.providers = (ProviderChoice){only, 1, 1};
    }
    return attr;
}

/* common_attrs as Attrs, made once for all classes. */
static Attr common_made[ARRAY_LEN(common_attrs)];
static OsOnce common_once;

static void make_common(void)
{
    for (size_t i = 0; i < ARRAY_LEN(common_attrs); i++)
        common_made[i] = attr_from_def(&common_attrs[i].def);
}

static uint32_t conditions_of_flags(uint32_t flags)
{
    return (flags & (RULE_EXECUTABLE | RULE_TEST) ? IF_RUNNABLE : 0) |
           (flags & RULE_TEST ? IF_TEST : 0) | (flags & RULE_MANUAL ? IF_MANUAL : 0);
}

bool rule_attr_is_reserved(Sym name, uint32_t rule_flags)
{
    os_once(&common_once, make_common);
    uint32_t met = conditions_of_flags(rule_flags);
    for (size_t i = 0; i < ARRAY_LEN(common_attrs); i++) {
        if (sym_equal(common_made[i].name, name) && common_attrs[i].which != NOTHING_READS &&
            !(common_attrs[i].conditions & ~met))
            return true;
    }
    return false;
}

size_t rule_class_find_attr(const RuleClass *rule_class, Sym name)
{
    for (size_t i = 0; i < rule_class->attr_count; i++) {
        if (sym_equal(rule_class->attrs[i].name, name))
            return i;
    }
    return NO_ATTR;
}

void rule_class_set_attrs(RuleClass *rule_class, AttrList own)
{
    os_once(&common_once, make_common);
    uint32_t met = conditions_of_flags(rule_class->flags) |
                   (rule_class->native ? IF_BUILT_IN : IF_STARLARK) |
                   (rule_class->build_setting ? IF_SETTING : 0);
    size_t most = own.count + (rule_class->build_setting != NULL);
    for (size_t i = 0; i < ARRAY_LEN(common_attrs); i++)
        most += !(common_attrs[i].conditions & ~met);

    Attr *attrs = ARENA_ARRAY(arena_forever(), Attr, most);
    for (size_t i = 0; i < own.count; i++)
        attrs[i] = own.items[i];
    rule_class->attrs = attrs;
    rule_class->attr_count = rule_class->own_attr_count = own.count;
    for (size_t i = 0; i < COMMON_COUNT; i++)
        rule_class->common[i] = NO_ATTR;

    for (size_t i = 0; i < ARRAY_LEN(common_attrs); i++) {
        if (common_attrs[i].conditions & ~met)
            continue;
        size_t index = rule_class_find_attr(rule_class, common_made[i].name);
        if (index == NO_ATTR)
            attrs[index = rule_class->attr_count++] = common_made[i];
        if (common_attrs[i].which != NOTHING_READS)
            rule_class->common[common_attrs[i].which] = index;
    }

    Sym setting_default = SYM("build_setting_default");
    if (rule_class->build_setting)
        attrs[rule_class->attr_count++] = attr_make(
            setting_default, rule_class->build_setting->type, ATTR_MANDATORY | ATTR_FIXED);
    if (rule_class->build_setting || rule_class->native)
        rule_class->common[COMMON_BUILD_SETTING_DEFAULT] =
            rule_class_find_attr(rule_class, setting_default);
}

static const RuleClass *class_from_def(const RuleDef *def)
{
    RuleClass *rule_class = heap_new(heap_frozen(), &rule_class_type, sizeof *rule_class);
    rule_class->name = sym_intern(str_from(def->name));
    rule_class->flags = def->flags;
    rule_class->native = def;
    if (def->provides)
        rule_class->provides = (ProviderSet){&def->provides, 1};

    ExecGroup *group = ARENA_NEW(arena_forever(), ExecGroup);
    if (def->toolchain_type)
        vec_push(arena_forever(), &group->toolchains,
                 (ToolchainNeed){label_from_literal(def->toolchain_type), true});
    rule_class->exec_groups = (ExecGroupList){group, 1, 1};

    AttrList own = {0};
    for (size_t i = 0; i < def->attr_count; i++) {
        vec_push(NULL, &own, attr_from_def(&def->attrs[i]));
        vec_last(&own).flags |= def->attrs[i].type == ATTR_INT ? ATTR_TRISTATE : 0;
    }
    rule_class_set_attrs(rule_class, own);
    vec_free(&own);
    return rule_class;
}

typedef struct {
    Object header;
    const RuleDef *def;
    const RuleClass *_Atomic made;
} BuiltinRule;

static bool call(Eval *ev, Value self, const CallArgs *args, Value *result)
{
    *result = VALUE_NONE;
    return rule_instantiate(ev, builtin_rule_class(self), args);
}

static void write_repr(Value self, Buf *out)
{
    buf_format(out, "<built-in rule %s>", ((const BuiltinRule *)value_to_object(self))->def->name);
}

static const Type builtin_rule_type = {.name = "rule", .repr = write_repr, .call = call};

Value builtin_rule_new(const RuleDef *def)
{
    BuiltinRule *rule = heap_new(heap_frozen(), &builtin_rule_type, sizeof *rule);
    rule->def = def;
    return value_object(rule);
}

const RuleClass *builtin_rule_class(Value rule)
{
    BuiltinRule *builtin = value_as(rule, &builtin_rule_type);
    if (!builtin)
        return NULL;
    /* Of two threads that race here, the first one's class stays. */
    const RuleClass *none = NULL;
    if (!builtin->made)
        atomic_compare_exchange_strong(&builtin->made, &none, class_from_def(builtin->def));
    return builtin->made;
}
