/* The rules that stand for another target. The analyser answers for them itself, with a copy of
 * that target under their own `written_label`. */
#ifndef THYME_ANALYSIS_ALIAS_H
#define THYME_ANALYSIS_ALIAS_H

#include "load/rule_class.h"

/* The attribute that names the other target, in all three. */
enum { ALIAS_ACTUAL };

extern const RuleDef alias_rule, label_flag_rule, label_setting_rule;

bool rule_class_is_alias(const RuleClass *rule_class);

#endif
