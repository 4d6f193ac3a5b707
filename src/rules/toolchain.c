/* toolchain_type and toolchain. analysis/toolchains.h chooses among them. */
#include "rules/configuring.h"

#include "analysis/providers.h"
#include "load/label_value.h"

static bool toolchain_type_analyse(RuleContext *ctx, UNUSED Diag *err)
{
    ctx_provide(ctx, toolchain_type_info_new(ctx->heap, ctx->label));
    return true;
}

const RuleDef toolchain_type_rule = {
    .name = "toolchain_type",
    .flags = RULE_NO_PLATFORM,
    .provides = &toolchain_type_info_provider,
    .analyse = toolchain_type_analyse,
    .doc = "A role that rules ask for and toolchains fill.",
};

enum {
    TOOLCHAIN_TYPE,
    TOOLCHAIN_IMPLEMENTATION,
    TOOLCHAIN_EXEC,
    TOOLCHAIN_TARGET,
    TOOLCHAIN_SETTINGS,
    TOOLCHAIN_FOLLOWS_TARGET,
    TOOLCHAIN_ATTR_COUNT
};

static const AttrDef toolchain_attrs[TOOLCHAIN_ATTR_COUNT] = {
    [TOOLCHAIN_TYPE] = {"toolchain_type", ATTR_LABEL, ATTR_MANDATORY | ATTR_FIXED,
                        .provider = &toolchain_type_info_provider,
                        .doc = "The role that it fills."},
    [TOOLCHAIN_IMPLEMENTATION] = {"toolchain", ATTR_LABEL, ATTR_MANDATORY | ATTR_NO_DEP,
                                  .doc = "The target that returns ToolchainInfo. It is loaded only "
                                         "if this toolchain is chosen."},
    [TOOLCHAIN_EXEC] = {"exec_compatible_with", ATTR_LABEL_LIST, ATTR_FIXED,
                        .provider = &constraint_value_info_provider,
                        .doc = "What the execution platform must have."},
    [TOOLCHAIN_TARGET] = {"target_compatible_with", ATTR_LABEL_LIST, ATTR_FIXED,
                          .provider = &constraint_value_info_provider,
                          .doc = "What the target platform must have."},
    [TOOLCHAIN_SETTINGS] = {"target_settings", ATTR_LABEL_LIST, .provider = &config_match_provider,
                            .doc = "The config_settings that must all match."},
    [TOOLCHAIN_FOLLOWS_TARGET] =
        {"use_target_platform_constraints", ATTR_BOOL, ATTR_FIXED,
         .doc = "The execution platform must have all that the target's has."},
};

static bool toolchain_analyse(RuleContext *ctx, Diag *err)
{
    DeclaredToolchain *declared = heap_new(ctx->heap, &declared_toolchain_type, sizeof *declared);
    declared->type = ctx_dep(ctx, TOOLCHAIN_TYPE)->label;
    value_as_label(ctx_attr(ctx, TOOLCHAIN_IMPLEMENTATION), &declared->implementation);
    declared->target_settings = ctx_attr(ctx, TOOLCHAIN_SETTINGS);
    if (!ctx_constraints(ctx, TOOLCHAIN_EXEC, &declared->exec_constraints, err) ||
        !ctx_constraints(ctx, TOOLCHAIN_TARGET, &declared->target_constraints, err))
        return false;
    declared->follows_target = ctx_bool(ctx, TOOLCHAIN_FOLLOWS_TARGET);
    if (declared->follows_target &&
        (ctx_deps(ctx, TOOLCHAIN_EXEC).count || ctx_deps(ctx, TOOLCHAIN_TARGET).count))
        return ctx_fail(ctx, TOOLCHAIN_FOLLOWS_TARGET, err,
                        "it cannot go with exec_compatible_with or target_compatible_with");
    ctx_provide(ctx, value_object(declared));
    return true;
}

const RuleDef toolchain_rule = {
    .name = "toolchain",
    .attrs = toolchain_attrs,
    .attr_count = TOOLCHAIN_ATTR_COUNT,
    .flags = RULE_NO_PLATFORM | RULE_MANUAL,
    .provides = &declared_toolchain_provider,
    .analyse = toolchain_analyse,
    .doc = "Offers a target as a toolchain of one type, for some platforms.",
};
