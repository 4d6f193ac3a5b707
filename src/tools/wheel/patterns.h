/* The patterns of --include and --exclude. `*` and `?` stay within one part of a path, and `**`
 * stands for any number of parts. A pattern with no `/` before its end matches in any folder, and
 * one that matches a folder matches all below it. Only one that starts with `@` matches the files
 * of other repositories. */
#ifndef THYME_TOOLS_WHEEL_PATTERNS_H
#define THYME_TOOLS_WHEEL_PATTERNS_H

#include "base/regex.h"
#include "options/options.h"

typedef struct {
    Str text;
    bool is_anchored;
    Str start; /* of an anchored one: its parts before the first wildcard */
    const Regex *regex;
    bool has_matched;
} PathPattern;

typedef VEC(PathPattern) PathPatterns;

MUST_USE bool patterns_read(const Options *options, FlagId flag, PathPatterns *out, Diag *err);

/* Sets `has_matched` of each that does. */
bool patterns_match(PathPatterns *patterns, Str path);

#endif
