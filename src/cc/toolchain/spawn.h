/* Registering an action that runs one of the toolchain's tools. */
#ifndef THYME_CC_TOOLCHAIN_SPAWN_H
#define THYME_CC_TOOLCHAIN_SPAWN_H

#include "cc/toolchain/features.h"

typedef struct {
    CcAction action;
    const Variables *variables;
    const Regex *nocopts; /* or NULL */
    FileList inputs;
    Value input_set; /* a depset, or unset */

    /* Its mnemonic, message, outputs and header discovery. The rest is filled in. */
    ActionSpec spec;
} CcSpawn;

MUST_USE bool cc_spawn(RuleContext *ctx, const CcFeatures *features, CcSpawn spawn, Diag *err);

/* Registers an action that links `link` to `target`. */
MUST_USE bool cc_symlink(RuleContext *ctx, const char *mnemonic, const File *link,
                         const File *target, Diag *err);

#endif
