/* Filling in a RuleClass from tables of attributes. */
#ifndef THYME_LOAD_RULE_TABLE_H
#define THYME_LOAD_RULE_TABLE_H

#include "load/host.h"

/* Gives the class its own attributes and then the common ones that its flags and kind call for.
 * An own attribute takes the place of a common one of the same name. */
void rule_class_set_attrs(RuleClass *rule_class, AttrList own);

/* Whether a Starlark rule with these flags has a common attribute that it may not redefine. */
bool rule_attr_is_reserved(Sym name, uint32_t rule_flags);

/* What BUILD files call. Its class is made on first use. */
Value builtin_rule_new(const RuleDef *def);
const RuleClass *builtin_rule_class(Value rule); /* NULL for any other value */

#endif
