#include "cc/toolchain/features.h"

#include "base/path.h"
#include "cc/support/strings.h"
#include "cc/toolchain/selection.h"
#include "os/thread.h"

const Type cc_features_type = {.name = "FeatureConfiguration"};

enum { MOST_BEHIND = 2 };

static const struct {
    const char *name;
    size_t files;                    /* an offset in ToolchainFiles */
    const char *behind[MOST_BEHIND]; /* the tool_paths of programs that its tool starts */
} actions[CC_ACTION_COUNT] = {
    [CC_COMPILE_C] = {"c-compile", offsetof(ToolchainFiles, compiler), {"cc1", "as"}},
    [CC_COMPILE_CXX] = {"c++-compile", offsetof(ToolchainFiles, compiler), {"cc1plus", "as"}},
    [CC_PARSE_HEADER] = {"c++-header-parsing", offsetof(ToolchainFiles, all), {"cc1plus"}},
    [CC_PREPROCESS_ASSEMBLE] = {"preprocess-assemble",
                                offsetof(ToolchainFiles, compiler),
                                {"cc1", "as"}},
    [CC_ASSEMBLE] = {"assemble", offsetof(ToolchainFiles, assembler), {"as"}},
    [CC_ARCHIVE] = {"c++-link-static-library", offsetof(ToolchainFiles, archiver)},
    [CC_LINK_EXECUTABLE] = {"c++-link-executable",
                            offsetof(ToolchainFiles, linker),
                            {"ld", "real-ld"}},
    [CC_LINK_DYNAMIC] = {"c++-link-dynamic-library",
                         offsetof(ToolchainFiles, linker),
                         {"ld", "real-ld"}},
    [CC_LINK_NODEPS_DYNAMIC] = {"c++-link-nodeps-dynamic-library",
                                offsetof(ToolchainFiles, linker),
                                {"ld", "real-ld"}},
    [CC_STRIP] = {"strip", offsetof(ToolchainFiles, all)},
};

/* Bazel also asks for these action configs, so Starlark rules count on them. */
static const char *const other_actions[] = {
    "c++-module-compile",
    "c++-module-codegen",
    "linkstamp-compile",
    "cc-flags-make-variable",
    "lto-backend",
    "lto-index-for-executable",
    "lto-index-for-dynamic-library",
    "lto-index-for-nodeps-dynamic-library",
};

/* These change which actions there are or what they make. */
static const char *const refused_features[] = {
    "thin_lto",
    "header_modules",
    "use_header_modules",
    "dynamic_link_test_srcs",
};

bool cc_feature_enabled(const CcFeatures *features, const char *name)
{
    return cc_selection_has(features->toolchain->config, features->on, str_from(name));
}

static bool passes(const CcFeatures *features, FeatureTests tests)
{
    return cc_selection_passes(features->toolchain->config, features->on, tests);
}

static void choose_tool(Arena *arena, const CcFeatures *features, const Selectable *action,
                        Recipe *recipe)
{
    for (size_t i = 0; i < action->tools.count; i++) {
        const Tool *tool = &action->tools.items[i];
        if (!passes(features, tool->with_features))
            continue;
        recipe->requirements = tool->requirements;
        recipe->tool_file = tool->file;
        recipe->tool =
            tool->file
                ? file_path(tool->file)
                : path_normalize(arena, path_join(arena, features->toolchain->dir, tool->path));
        if (path_is_absolute(recipe->tool))
            recipe->tool_file = file_host(recipe->tool);
        return;
    }
}

static void add_flags_and_env(Arena *arena, const CcFeatures *features, const Selectable *from,
                              Recipe *recipe)
{
    for (size_t i = 0; i < from->flag_sets.count; i++) {
        const FlagSet *set = &from->flag_sets.items[i];
        if (!str_list_has(set->actions, recipe->name) || !passes(features, set->with_features))
            continue;
        for (size_t j = 0; j < set->groups.count; j++)
            vec_push(arena, &recipe->groups, &set->groups.items[j]);
    }
    for (size_t i = 0; i < from->env_sets.count; i++) {
        const EnvSet *set = &from->env_sets.items[i];
        if (!str_list_has(set->actions, recipe->name) || !passes(features, set->with_features))
            continue;
        for (size_t j = 0; j < set->entries.count; j++)
            vec_push(arena, &recipe->env, &set->entries.items[j]);
    }
}

Recipe cc_features_recipe(Arena *arena, const CcFeatures *features, Str action)
{
    const CcConfig *config = features->toolchain->config;
    Recipe recipe = {.name = action};
    for (size_t i = 0; i < config->selectables.count; i++) {
        const Selectable *selectable = &config->selectables.items[i];
        if (!features->on[i])
            continue;
        if (selectable->is_action && str_equal(selectable->name, action))
            choose_tool(arena, features, selectable, &recipe);
        add_flags_and_env(arena, features, selectable, &recipe);
    }
    return recipe;
}

bool cc_recipe_check_tool(const CcFeatures *features, const Recipe *recipe, Diag *err)
{
    if (recipe->tool.len)
        return true;
    diag_set(err, "no-tool-for-action", NO_LOC,
             "the toolchain %s has no tool for the action '" STR_FMT "'",
             label_cstr(features->toolchain->label), STR_ARG(recipe->name));
    return diag_fix(err, "give it an enabled action_config of that name, with a tool");
}

Variables cc_base_variables(Arena *arena, const CcFeatures *features)
{
    Variables variables = {.arena = arena};
    if (features->toolchain->config->sysroot.len)
        variables_set(&variables, "sysroot", var_string(features->toolchain->config->sysroot));
    return variables;
}

/* Toolchains often leave their compiler's wrapper out of compiler_files. Then Bazel does not see it
 * change, and cannot run it in a sandbox. */
static void find_tool_file(Recipe *recipe, ValueList all_files)
{
    for (size_t i = 0; !recipe->tool_file && i < all_files.count; i++) {
        const File *file = value_as_file(all_files.items[i]);
        if (str_equal(file_path(file), recipe->tool))
            recipe->tool_file = file;
    }
}

/* Of this machine only: files of the build are the toolchain's to declare. */
static void add_programs_behind(Arena *arena, const CcConfig *config, const char *name,
                                ValueList *tools)
{
    for (size_t i = 0; name && i < config->tool_paths.count; i++) {
        Str path = config->tool_paths.items[i].value;
        if (str_is(config->tool_paths.items[i].name, name) && path_is_absolute(path))
            vec_push(arena, tools, value_object(file_host(path)));
    }
}

static void set_recipes(Arena *arena, CcFeatures *features)
{
    ValueList all_files = depset_flatten(arena, features->toolchain->files.all);
    for (size_t i = 0; i < CC_ACTION_COUNT; i++) {
        Recipe recipe = cc_features_recipe(arena_forever(), features, str_from(actions[i].name));
        find_tool_file(&recipe, all_files);
        ValueList tools = {0};
        if (recipe.tool_file)
            vec_push(arena, &tools, value_object(recipe.tool_file));
        for (size_t j = 0; j < MOST_BEHIND; j++)
            add_programs_behind(arena, features->toolchain->config, actions[i].behind[j], &tools);
        const Value *files =
            (const Value *)((const char *)&features->toolchain->files + actions[i].files);
        features->recipes[i] = recipe;
        features->tool_inputs[i] =
            depset_new(heap_frozen(), ORDER_DEFAULT, tools.items, tools.count, files, 1);
    }
}

static bool set_make_variables(Arena *arena, CcFeatures *features, Diag *err)
{
    const CcConfig *config = features->toolchain->config;
    StrList words = {0};
    for (size_t i = 0; i < config->make_variables.count; i++) {
        if (str_is(config->make_variables.items[i].name, "CC_FLAGS"))
            vec_push(arena, &words, config->make_variables.items[i].value);
    }
    Variables variables = cc_base_variables(arena, features);
    Recipe recipe = cc_features_recipe(arena, features, STR("cc-flags-make-variable"));
    if (!expand_to_words(arena, recipe.groups, &variables, &words, err))
        return false;
    if (config->sysroot.len &&
        str_find(str_join(arena, words, STR(" ")), STR("--sysroot=")) == STR_NPOS)
        vec_push(arena, &words, str_concat(arena, STR("--sysroot="), config->sysroot));

    Heap *heap = heap_frozen();
    Value dict = dict_new(heap), name, value;
    for (size_t at = 0; dict_next(features->toolchain->make_variables, &at, &name, &value);)
        dict_set(heap, dict, name, value);
    dict_set(heap, dict, string_of_sym(SYM("CC_FLAGS")),
             string_new(heap, str_join(arena, words, STR(" "))));
    features->make_variables = dict;
    return true;
}

static bool check_supported(const CcFeatures *features, Diag *err)
{
    if (config_bool(features->config, FLAG_COLLECT_CODE_COVERAGE) &&
        cc_feature_enabled(features, "targets_windows") &&
        !cc_feature_enabled(features, "gcc_coverage_map_format")) {
        diag_set(err, "unsupported-feature", NO_LOC,
                 "for C and C++ on Windows, --collect_code_coverage works only with MinGW's gcov");
        return diag_fix(err, "pass --compiler=mingw-gcc, and no --experimental_use_llvm_covmap");
    }
    for (size_t i = 0; i < ARRAY_LEN(refused_features); i++) {
        if (!cc_feature_enabled(features, refused_features[i]))
            continue;
        diag_set(err, "unsupported-feature", NO_LOC, "the C++ feature '%s' is not supported yet",
                 refused_features[i]);
        return diag_fix(err, "build with --features=-%s", refused_features[i]);
    }
    return true;
}

static bool choose(Arena *arena, CcFeatures *features, StrList turned_off, Diag *err)
{
    bool force_pic = config_bool(features->config, FLAG_FORCE_PIC);
    Str mode = config_string(features->config, FLAG_COMPILATION_MODE);

    StrList requested = {0}, unsupported = {0};
    strings_append(arena, &requested, features->requested);
    vec_push(arena, &requested, mode);
    for (size_t i = 0; i < CC_ACTION_COUNT; i++)
        vec_push(arena, &requested, str_from(actions[i].name));
    for (size_t i = 0; i < ARRAY_LEN(other_actions); i++)
        vec_push(arena, &requested, str_from(other_actions[i]));
    if (force_pic)
        vec_push(arena, &requested, STR("supports_pic"));
    if (config_bool(features->config, FLAG_COLLECT_CODE_COVERAGE)) {
        vec_push(arena, &requested, STR("coverage"));
        vec_push(arena, &requested,
                 config_bool(features->config, FLAG_USE_LLVM_COVMAP)
                     ? STR("llvm_coverage_map_format")
                     : STR("gcc_coverage_map_format"));
    }
    strings_append(arena, &unsupported, turned_off);
    /* This leaves layering_check off, as in Bazel for a toolchain that has no module map. */
    vec_push(arena, &unsupported, STR("module_maps"));
    if (!features->toolchain->supports.header_parsing)
        vec_push(arena, &unsupported, STR("parse_headers"));

    features->on = cc_selection_make(arena_forever(), features->toolchain->config, requested,
                                     unsupported, err);
    if (!features->on)
        return false;

    features->pic_for_libraries = force_pic || cc_feature_enabled(features, "supports_pic");
    features->pic_for_programs =
        force_pic ||
        (features->pic_for_libraries &&
         (!str_is(mode, "opt") || cc_feature_enabled(features, "prefer_pic_for_opt_binaries")));
    return true;
}

static const CcFeatures *features_new(Arena *arena, const CcToolchain *toolchain,
                                      const Config *config, StrList requested, StrList unsupported,
                                      Diag *err)
{
    CcFeatures *features = heap_new(heap_frozen(), &cc_features_type, sizeof *features);
    features->toolchain = toolchain;
    features->config = config;
    for (size_t i = 0; i < requested.count; i++) {
        if (!str_list_has(unsupported, requested.items[i]))
            vec_push(arena_forever(), &features->requested,
                     sym_str(sym_intern(requested.items[i])));
    }
    if (!choose(arena, features, unsupported, err) || !check_supported(features, err) ||
        !per_file_copts_parse(config, &features->per_file_copts, err) ||
        !set_make_variables(arena, features, err))
        return NULL;
    set_recipes(arena, features);
    return features;
}

const CcFeatures *cc_features_configure(const CcToolchain *toolchain, const Config *config,
                                        StrList requested, StrList unsupported, Diag *err)
{
    static OsMutex lock;
    static StrMap chosen;

    const uint64_t parts[] = {pointer_key(toolchain), pointer_key(config),
                              shared_list(requested).bits, shared_list(unsupported).bits};
    Str key = {(const char *)parts, sizeof parts};

    os_mutex_lock(&lock);
    const MapValue *found = str_map_find(&chosen, key);
    const CcFeatures *features = found ? found->constant : NULL;
    if (!features) {
        ArenaMark scratch = scratch_begin(NULL);
        features = features_new(scratch.arena, toolchain, config, requested, unsupported, err);
        arena_release(scratch);
        if (features)
            str_map_put(NULL, &chosen, str_copy(arena_forever(), key), NULL)->constant = features;
    }
    os_mutex_unlock(&lock);
    return features;
}
