/* Bazel's flags that no code of Thyme reads. Each either has no effect here, or is taken only with
 * the value that describes what Thyme does anyway. foreign.def lists them. */
#ifndef THYME_OPTIONS_FOREIGN_H
#define THYME_OPTIONS_FOREIGN_H

#include "base/diag.h"

typedef struct {
    bool is_fixed;     /* other values are refused; otherwise any is taken, to no effect */
    uint32_t commands; /* IN_ bits */
    const char *reason;
    const char *entries;
} ForeignGroup;

typedef struct {
    const ForeignGroup *group;
    Str name;
    bool is_switch;
    Str values; /* in a fixed group, those that are taken: "a|b" */
} ForeignFlag;

/* Walks the table: `for (ForeignCursor at = {0}; foreign_next(&at, &flag);)`. */
typedef struct {
    size_t next_group;
    Str rest;
} ForeignCursor;

bool foreign_next(ForeignCursor *at, ForeignFlag *out);
bool foreign_find(Str name, ForeignFlag *out);

/* A switch's value is "true" or "false". The error has no place. */
MUST_USE bool foreign_check(const ForeignFlag *flag, Str value, Diag *err);

#endif
