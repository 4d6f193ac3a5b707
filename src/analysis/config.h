/* A configuration: the values of all AFFECTS_CONFIG flags and of Starlark build settings.
 * Configurations are interned and immutable, so they compare by address. */
#ifndef THYME_ANALYSIS_CONFIG_H
#define THYME_ANALYSIS_CONFIG_H

#include "base/label.h"
#include "options/options.h"
#include "starlark/value.h"

typedef struct Config Config;

uint32_t config_id(const Config *config); /* small and dense; depends on thread timing */
bool config_is_exec(const Config *config);

/* An exec configuration has the --host_ flags' values in their plain counterparts: each flag
 * "host_NAME" of the table replaces "NAME", so no code lists them. */
bool config_bool(const Config *config, FlagId id);
Str config_string(const Config *config, FlagId id);
StrList config_list(const Config *config, FlagId id);

/* The first label of a flag that holds labels, or NO_LABEL. A configuration keeps those flags
 * with canonical names. --platforms and --host_platform always have one. */
bool flag_holds_labels(FlagId id);
Label config_label(const Config *config, FlagId id);

Value config_build_setting(const Config *config, Label setting); /* unset if at its default */

Str config_name(const Config *config);         /* "k8-opt" */
Str config_checksum(const Config *config);     /* hex, the same in every run */
Str config_bin_dir(const Config *config);      /* "bazel-out/k8-opt/bin" */
Str config_genfiles_dir(const Config *config); /* the same, but in old eras */
Str config_testlogs_dir(const Config *config); /* "bazel-out/k8-opt/testlogs" */

/* A frozen dict of the Make variables that need no toolchain: BINDIR, TARGET_CPU, --define... */
Value config_make_variables(const Config *config);

/* A frozen list for actions with use_default_shell_env: "NAME=VALUE", or "NAME" to inherit. */
Value config_action_env(const Config *config);

#endif
