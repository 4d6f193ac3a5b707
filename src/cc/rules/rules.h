/* The built-in C++ rules. */
#ifndef THYME_CC_RULES_RULES_H
#define THYME_CC_RULES_RULES_H

#include "cc/toolchain/toolchain.h"

extern const RuleDef cc_library_rule, cc_binary_rule, cc_test_rule, cc_import_rule,
    cc_shared_library_rule;
extern const RuleDef cc_toolchain_rule, cc_toolchain_alias_rule, cc_toolchain_suite_rule;

/* Of a cc_toolchain that has no toolchain_config; otherwise NULL. */
const ToolchainParts *cc_toolchain_parts_of(const Configured *target);

/* Structs with target_label, stripped_file, unstripped_file and dwp_file. */
extern const Provider debug_package_info_provider;

#endif
