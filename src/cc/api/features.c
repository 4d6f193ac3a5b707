#include "cc/api/api.h"

/* Kept as a dict, since a provider may hold it. */
typedef struct {
    Object header;
    Value dict;
} VariablesValue;

static void visit_variables(void *self, Visitor *visitor)
{
    visitor->visit(visitor, &((VariablesValue *)self)->dict);
}

static const Type variables_type = {.name = "Variables", .visit = visit_variables};

static Arena *arena_of(Eval *ev)
{
    return heap_arena(eval_heap(ev));
}

/* ---- Features ---- */

static const Param configure_params[] = {
    {"ctx", 0, P_NAMED},
    TOOLCHAIN_PARAM,
    {"requested_features", T_SEQUENCE, P_NAMED},
    {"unsupported_features", T_SEQUENCE, P_NAMED},
    {"language", T_STRING | T_NONE, P_NAMED},
    {0},
};

static bool configure_features(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    bool has_ctx = value_is_given(args[0]);
    RuleContext *ctx = has_ctx ? api_rule_context(ev, args[0]) : eval_rule_context(ev);
    if (!has_ctx && !(ctx && starlark_era_has(ERA_FEATURES_NEED_NO_CTX))) {
        eval_fail(ev, "configure_features() needs the argument 'ctx'");
        return starlark_era_explain(ERA_FEATURES_NEED_NO_CTX, eval_diag(ev));
    }
    StrList requested = {0}, unsupported = {0};
    if (!ctx || !api_strings(ev, args[2], "requested_features", &requested) ||
        !api_strings(ev, args[3], "unsupported_features", &unsupported))
        return false;
    if (value_is_given(args[4]) && !str_is(string_str(args[4]), "c++"))
        return eval_fail(ev, "only the language 'c++' is supported");
    const CcFeatures *features =
        cc_features_configure(value_as(args[1], &cc_toolchain_type.type), ctx->in.config, requested,
                              unsupported, eval_diag(ev));
    *result = value_object(features);
    return features;
}

static const Param feature_params[] = {
    FEATURES_PARAM, {"feature_name", T_STRING, P_NAMED | P_REQUIRED}, {0}};
static const Param action_params[] = {
    FEATURES_PARAM, {"action_name", T_STRING, P_NAMED | P_REQUIRED}, {0}};

static bool is_on(const Value *args, bool is_action)
{
    const CcFeatures *features = api_features(args[0]);
    const CcConfig *config = features->toolchain->config;
    size_t index = cc_config_find(config, string_str(args[1]));
    return index != NO_SELECTABLE && features->on[index] &&
           config->selectables.items[index].is_action == is_action;
}

static bool is_enabled(UNUSED Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    *result = value_bool(is_on(args, false));
    return true;
}

static bool action_is_enabled(UNUSED Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    *result = value_bool(is_on(args, true));
    return true;
}

static Recipe recipe_of(Eval *ev, const Value *args)
{
    return cc_features_recipe(arena_of(ev), api_features(args[0]), string_str(args[1]));
}

static bool get_tool(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Recipe recipe = recipe_of(ev, args);
    *result = string_new(eval_heap(ev), recipe.tool);
    return cc_recipe_check_tool(api_features(args[0]), &recipe, eval_diag(ev));
}

static bool get_requirements(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Recipe recipe = recipe_of(ev, args);
    *result = list_of_strings(eval_heap(ev), recipe.requirements);
    return cc_recipe_check_tool(api_features(args[0]), &recipe, eval_diag(ev));
}

/* ---- Command lines ---- */

static const Param features_params[] = {FEATURES_PARAM, {0}};

static bool get_cc_flags(UNUSED Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    *result = dict_get_str(api_features(args[0])->make_variables, STR("CC_FLAGS"));
    return true;
}

static const Param expand_params[] = {
    FEATURES_PARAM,
    {"action_name", T_STRING, P_NAMED | P_REQUIRED},
    {"variables", 0, P_NAMED | P_REQUIRED, &variables_type},
    {0},
};

static bool read_variables(Eval *ev, Value argument, Variables *out)
{
    const VariablesValue *given = value_as(argument, &variables_type);
    *out = (Variables){.arena = arena_of(ev)};
    return variables_set_all(out, given->dict, eval_diag(ev));
}

static bool get_command_line(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Variables variables;
    StrList words = {0};
    if (!read_variables(ev, args[2], &variables) ||
        !expand_to_words(arena_of(ev), recipe_of(ev, args).groups, &variables, &words,
                         eval_diag(ev)))
        return false;
    *result = list_of_strings(eval_heap(ev), words);
    return true;
}

static bool get_environment(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Variables variables;
    StrList env = {0};
    if (!read_variables(ev, args[2], &variables) ||
        !expand_env(arena_of(ev), recipe_of(ev, args).env, &variables, &env, eval_diag(ev)))
        return false;
    Heap *heap = eval_heap(ev);
    *result = dict_new(heap);
    for (size_t i = 0; i < env.count; i++) {
        Str name, value;
        str_cut(env.items[i], '=', &name, &value);
        dict_set(heap, *result, string_new(heap, name), string_new(heap, value));
    }
    return true;
}

/* ---- Variables ---- */

static void put(Eval *ev, Value dict, const char *name, Value value)
{
    if (value_is_given(value))
        dict_set(eval_heap(ev), dict, string_of_sym(sym_intern(str_from(name))), value);
}

static bool put_strings(Eval *ev, Value dict, const char *name, const Param *param, Value argument)
{
    StrList words = {0};
    if (!api_strings(ev, argument, param->name, &words))
        return false;
    put(ev, dict, name, list_of_strings(eval_heap(ev), words));
    return true;
}

/* `plain` holds only strings. */
static Value wrap_variables(Eval *ev, Value dict, const Variables *plain)
{
    Heap *heap = eval_heap(ev);
    for (size_t i = 0; i < plain->bindings.count; i++) {
        Binding binding = plain->bindings.items[i];
        dict_set(heap, dict, string_new(heap, binding.name),
                 string_new(heap, binding.value.string));
    }
    VariablesValue *variables = heap_new(heap, &variables_type, sizeof *variables);
    variables->dict = dict;
    return value_object(variables);
}

static bool empty_variables(Eval *ev, UNUSED Value self, UNUSED const Value *args, Value *result)
{
    *result = wrap_variables(ev, dict_new(eval_heap(ev)), &(Variables){0});
    return true;
}

enum {
    COMPILE_FEATURES,
    COMPILE_SOURCE,
    COMPILE_OUTPUT,
    COMPILE_USE_PIC,
    COMPILE_EXTENSION,
    COMPILE_FLAGS,
    COMPILE_INCLUDES,
    COMPILE_QUOTE_INCLUDES,
    COMPILE_SYSTEM_INCLUDES,
    COMPILE_FRAMEWORK_INCLUDES,
    COMPILE_DEFINES,
};

static const Param compile_params[] = {
    [COMPILE_FEATURES] = FEATURES_PARAM,
    [COMPILE_SOURCE] = {"source_file", T_STRING | T_NONE, P_NAMED},
    [COMPILE_OUTPUT] = {"output_file", T_STRING | T_NONE, P_NAMED},
    [COMPILE_USE_PIC] = {"use_pic", T_BOOL, P_NAMED},
    [COMPILE_EXTENSION] = {"variables_extension", T_DICT, P_NAMED},
    [COMPILE_FLAGS] = {"user_compile_flags", T_ITEMS, P_NAMED},
    [COMPILE_INCLUDES] = {"include_directories", T_ITEMS, P_NAMED},
    [COMPILE_QUOTE_INCLUDES] = {"quote_include_directories", T_ITEMS, P_NAMED},
    [COMPILE_SYSTEM_INCLUDES] = {"system_include_directories", T_ITEMS, P_NAMED},
    [COMPILE_FRAMEWORK_INCLUDES] = {"framework_include_directories", T_ITEMS, P_NAMED},
    [COMPILE_DEFINES] = {"preprocessor_defines", T_ITEMS, P_NAMED},
    {"add_legacy_cxx_options", T_BOOL, P_NAMED}, /* has no effect in Bazel either */
    TOOLCHAIN_PARAM,
    {0},
};

static bool create_compile_variables(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    static const char *const lists[] = {
        [COMPILE_FLAGS] = "user_compile_flags",
        [COMPILE_INCLUDES] = "include_paths",
        [COMPILE_QUOTE_INCLUDES] = "quote_include_paths",
        [COMPILE_SYSTEM_INCLUDES] = "system_include_paths",
        [COMPILE_FRAMEWORK_INCLUDES] = "framework_include_paths",
        [COMPILE_DEFINES] = "preprocessor_defines",
    };
    Value dict = dict_new(eval_heap(ev)), name, value;
    put(ev, dict, "source_file", args[COMPILE_SOURCE]);
    put(ev, dict, "output_file", args[COMPILE_OUTPUT]);
    for (size_t i = COMPILE_FLAGS; i < ARRAY_LEN(lists); i++) {
        if (!put_strings(ev, dict, lists[i], &compile_params[i], args[i]))
            return false;
    }
    for (size_t at = 0; dict_next(args[COMPILE_EXTENSION], &at, &name, &value);)
        dict_set(eval_heap(ev), dict, name, value);

    Variables plain = cc_base_variables(arena_of(ev), api_features(args[COMPILE_FEATURES]));
    if (api_bool(args[COMPILE_USE_PIC], false))
        variables_set(&plain, "pic", var_string(STR("")));
    *result = wrap_variables(ev, dict, &plain);
    return true;
}

enum {
    LINK_FEATURES,
    LINK_OUTPUT,
    LINK_PARAM_FILE,
    LINK_DEF_FILE,
    LINK_IS_USING_LINKER,
    LINK_KEEPS_DEBUG,
    LINK_IS_TEST,
    LINK_SEARCH_DIRS,
    LINK_RUNTIME_DIRS,
    LINK_FLAGS,
};

static const Param link_params[] = {
    [LINK_FEATURES] = FEATURES_PARAM,
    [LINK_OUTPUT] = {"output_file", T_STRING | T_NONE, P_NAMED},
    [LINK_PARAM_FILE] = {"param_file", T_STRING | T_NONE, P_NAMED},
    [LINK_DEF_FILE] = {"def_file", T_STRING | T_NONE, P_NAMED},
    [LINK_IS_USING_LINKER] = {"is_using_linker", T_BOOL, P_NAMED},
    [LINK_KEEPS_DEBUG] = {"must_keep_debug", T_BOOL, P_NAMED},
    [LINK_IS_TEST] = {"use_test_only_flags", T_BOOL, P_NAMED},
    [LINK_SEARCH_DIRS] = {"library_search_directories", T_ITEMS, P_NAMED},
    [LINK_RUNTIME_DIRS] = {"runtime_library_search_directories", T_ITEMS, P_NAMED},
    [LINK_FLAGS] = {"user_link_flags", T_ITEMS, P_NAMED},
    {"is_linking_dynamic_library", T_BOOL, P_NAMED},
    {"is_static_linking_mode", T_BOOL, P_NAMED},
    TOOLCHAIN_PARAM,
    {0},
};

static bool create_link_variables(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    const CcFeatures *features = api_features(args[LINK_FEATURES]);
    Value dict = dict_new(eval_heap(ev));
    put(ev, dict, "output_execpath", args[LINK_OUTPUT]);
    put(ev, dict, "linker_param_file", args[LINK_PARAM_FILE]);
    put(ev, dict, "def_file_path", args[LINK_DEF_FILE]);
    put(ev, dict, "is_cc_test", value_bool(api_bool(args[LINK_IS_TEST], false)));
    for (size_t i = LINK_SEARCH_DIRS; i <= LINK_FLAGS; i++) {
        bool is_dropped = i == LINK_FLAGS && !api_bool(args[LINK_IS_USING_LINKER], true);
        if (!put_strings(ev, dict, link_params[i].name, &link_params[i],
                         is_dropped ? VALUE_NONE : args[i]))
            return false;
    }
    Variables plain = cc_base_variables(arena_of(ev), features);
    cc_set_link_flag_variables(&plain, features->config, api_bool(args[LINK_KEEPS_DEBUG], true));
    *result = wrap_variables(ev, dict, &plain);
    return true;
}

const Builtin cc_feature_functions[] = {
    {"configure_features", configure_features, configure_params},
    {"is_enabled", is_enabled, feature_params},
    {"action_is_enabled", action_is_enabled, action_params},
    {"get_tool_for_action", get_tool, action_params},
    {"get_execution_requirements", get_requirements, action_params},
    {"get_memory_inefficient_command_line", get_command_line, expand_params},
    {"get_environment_variables", get_environment, expand_params},
    {"cc_flags_make_variable", get_cc_flags, features_params}, /* Thyme's own */
    {"empty_variables", empty_variables},
    {"create_compile_variables", create_compile_variables, compile_params},
    {"create_link_variables", create_link_variables, link_params},
    {0},
};
