/* An analysed target, or an aspect on one: Starlark's Target. It is frozen, with all in it. */
#ifndef THYME_ANALYSIS_CONFIGURED_H
#define THYME_ANALYSIS_CONFIGURED_H

#include "action/runfiles.h"
#include "analysis/config.h"
#include "load/package.h"

typedef struct Configured {
    Object header;
    Label label;          /* of the actual target, behind any alias */
    Label written_label;  /* as its dependent named it */
    const Target *target; /* the actual one */
    const Config *config; /* NULL for a source file */
    const Aspect *aspect;

    /* DefaultInfo. */
    Value files; /* a depset */
    const Runfiles *default_runfiles, *data_runfiles;
    const File *executable;
    const File *runfiles_tree; /* of an executable rule: with it, a tool can run */

    const Value *providers; /* instances of the others, with those that aspects added */
    size_t provider_count;

    const struct Incompatibility *incompatible; /* if set, the rule was not run */
    const struct Configured *const *deps;       /* all direct ones, each once */
    size_t dep_count;
    const struct RuleProducts *products; /* its actions, output files and facts for the plan */
} Configured;

extern const Type configured_type;

/* VALUE_UNSET if it has none. Not for DefaultInfo. */
Value configured_provider(const Configured *configured, const Provider *provider);

typedef struct {
    const Configured *const *items;
    size_t count;
} DepList;

#endif
