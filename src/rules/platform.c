/* constraint_setting, constraint_value and platform. */
#include "rules/configuring.h"

#include "analysis/providers.h"
#include "load/label_value.h"

bool ctx_constraints(RuleContext *ctx, size_t attr, Value *list, Diag *err)
{
    DepList deps = ctx_deps(ctx, attr);
    IntMap by_setting = {0};
    *list = list_new(ctx->heap, NULL, 0);
    for (size_t i = 0; i < deps.count; i++) {
        Value info = configured_provider(deps.items[i], &constraint_value_info_provider);
        Label setting = constraint_value_setting(info);
        MapValue *entry = int_map_put(ctx->arena, &by_setting, setting.id, NULL);
        const Configured *earlier = entry->constant;
        if (earlier && !label_equal(earlier->label, deps.items[i]->label))
            return ctx_fail(
                ctx, attr, err, "%s and %s are both values of %s, which can have only one",
                label_cstr(earlier->label), label_cstr(deps.items[i]->label), label_cstr(setting));
        entry->constant = deps.items[i];
        list_append(ctx->heap, *list, info);
    }
    return true;
}

/* ---- constraint_setting ---- */

enum { SETTING_DEFAULT, SETTING_ATTR_COUNT };

/* The default depends on its setting, so it cannot be a dependency in turn. */
static const AttrDef constraint_setting_attrs[SETTING_ATTR_COUNT] = {
    [SETTING_DEFAULT] =
        {"default_constraint_value", ATTR_LABEL, ATTR_FIXED | ATTR_NO_DEP,
         .doc = "The value of a platform that lists none. It must be in this package."},
};

static bool constraint_setting_analyse(RuleContext *ctx, Diag *err)
{
    Label initial = NO_LABEL;
    if (value_as_label(ctx_attr(ctx, SETTING_DEFAULT), &initial)) {
        if (!package_id_equal(label_package(initial), label_package(ctx->label)))
            return ctx_fail(ctx, SETTING_DEFAULT, err,
                            "%s must be in the same package as its setting", label_cstr(initial));
        if (!load_target(ctx->in.task, initial, err))
            return diag_locate(err,
                               rule_attr_loc(ctx->in.task, ctx->in.rule, SETTING_DEFAULT, initial));
    }
    ctx_provide(ctx, constraint_setting_info_new(ctx->heap, ctx->label, initial));
    return true;
}

const RuleDef constraint_setting_rule = {
    .name = "constraint_setting",
    .attrs = constraint_setting_attrs,
    .attr_count = SETTING_ATTR_COUNT,
    .flags = RULE_NO_PLATFORM | RULE_MANUAL,
    .provides = &constraint_setting_info_provider,
    .analyse = constraint_setting_analyse,
    .doc = "A way in which platforms differ, such as their operating system.",
};

/* ---- constraint_value ---- */

enum { VALUE_SETTING, VALUE_ATTR_COUNT };

static const AttrDef constraint_value_attrs[VALUE_ATTR_COUNT] = {
    [VALUE_SETTING] = {"constraint_setting", ATTR_LABEL, ATTR_MANDATORY | ATTR_FIXED,
                       .provider = &constraint_setting_info_provider,
                       .doc = "The setting that this is a value of."},
};

static bool constraint_value_analyse(RuleContext *ctx, UNUSED Diag *err)
{
    Value setting =
        configured_provider(ctx_dep(ctx, VALUE_SETTING), &constraint_setting_info_provider);
    ctx_provide(ctx, constraint_value_info_new(ctx->heap, ctx->label, setting));
    return true;
}

const RuleDef constraint_value_rule = {
    .name = "constraint_value",
    .attrs = constraint_value_attrs,
    .attr_count = VALUE_ATTR_COUNT,
    .flags = RULE_NO_PLATFORM | RULE_MANUAL,
    .provides = &constraint_value_info_provider,
    .analyse = constraint_value_analyse,
    .doc = "One value of a constraint_setting.",
};

/* ---- platform ---- */

enum {
    PLATFORM_CONSTRAINTS,
    PLATFORM_PARENTS,
    PLATFORM_EXEC_PROPERTIES,
    PLATFORM_REMOTE_PROPERTIES,
    PLATFORM_FLAGS,
    PLATFORM_REQUIRED_SETTINGS,
    PLATFORM_ATTR_COUNT
};

static const AttrDef platform_attrs[PLATFORM_ATTR_COUNT] = {
    [PLATFORM_CONSTRAINTS] = {"constraint_values", ATTR_LABEL_LIST,
                              .provider = &constraint_value_info_provider,
                              .doc =
                                  "What holds on the platform: at most one value of each setting."},
    [PLATFORM_PARENTS] =
        {"parents", ATTR_LABEL_LIST, .provider = &platform_info_provider,
         .doc = "One platform whose constraints and properties this one starts from."},
    [PLATFORM_EXEC_PROPERTIES] = {"exec_properties", ATTR_STRING_DICT,
                                  .doc =
                                      "For remote execution. An empty value removes the parent's."},
    [PLATFORM_REMOTE_PROPERTIES] = {"remote_execution_properties", ATTR_STRING,
                                    .doc =
                                        "An older form of exec_properties, for remote execution."},
    [PLATFORM_FLAGS] = {"flags", ATTR_STRING_LIST, ATTR_REFUSED,
                        .doc = "Flags to set when this is the target platform."},
    [PLATFORM_REQUIRED_SETTINGS] = {"required_settings", ATTR_LABEL_LIST, ATTR_REFUSED,
                                    .doc = "Conditions for running actions on this platform."},
};

static Value merged_constraints(RuleContext *ctx, const Configured *parent, Value own)
{
    Value all = dict_new(ctx->heap);
    Value setting, value;
    for (size_t at = 0; parent && dict_next(platform_constraints(parent), &at, &setting, &value);)
        dict_set(ctx->heap, all, setting, value);
    ValueSpan infos = sequence_items(own);
    for (size_t i = 0; i < infos.count; i++)
        dict_set(ctx->heap, all, label_value(constraint_value_setting(infos.items[i])),
                 label_value(info_label(infos.items[i])));
    return all;
}

static Value merged_properties(RuleContext *ctx, const Configured *parent)
{
    Value own = ctx_attr(ctx, PLATFORM_EXEC_PROPERTIES);
    Value all = dict_new(ctx->heap);
    Value key, value;
    for (size_t at = 0; parent && dict_next(platform_exec_properties(parent), &at, &key, &value);) {
        if (!value_is_set(dict_get(own, key)))
            dict_set(ctx->heap, all, key, value);
    }
    for (size_t at = 0; dict_next(own, &at, &key, &value);) {
        if (value_truth(value))
            dict_set(ctx->heap, all, key, value);
    }
    return all;
}

static bool platform_analyse(RuleContext *ctx, Diag *err)
{
    DepList parents = ctx_deps(ctx, PLATFORM_PARENTS);
    if (parents.count > 1)
        return ctx_fail(ctx, PLATFORM_PARENTS, err, "a platform can have only one parent");
    const Configured *parent = parents.count ? parents.items[0] : NULL;
    Value own;
    if (!ctx_constraints(ctx, PLATFORM_CONSTRAINTS, &own, err))
        return false;
    ctx_provide(ctx, platform_info_new(ctx->heap, ctx->label, merged_constraints(ctx, parent, own),
                                       merged_properties(ctx, parent)));
    return true;
}

const RuleDef platform_rule = {
    .name = "platform",
    .attrs = platform_attrs,
    .attr_count = PLATFORM_ATTR_COUNT,
    .flags = RULE_NO_PLATFORM | RULE_MANUAL,
    .provides = &platform_info_provider,
    .analyse = platform_analyse,
    .doc = "A machine to build for or on, as a set of constraint values.",
};
