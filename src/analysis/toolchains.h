/* Choosing platforms and toolchains. Each answer is a node, so it is found once for each
 * configuration. Registrations are read in order of priority, and only up to the first match. */
#ifndef THYME_ANALYSIS_TOOLCHAINS_H
#define THYME_ANALYSIS_TOOLCHAINS_H

#include "analysis/rule/context.h"

/* The node's result is the Configured of --platforms, which has a PlatformInfo. */
NodeKey target_platform_key(const Config *config);

typedef struct {
    ResolvedGroup group; /* with its toolchains analysed */
    const Configured *target_platform;
} GroupChoice;

/* The node's result is a GroupChoice. `constraints` are labels that the target adds to the group's
 * exec_compatible_with. `bound` is the platform to take if it will do, or NO_LABEL. */
NodeKey group_key(Arena *scratch, const Config *config, const ExecGroup *group,
                  ValueSpan constraints, Label bound);

#endif
