#include "analysis/alias.h"

/* Marks the three as rules that Thyme supports. */
static bool analysed_elsewhere(UNUSED struct RuleContext *ctx, UNUSED Diag *err)
{
    assert(!"an alias has no implementation to run");
    return false;
}

bool rule_class_is_alias(const RuleClass *rule_class)
{
    return rule_class->native && rule_class->native->analyse == analysed_elsewhere;
}

static const AttrDef alias_attrs[] = {
    [ALIAS_ACTUAL] = {"actual", ATTR_LABEL, ATTR_MANDATORY | ATTR_ALLOW_FILES,
                      .doc = "The rule or file that the alias stands for."},
};

static const AttrDef label_setting_attrs[] = {
    [ALIAS_ACTUAL] = {"build_setting_default", ATTR_LABEL,
                      ATTR_MANDATORY | ATTR_ALLOW_FILES | ATTR_FIXED,
                      .doc = "The target that it stands for, unless it is set to another."},
};

const RuleDef alias_rule = {
    .name = "alias",
    .attrs = alias_attrs,
    .attr_count = ARRAY_LEN(alias_attrs),
    .analyse = analysed_elsewhere,
    .doc = "Another name for a target.",
};

const RuleDef label_flag_rule = {
    .name = "label_flag",
    .attrs = label_setting_attrs,
    .attr_count = ARRAY_LEN(label_setting_attrs),
    .analyse = analysed_elsewhere,
    .doc = "An alias whose target the command line or a transition can change.",
};

const RuleDef label_setting_rule = {
    .name = "label_setting",
    .attrs = label_setting_attrs,
    .attr_count = ARRAY_LEN(label_setting_attrs),
    .analyse = analysed_elsewhere,
    .doc = "An alias whose target a transition can change.",
};
