/* The rules that need no compiler: genrule, filegroup, test_suite, and those for the shell and
 * Python. */
#ifndef THYME_RULES_PLAIN_H
#define THYME_RULES_PLAIN_H

#include "load/load.h"

void plain_rules_install(Loader *loader);

extern const RuleDef genrule_rule, filegroup_rule, test_suite_rule;
extern const RuleDef sh_library_rule, sh_binary_rule, sh_test_rule;

#endif
