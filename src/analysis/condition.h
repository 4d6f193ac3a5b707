/* The keys of select(), and a toolchain's target_settings: whether a config_setting or a
 * constraint_value holds in a configuration. */
#ifndef THYME_ANALYSIS_CONDITION_H
#define THYME_ANALYSIS_CONDITION_H

#include "analysis/configured.h"

typedef struct {
    const Configured *target;
    Str mismatch;  /* one reason why it does not hold; empty if it does */
    StrList terms; /* all that it demands, each spelled in one way */
} Condition;

/* The node's result is a Condition. */
NodeKey condition_key(Label label, const Config *config);

/* Whether `a` demands all that `b` does, and more. */
bool condition_refines(const Condition *a, const Condition *b);

#endif
