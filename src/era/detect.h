/* Choosing the Bazel version that a workspace expects. */
#ifndef THYME_ERA_DETECT_H
#define THYME_ERA_DETECT_H

#include "era/era.h"

/* Any of these may be empty. */
typedef struct {
    Str flag; /* --era */
    Loc flag_loc;
    Str variable;  /* USE_BAZEL_VERSION */
    Str workspace; /* the folder with the files that state or imply a version */
} EraHints;

/* Takes the first of the flag, the variable, .bazeliskrc and .bazelversion that names a version,
 * then the workspace's bounds, then what its files imply, and otherwise 7.7.1. A moving pin such as
 * "latest" names none, and is passed over. */
MUST_USE bool era_detect(const EraHints *hints, Era *out, Diag *err);

void era_warn_of_moving_pin(const Era *era); /* if one was passed over */

#endif
