/* The dotted version of a tool or a library, such as 12.9.86. */
#ifndef THYME_PROBE_RELEASE_H
#define THYME_PROBE_RELEASE_H

#include "base/str.h"

enum { RELEASE_MAX_PARTS = 4 };

/* A zeroed one is unknown. */
typedef struct {
    unsigned count;
    unsigned part[RELEASE_MAX_PARTS];
} Release;

/* Takes numbers and dots off the start of `text`. Unknown if it starts with no digit. */
Release release_take(Str *text);

/* Unknown unless all of `text` is a version. */
Release release_parse(Str text);

/* Whether `wanted` is the start of `actual`, by whole parts: 2.1 is not the start of 2.18.3. */
bool release_starts_with(Release actual, Release wanted);

Release release_first(Release release, unsigned count); /* at most that many parts */
int release_compare(Release a, Release b);
Str release_text(Arena *arena, Release release); /* empty if it is unknown */

#endif
