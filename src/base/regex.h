/* Regular expressions as Bazel's flags take them, matched by PCRE2, whose syntax is close to
 * Java's. A compiled one lives as long as the process, and any thread may use it. */
#ifndef THYME_BASE_REGEX_H
#define THYME_BASE_REGEX_H

#include "base/diag.h"

typedef struct Regex Regex;

/* With `whole` the pattern must match all of a text, otherwise any part. The error has no place. */
const Regex *regex_compile(Str pattern, bool whole, Diag *err);
bool regex_matches(const Regex *regex, Str text);

/* "a,+b,-c": a text passes if it has no match of a `-` item, and has one of another item (or
 * there is no other). "\," is a comma within an item. */
typedef struct RegexFilter RegexFilter;

const RegexFilter *regex_filter_compile(Str list, Diag *err);
bool regex_filter_passes(const RegexFilter *filter, Str text);

#endif
