/* The providers of `platform_common` and `config_common`. All their instances are structs. */
#ifndef THYME_ANALYSIS_PROVIDERS_H
#define THYME_ANALYSIS_PROVIDERS_H

#include "analysis/configured.h"
#include "load/load.h"

extern const Provider toolchain_info_provider;          /* any fields */
extern const Provider template_variable_info_provider;  /* variables: a dict of strings */
extern const Provider feature_flag_info_provider;       /* value: a string */
extern const Provider constraint_setting_info_provider; /* label, default_constraint_value, ... */
extern const Provider constraint_value_info_provider;   /* label, constraint */
extern const Provider platform_info_provider;           /* label, constraints, exec_properties */
extern const Provider toolchain_type_info_provider;     /* type_label */

Value template_variable_info_new(Heap *heap, Value variables);
Value feature_flag_info_new(Heap *heap, Value value);

/* Whether the platform lists the constraint_value. The label is its own, not an alias's:
 * "@@platforms//os:osx". */
bool platform_has_constraint(const Configured *platform, Label constraint_value);

/* Whether a ConstraintValueInfo holds on the platform, if only as its setting's default. */
bool platform_satisfies(const Configured *platform, Value constraint_value_info);

/* Defines `platform_common` and `config_common`. */
void providers_install(Loader *loader);

#endif
