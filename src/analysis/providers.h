/* The providers of platforms, toolchains and conditions. */
#ifndef THYME_ANALYSIS_PROVIDERS_H
#define THYME_ANALYSIS_PROVIDERS_H

#include "analysis/configured.h"
#include "load/load.h"

/* ---- platform_common and config_common. All their instances are structs. ---- */

extern const Provider toolchain_info_provider;          /* any fields */
extern const Provider template_variable_info_provider;  /* variables: a dict of strings */
extern const Provider feature_flag_info_provider;       /* value: a string */
extern const Provider constraint_setting_info_provider; /* label, has_default_constraint_value */
extern const Provider constraint_value_info_provider;   /* label, constraint */
extern const Provider toolchain_type_info_provider;     /* type_label */

/* label; constraints: a dict from each setting's label to its value's; exec_properties. */
extern const Provider platform_info_provider;

Value template_variable_info_new(Heap *heap, Value variables);
Value feature_flag_info_new(Heap *heap, Value value);
Value toolchain_type_info_new(Heap *heap, Label label);
Value constraint_setting_info_new(Heap *heap, Label label, Label default_value);
Value constraint_value_info_new(Heap *heap, Label label, Value setting_info);
Value platform_info_new(Heap *heap, Label label, Value constraints, Value exec_properties);

Label info_label(Value info); /* the `label` field */
Label constraint_value_setting(Value constraint_value_info);
Label constraint_setting_default(Value constraint_setting_info); /* or NO_LABEL */

Value platform_constraints(const Configured *platform);
Value platform_exec_properties(const Configured *platform); /* a dict of strings */

/* Whether the platform lists the constraint_value. The label is its own, not an alias's:
 * "@@platforms//os:osx". */
bool platform_has_constraint(const Configured *platform, Label constraint_value);

/* Whether a ConstraintValueInfo holds on the platform, if only as its setting's default. */
bool platform_satisfies(const Configured *platform, Value constraint_value_info);

/* Defines `platform_common` and `config_common`. */
void providers_install(Loader *loader);

/* ---- What built-in rules tell the analyser. Starlark has no name for these. ---- */

/* Of a config_setting. Its constraints are left for analysis/condition.h to test, so that the rule
 * needs no platform. */
typedef struct {
    Object header;
    Value terms;       /* a list of strings, one for each flag value that it demands */
    Value mismatch;    /* a string: why one of those does not hold, or empty */
    Value constraints; /* a list of ConstraintValueInfo */
} ConfigMatch;

/* Of a `toolchain` rule. */
typedef struct {
    Object header;
    Label type; /* behind any alias */
    Label implementation;
    Value exec_constraints, target_constraints; /* lists of ConstraintValueInfo */
    Value target_settings;                      /* a list of labels */
    bool follows_target; /* the target platform's constraints are its exec_constraints */
} DeclaredToolchain;

extern const Provider config_match_provider, declared_toolchain_provider;
extern const Type config_match_type, declared_toolchain_type;

/* NULL if it has none. */
const ConfigMatch *configured_config_match(const Configured *configured);
const DeclaredToolchain *configured_declared_toolchain(const Configured *configured);

#endif
