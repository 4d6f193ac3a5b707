/* The versions of Bazel that a workspace says it needs. They are found as text, since nothing can
 * be evaluated before the era is known:
 *
 *     configure.py   _TF_MIN_BAZEL_VERSION, _TF_MAX_BAZEL_VERSION, check_bazel_version(...)
 *     WORKSPACE      check_bazel_version_at_least(...), versions.check(...)
 *     MODULE.bazel   bazel_compatibility = [...]
 */
#ifndef THYME_ERA_BOUNDS_H
#define THYME_ERA_BOUNDS_H

#include "era/era.h"

typedef struct {
    Str text; /* the version as written; empty if there is no such bound */
    Era version;
    bool is_exclusive;
    Loc loc;
} EraBound;

typedef struct {
    EraBound lower, upper;
} EraBounds;

/* The highest lower bound and the lowest upper one. Their text lasts as long as the process. */
MUST_USE bool era_read_bounds(Str workspace, EraBounds *out, Diag *err);

/* The bound that the version lies beyond, or NULL. */
const EraBound *era_broken_bound(const EraBounds *bounds, const Era *era);

#endif
