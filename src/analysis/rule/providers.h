/* The providers that belong to no language. */
#ifndef THYME_ANALYSIS_RULE_PROVIDERS_H
#define THYME_ANALYSIS_RULE_PROVIDERS_H

#include "analysis/configured.h"

extern const Provider default_info_provider;
extern const Provider output_group_info_provider;

/* Structs with `environment`, a dict, and `inherited_environment`, a list. */
extern const Provider run_environment_info_provider;

/* Structs with `requirements`, a dict, and `exec_group`. */
extern const Provider execution_info_provider;

/* As Starlark's `provider in target`, which always holds for DefaultInfo. */
bool configured_has_provider(const Configured *configured, const Provider *provider);

/* A depset, or VALUE_UNSET if it has no such group. */
Value configured_output_group(const Configured *configured, Sym name);

/* Appends the providers that an aspect returned to `view`, a frozen copy of the target that the
 * caller has made and not yet shared. Output groups merge. Fails if both have one provider or one
 * output group; the error has no place. */
MUST_USE bool configured_add_aspect(Configured *view, const Configured *aspect, Diag *err);

#endif
