#include "rules/plain.h"

#include "rules/python.h"

void plain_rules_install(Loader *loader)
{
    static const RuleDef *const rules[] = {
        &genrule_rule,    &filegroup_rule, &test_suite_rule,
        &sh_library_rule, &sh_binary_rule, &sh_test_rule,
    };
    for (size_t i = 0; i < ARRAY_LEN(rules); i++)
        loader_add_rule(loader, rules[i]);
    python_install(loader);
}
