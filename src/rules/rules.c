#include "rules/rules.h"

#include "analysis/alias.h"
#include "rules/configuring.h"
#include "rules/plain.h"
#include "rules/proto.h"

static const RuleDef *const rules[] = {
    &alias_rule,          &label_flag_rule,         &label_setting_rule,
    &config_setting_rule, &constraint_setting_rule, &constraint_value_rule,
    &platform_rule,       &toolchain_type_rule,     &toolchain_rule,
};

void rules_install(Loader *loader)
{
    for (size_t i = 0; i < ARRAY_LEN(rules); i++)
        loader_add_rule(loader, rules[i]);
    plain_rules_install(loader);
    proto_install(loader);
}
