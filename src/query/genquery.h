/* The rule that writes a query's result to a file. */
#ifndef THYME_QUERY_GENQUERY_H
#define THYME_QUERY_GENQUERY_H

#include "load/rule_class.h"

extern const RuleDef genquery_rule;

#endif
