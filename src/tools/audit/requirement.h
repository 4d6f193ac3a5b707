/* Python requirements (PEP 508), as far as checks need them: a name and a range of releases. */
#ifndef THYME_TOOLS_AUDIT_REQUIREMENT_H
#define THYME_TOOLS_AUDIT_REQUIREMENT_H

#include "base/diag.h"
#include "probe/release.h"

/* An unknown end is open. Single excluded versions are not kept, and 5.0rc1 counts as 5.0. */
typedef struct {
    Release low, high; /* `low` is in the range */
    bool has_high;     /* `high` is too */
} ReleaseRange;

typedef struct {
    Str text;
    Loc loc;  /* or no place */
    Str name; /* in lower case, with `-` for `_` and `.` */
    ReleaseRange range;
    Str marker; /* after the semicolon, or empty */
} Requirement;

typedef VEC(Requirement) Requirements;

Requirement requirement_parse(Arena *arena, Str text, Loc loc);

/* Whether it counts only for those who ask for an extra. */
bool requirement_is_optional(const Requirement *requirement);

/* Reads specifiers such as ">=3.20,<5". */
ReleaseRange range_parse(Str specifiers);

ReleaseRange range_meet(ReleaseRange a, ReleaseRange b);
bool range_is_empty(ReleaseRange range);
Str range_text(Arena *arena, ReleaseRange range); /* as specifiers */

#endif
