/* Choosing the Bazel version that a workspace expects. */
#ifndef THYME_ERA_DETECT_H
#define THYME_ERA_DETECT_H

#include "era/era.h"

/* Any of these may be empty. */
typedef struct {
    Str flag; /* --era */
    Loc flag_loc;
    Str variable;  /* USE_BAZEL_VERSION */
    Str workspace; /* the folder that may hold .bazeliskrc and .bazelversion */
} EraHints;

/* Takes the first of the flag, the variable, .bazeliskrc and .bazelversion that names a version,
 * and otherwise 7.7.1. A moving pin such as "latest" names none, and is passed over. */
MUST_USE bool era_detect(const EraHints *hints, Era *out, Diag *err);

/* Warns if this is an era whose differences from Bazel 7 era.def does not hold in full, or
 * if a moving pin was passed over. */
void era_warn_if_partial(const Era *era);

#endif
