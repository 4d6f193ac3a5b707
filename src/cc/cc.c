#include "cc/cc.h"

#include "analysis/rule/api.h"
#include "cc/api/api.h"
#include "cc/link/partition.h"
#include "cc/rules/rules.h"
#include "cc/toolchain/config_info.h"

static bool resolves_by_platform(UNUSED Eval *ev, UNUSED Value self, UNUSED const Value *args,
                                 Value *result)
{
    *result = VALUE_TRUE;
    return true;
}

static const Param ctx_param[] = {{"ctx", 0, P_NAMED | P_REQUIRED}, {0}};

static const Builtin toolchain_functions[] = {
    {"create_cc_toolchain_config_info", cc_config_info_create, cc_config_info_params},
    {"is_cc_toolchain_resolution_enabled_do_not_use", resolves_by_platform, ctx_param},
    {0},
};

static Value cc_common_new(void)
{
    static const Builtin *const tables[] = {toolchain_functions, cc_feature_functions,
                                            cc_context_functions, cc_action_functions};
    ArenaMark scratch = scratch_begin(NULL);
    VEC(Sym) names = {0};
    ValueList values = {0};
    for (size_t i = 0; i < ARRAY_LEN(tables); i++) {
        for (const Builtin *function = tables[i]; function->name; function++) {
            vec_push(scratch.arena, &names, sym_intern(str_from(function->name)));
            vec_push(scratch.arena, &values, builtin_new(heap_frozen(), function, VALUE_UNSET));
        }
    }
    vec_push(scratch.arena, &names, SYM("CcToolchainInfo"));
    vec_push(scratch.arena, &values, value_object(&cc_toolchain_info_provider));
    vec_push(scratch.arena, &names, SYM("CcSharedLibraryHintInfo"));
    vec_push(scratch.arena, &values, value_object(&cc_shared_library_hint_provider));
    /* Projects test for this name to learn that @bazel_tools//tools/cpp:compiler exists. */
    vec_push(scratch.arena, &names, SYM("do_not_use_tools_cpp_compiler_present"));
    vec_push(scratch.arena, &values, VALUE_NONE);

    Value cc_common =
        struct_new(heap_frozen(), VALUE_UNSET, names.items, values.items, names.count);
    arena_release(scratch);
    return cc_common;
}

void cc_install(Loader *loader)
{
    static const RuleDef *const rules[] = {
        &cc_library_rule,         &cc_binary_rule,          &cc_test_rule,
        &cc_import_rule,          &cc_shared_library_rule,  &cc_toolchain_rule,
        &cc_toolchain_alias_rule, &cc_toolchain_suite_rule,
    };
    static const Provider *const providers[] = {
        &cc_info_provider,
        &cc_config_info_provider,
        &cc_shared_library_info_provider,
        &cc_shared_library_hint_provider,
        &debug_package_info_provider,
    };
    for (size_t i = 0; i < ARRAY_LEN(rules); i++)
        loader_add_rule(loader, rules[i]);
    for (size_t i = 0; i < ARRAY_LEN(providers); i++)
        loader_add_global(loader, providers[i]->name, value_object(providers[i]));
    loader_add_global(loader, "cc_common", cc_common_new());
    rule_api_add_fragment("cpp", cc_fragment_new);
}
