/* Regular expressions as Bazel's flags take them, matched by PCRE2, whose syntax is close to
 * Java's. A compiled one lives as long as the process, and any thread may use it. */
#ifndef THYME_BASE_REGEX_H
#define THYME_BASE_REGEX_H

#include "base/diag.h"

typedef struct Regex Regex;

/* With `whole` the pattern must match all of a text, otherwise any part. The error has no place. */
const Regex *regex_compile(Str pattern, bool whole, Diag *err);
uint32_t regex_group_count(const Regex *regex);

/* These end the process, with an error, if a match takes more steps than PCRE2 allows. */
bool regex_matches(const Regex *regex, Str text);

/* The text with its first match replaced; "$1" is a group. Empty if there is no match. */
Str regex_replace(Arena *arena, const Regex *regex, Str text, Str replacement);

/* "a,+b,-c": a text passes if it has no match of a `-` item, and has one of another item (or
 * there is no other). "\," is a comma within an item. */
typedef struct RegexFilter RegexFilter;

const RegexFilter *regex_filter_compile(Str list, Diag *err);
bool regex_filter_passes(const RegexFilter *filter, Str text);

#endif
