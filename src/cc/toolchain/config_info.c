#include "cc/toolchain/config_info.h"

#include "load/load.h"

const Provider cc_config_info_provider = BUILTIN_PROVIDER("CcToolchainConfigInfo", NULL);
const Type cc_config_type = {.name = "CcToolchainConfigInfo",
                             .constructor = &cc_config_info_provider};

/* After its first fault a reader gives empty values, so callers check only at the end. */
typedef struct {
    Eval *ev;
    Arena *arena;
    bool failed;
} Reader;

/* Unset if the field is absent or None. */
static Value field_of(Reader *r, Value object, const char *name, uint32_t types)
{
    if (r->failed)
        return VALUE_UNSET;
    Value value = struct_get(object, sym_intern(str_from(name)));
    if (!value_is_given(value))
        return VALUE_UNSET;
    if (types && !value_has_type(value, types)) {
        r->failed = !eval_fail(r->ev, "the toolchain has a value of type '%s' for '%s'",
                               value_type_name(value), name);
        return VALUE_UNSET;
    }
    return value;
}

static Str copy_string(Reader *r, Value string)
{
    return value_is_given(string) ? str_copy(r->arena, string_str(string)) : STR("");
}

static Str read_string(Reader *r, Value object, const char *name)
{
    return copy_string(r, field_of(r, object, name, T_STRING));
}

static StrList copy_strings(Reader *r, Value list, const char *name)
{
    StrList borrowed = {0}, copy = {0};
    if (r->failed || !eval_strings(r->ev, list, name, &borrowed)) {
        r->failed = true;
        return copy;
    }
    for (size_t i = 0; i < borrowed.count; i++)
        vec_push(r->arena, &copy, str_copy(r->arena, borrowed.items[i]));
    return copy;
}

static StrList read_strings(Reader *r, Value object, const char *name)
{
    return copy_strings(r, field_of(r, object, name, T_SEQUENCE), name);
}

/* `maker` is the function of cc_toolchain_config_lib.bzl that must have made the value. */
static bool check_kind(Reader *r, Value value, const char *maker)
{
    Value kind = value_is_struct(value) ? struct_get(value, SYM("type_name")) : VALUE_UNSET;
    bool is_named = value_is_set(kind) && value_is_string(kind);
    if (!r->failed && !(is_named && str_is(string_str(kind), maker)))
        r->failed = !eval_fail(
            r->ev, "the toolchain has a %s where the result of %s() belongs",
            is_named ? str_cstr(r->arena, string_str(kind)) : value_type_name(value), maker);
    return !r->failed;
}

static ValueSpan check_all(Reader *r, Value list, const char *maker)
{
    ValueSpan items = sequence_items(list);
    for (size_t i = 0; i < items.count; i++) {
        if (!check_kind(r, items.items[i], maker))
            return (ValueSpan){0};
    }
    return items;
}

static ValueSpan read_structs(Reader *r, Value object, const char *name, const char *maker)
{
    return check_all(r, field_of(r, object, name, T_SEQUENCE), maker);
}

static Template parse_template(Reader *r, Str text)
{
    Template template = {0};
    r->failed = r->failed || !template_parse(text, &template, eval_diag(r->ev));
    return template;
}

static FeatureTests read_tests(Reader *r, Value object, const char *name, const char *maker)
{
    FeatureTests tests = {0};
    ValueSpan items = read_structs(r, object, name, maker);
    for (size_t i = 0; i < items.count; i++) {
        FeatureTest test = {read_strings(r, items.items[i], "features"),
                            read_strings(r, items.items[i], "not_features")};
        vec_push(r->arena, &tests, test);
    }
    return tests;
}

static FeatureTests read_with_features(Reader *r, Value object)
{
    return read_tests(r, object, "with_features", "with_feature_set");
}

static FlagGroup read_group(Reader *r, Value object, int depth)
{
    if (depth > MAX_GROUP_DEPTH && !r->failed)
        r->failed = !eval_fail(r->ev, "flag groups are nested more than %d deep", MAX_GROUP_DEPTH);
    FlagGroup group = {
        .iterate_over = read_string(r, object, "iterate_over"),
        .if_available = read_string(r, object, "expand_if_available"),
        .if_not_available = read_string(r, object, "expand_if_not_available"),
        .if_true = read_string(r, object, "expand_if_true"),
        .if_false = read_string(r, object, "expand_if_false"),
    };
    Value equal = field_of(r, object, "expand_if_equal", 0);
    if (value_is_set(equal) && check_kind(r, equal, "variable_with_value")) {
        group.if_equal = read_string(r, equal, "name");
        group.if_equal_value = read_string(r, equal, "value");
    }

    StrList flags = read_strings(r, object, "flags");
    for (size_t i = 0; i < flags.count; i++)
        vec_push(r->arena, &group.flags, parse_template(r, flags.items[i]));
    ValueSpan inner = read_structs(r, object, "flag_groups", "flag_group");
    for (size_t i = 0; i < inner.count; i++)
        vec_push(r->arena, &group.groups, read_group(r, inner.items[i], depth + 1));
    return group;
}

static FlagSet read_flag_set(Reader *r, Value object, const Selectable *owner)
{
    FlagSet set = {.actions = read_strings(r, object, "actions"),
                   .with_features = read_with_features(r, object)};
    if (owner->is_action && set.actions.count && !r->failed)
        r->failed =
            !eval_fail(r->ev, "a flag_set of the action config '" STR_FMT "' must not name actions",
                       STR_ARG(owner->name));
    if (owner->is_action)
        vec_push(r->arena, &set.actions, owner->name);

    ValueSpan groups = read_structs(r, object, "flag_groups", "flag_group");
    for (size_t i = 0; i < groups.count; i++)
        vec_push(r->arena, &set.groups, read_group(r, groups.items[i], 1));
    return set;
}

static EnvSet read_env_set(Reader *r, Value object)
{
    EnvSet set = {.actions = read_strings(r, object, "actions"),
                  .with_features = read_with_features(r, object)};
    ValueSpan entries = read_structs(r, object, "env_entries", "env_entry");
    for (size_t i = 0; i < entries.count; i++) {
        EnvEntry entry = {read_string(r, entries.items[i], "key"),
                          read_string(r, entries.items[i], "expand_if_available"),
                          parse_template(r, read_string(r, entries.items[i], "value"))};
        vec_push(r->arena, &set.entries, entry);
    }
    return set;
}

static Tool read_tool(Reader *r, Value object)
{
    Value file = field_of(r, object, "tool", 0);
    Tool tool = {read_string(r, object, "path"), value_is_set(file) ? value_as_file(file) : NULL,
                 read_with_features(r, object), read_strings(r, object, "execution_requirements")};
    if (!tool.path.len && !tool.file && !r->failed)
        r->failed = !eval_fail(r->ev, "a tool needs a 'path', or a File as 'tool'");
    return tool;
}

static Selectable read_selectable(Reader *r, Value object, bool is_action)
{
    Selectable s = {
        .name = read_string(r, object, is_action ? "action_name" : "name"),
        .is_action = is_action,
        .enabled = value_same(field_of(r, object, "enabled", T_BOOL), VALUE_TRUE),
        .requires = read_tests(r, object, "requires", "feature_set"),
        .implies = read_strings(r, object, "implies"),
        .provides = read_strings(r, object, "provides"),
    };
    ValueSpan flag_sets = read_structs(r, object, "flag_sets", "flag_set");
    for (size_t i = 0; i < flag_sets.count; i++)
        vec_push(r->arena, &s.flag_sets, read_flag_set(r, flag_sets.items[i], &s));
    ValueSpan env_sets = read_structs(r, object, "env_sets", "env_set");
    for (size_t i = 0; i < env_sets.count; i++)
        vec_push(r->arena, &s.env_sets, read_env_set(r, env_sets.items[i]));
    ValueSpan tools = read_structs(r, object, "tools", "tool");
    for (size_t i = 0; i < tools.count; i++)
        vec_push(r->arena, &s.tools, read_tool(r, tools.items[i]));
    return s;
}

static void read_selectables(Reader *r, CcConfig *config, Value list, bool are_actions)
{
    ValueSpan items = sequence_items(list);
    for (size_t i = 0; i < items.count; i++)
        vec_push(r->arena, &config->selectables, read_selectable(r, items.items[i], are_actions));
}

static NamedStrings read_pairs(Reader *r, Value list, const char *maker, const char *value_field)
{
    NamedStrings pairs = {0};
    ValueSpan items = check_all(r, list, maker);
    for (size_t i = 0; i < items.count; i++) {
        NamedString pair = {read_string(r, items.items[i], "name"),
                            read_string(r, items.items[i], value_field)};
        vec_push(r->arena, &pairs, pair);
    }
    return pairs;
}

static void read_patterns(Reader *r, CcConfig *config, Value list)
{
    ValueSpan items = check_all(r, list, "artifact_name_pattern");
    for (size_t i = 0; i < items.count; i++) {
        Str category = read_string(r, items.items[i], "category_name");
        NamePattern pattern = {read_string(r, items.items[i], "prefix"),
                               read_string(r, items.items[i], "extension")};
        r->failed =
            r->failed || !cc_config_set_pattern(config, category, pattern, eval_diag(r->ev));
    }
}

enum {
    ARG_CTX,
    ARG_FEATURES,
    ARG_ACTION_CONFIGS,
    ARG_TOOL_PATHS,
    ARG_PATTERNS,
    ARG_INCLUDE_DIRS,
    ARG_MAKE_VARIABLES,
    ARG_IDENTIFIER,
    ARG_TARGET_SYSTEM,
    ARG_CPU,
    ARG_LIBC,
    ARG_COMPILER,
    ARG_ABI,
    ARG_ABI_LIBC,
    ARG_SYSROOT,
};

const Param cc_config_info_params[] = {
    [ARG_CTX] = {"ctx", 0, P_NAMED | P_REQUIRED},
    [ARG_FEATURES] = {"features", T_SEQUENCE, P_NAMED},
    [ARG_ACTION_CONFIGS] = {"action_configs", T_SEQUENCE, P_NAMED},
    [ARG_TOOL_PATHS] = {"tool_paths", T_SEQUENCE, P_NAMED},
    [ARG_PATTERNS] = {"artifact_name_patterns", T_SEQUENCE, P_NAMED},
    [ARG_INCLUDE_DIRS] = {"cxx_builtin_include_directories", T_SEQUENCE, P_NAMED},
    [ARG_MAKE_VARIABLES] = {"make_variables", T_SEQUENCE, P_NAMED},
    [ARG_IDENTIFIER] = {"toolchain_identifier", T_STRING, P_NAMED | P_REQUIRED},
    [ARG_TARGET_SYSTEM] = {"target_system_name", T_STRING | T_NONE, P_NAMED},
    [ARG_CPU] = {"target_cpu", T_STRING | T_NONE, P_NAMED},
    [ARG_LIBC] = {"target_libc", T_STRING | T_NONE, P_NAMED},
    [ARG_COMPILER] = {"compiler", T_STRING, P_NAMED | P_REQUIRED},
    [ARG_ABI] = {"abi_version", T_STRING | T_NONE, P_NAMED},
    [ARG_ABI_LIBC] = {"abi_libc_version", T_STRING | T_NONE, P_NAMED},
    [ARG_SYSROOT] = {"builtin_sysroot", T_STRING | T_NONE, P_NAMED},
    {"host_system_name", T_STRING | T_NONE, P_NAMED},
    {"cc_target_os", T_STRING | T_NONE, P_NAMED},
    {0},
};

/* Gives a tuple of the features and the action configs, with those that every toolchain gets. */
static bool add_legacy(Eval *ev, const Value *args, Value *completed)
{
    Label label = LABEL("@@bazel_tools//tools/cpp:legacy_features.bzl");
    const BzlFile *file = load_bzl(eval_task(ev), label, eval_diag(ev));
    if (!file)
        return false;
    Value lists[] = {args[ARG_FEATURES], args[ARG_ACTION_CONFIGS], args[ARG_TOOL_PATHS]};
    for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
        if (!value_is_set(lists[i]))
            lists[i] = list_empty();
    }
    Value function = module_get(file->module, STR("with_legacy_features"));
    return eval_call_with(ev, function, lists, ARRAY_LEN(lists), completed);
}

bool cc_config_info_create(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Reader reader = {.ev = ev, .arena = arena_forever()}, *r = &reader;
    CcConfig *config = heap_new(heap_frozen(), &cc_config_type, sizeof *config);
    cc_config_init(config);
    config->identifier = copy_string(r, args[ARG_IDENTIFIER]);
    config->target_system = copy_string(r, args[ARG_TARGET_SYSTEM]);
    config->cpu = copy_string(r, args[ARG_CPU]);
    config->libc = copy_string(r, args[ARG_LIBC]);
    config->compiler = copy_string(r, args[ARG_COMPILER]);
    config->abi = copy_string(r, args[ARG_ABI]);
    config->abi_libc = copy_string(r, args[ARG_ABI_LIBC]);
    config->sysroot = copy_string(r, args[ARG_SYSROOT]);
    config->include_dirs =
        copy_strings(r, args[ARG_INCLUDE_DIRS], cc_config_info_params[ARG_INCLUDE_DIRS].name);
    config->tool_paths = read_pairs(r, args[ARG_TOOL_PATHS], "tool_path", "path");
    config->make_variables = read_pairs(r, args[ARG_MAKE_VARIABLES], "make_variable", "value");
    read_patterns(r, config, args[ARG_PATTERNS]);
    check_all(r, args[ARG_FEATURES], "feature");
    check_all(r, args[ARG_ACTION_CONFIGS], "action_config");

    Value completed;
    if (r->failed || !add_legacy(ev, args, &completed))
        return false;
    read_selectables(r, config, sequence_items(completed).items[1], true);
    read_selectables(r, config, sequence_items(completed).items[0], false);
    *result = value_object(config);
    return !r->failed && cc_config_finish(config, eval_diag(ev));
}
