/* The graph node that analyses one target in one configuration. Its result is a Configured. */
#ifndef THYME_ANALYSIS_TARGET_H
#define THYME_ANALYSIS_TARGET_H

#include "analysis/configured.h"

extern const NodeKind target_node;

/* In a key's `extra`: the rule's own transition has been applied. The other bits are the id of the
 * execution platform that a toolchain is bound to, or zero. */
#define TARGET_SETTLED (UINT32_C(1) << 31)

static inline NodeKey target_key(Label label, const Config *config)
{
    return (NodeKey){&target_node, label, config_id(config), 0};
}

/* Files and package groups are the same in every configuration. */
NodeKey target_key_of(const Target *target, const Config *config);

bool target_has_transition(const Target *rule);

/* The key of a rule in the configuration that it has after its own transition. */
NodeKey target_key_settled(const Target *rule, const Config *config);

/* Why a target does not fit the target platform. */
typedef struct Incompatibility {
    const Target *target;
    const struct Incompatibility *dependency; /* NULL if the target's own constraints fail */
    Label platform;
    Str missing; /* the constraint values that the platform lacks */
} Incompatibility;

/* A target with no files, providers or actions. */
Configured *configured_blank(const Target *target, const Config *config);

/* A copy that the caller may change before sharing it. */
Configured *configured_copy(const Configured *original);

#endif
