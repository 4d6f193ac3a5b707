/* The names of output folders, as Bazel 7 makes them: CPU-MODE[-SUFFIX][-exec][-ST-HASH].
 * The hash covers every other value that differs from the top-level configuration's (for tools:
 * from what the exec transition makes of that), so two configurations never share a folder. */
#ifndef THYME_ANALYSIS_CONFIG_NAME_H
#define THYME_ANALYSIS_CONFIG_NAME_H

#include "analysis/config_edit.h"

#define DEFAULT_HOST_PLATFORM "@@local_config_platform//:host"

Str config_folder_name(Arena *arena, const Options *options, const ConfigDraft *config,
                       const ConfigDraft *top);

#endif
