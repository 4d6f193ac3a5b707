/* Bazel's version numbers and releases. Only the numbers of an Era are read or written here. */
#ifndef THYME_ERA_VERSION_H
#define THYME_ERA_VERSION_H

#include "era/era.h"

int era_compare(const Era *a, const Era *b); /* -1, 0 or 1 */

/* X.Y or X.Y.Z, which "rc1" or "-pre..." may follow. */
bool era_parse_numbers(Str text, Era *out);

/* Bazelisk's forms, from 0.15 to 9: also X, X.x and X.* for the last release of X, after FORK/. */
bool era_parse(Str text, Era *out);

/* The last release of each series, oldest first. A series is a major version, or 0.Y. */
const Era *era_last_releases(size_t *count);

bool era_same_series(const Era *a, const Era *b);

#endif
