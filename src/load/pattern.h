/* Target patterns: //a:b, //a:all, //a:*, //a/..., their relative forms, and -PATTERN. */
#ifndef THYME_LOAD_PATTERN_H
#define THYME_LOAD_PATTERN_H

#include "load/package.h"

typedef struct {
    const Target *target;
    bool is_explicit; /* named, rather than matched by a wildcard */
} PatternMatch;

typedef struct {
    VEC(PatternMatch) matches; /* each once, in the patterns' order; a wildcard's sorted by label */
    VEC(Diag) errors;          /* with keep_going */
} PatternResult;

typedef struct {
    PackageId base;   /* the working directory, and the repository whose names are used */
    bool skip_manual; /* wildcards leave out rules that are tagged "manual" */
    bool keep_going;
} PatternOptions;

/* Loads packages on all cores. */
MUST_USE bool pattern_expand(Task *task, Arena *arena, StrList patterns, PatternOptions options,
                             PatternResult *out, Diag *err);

#endif
