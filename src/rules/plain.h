/* The rules that need no toolchain: genrule, filegroup, test_suite, and those for the shell and
 * Python. */
#ifndef THYME_RULES_PLAIN_H
#define THYME_RULES_PLAIN_H

#include "load/load.h"

void plain_rules_install(Loader *loader);

extern const RuleDef test_suite_rule;

#endif
