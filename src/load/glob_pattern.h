/* The patterns of glob(): `*` within a part of a path, and `**` for any number of parts. */
#ifndef THYME_LOAD_GLOB_PATTERN_H
#define THYME_LOAD_GLOB_PATTERN_H

#include "base/diag.h"

/* The error has no place. */
MUST_USE bool glob_pattern_check(Str pattern, Diag *err);

/* One part of a pattern against one name. As in Bazel, a name that starts with a dot matches only
 * `*`, `**` and parts that start with a dot. */
bool glob_part_matches(Str part, Str name);

bool glob_pattern_matches(Str pattern, Str path);

/* The same for a pattern in `exclude`, where Bazel lets the star that follows a `**` match the
 * dot of a hidden file too. */
bool glob_exclusion_matches(Str pattern, Str path);

#endif
