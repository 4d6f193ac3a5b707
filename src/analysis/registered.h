/* The registered toolchains and execution platforms of a configuration, by falling priority: those
 * of the --extra_ flag, then those of the workspace. */
#ifndef THYME_ANALYSIS_REGISTERED_H
#define THYME_ANALYSIS_REGISTERED_H

#include "analysis/config.h"
#include "load/package.h"

/* Set the first four members, and call registered_next until it gives NULL. */
typedef struct {
    Task *task;
    const Config *config;
    bool platforms; /* rather than toolchains */
    Label type;     /* registrations that are known to lack this toolchain type are not loaded */

    size_t next_pattern, next_target;
    const struct Expansion *expansion;
    Loc loc; /* of the registration that the last target came from */
} RegisteredWalk;

/* A wildcard yields only rules of the right kind; a plain label yields whatever it names. */
MUST_USE bool registered_next(RegisteredWalk *walk, const Target **target, Diag *err);

#endif
