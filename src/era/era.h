/* Which Bazel version Thyme behaves as. Code asks for a difference by name and never compares
 * versions, so that era.def lists them all. */
#ifndef THYME_ERA_ERA_H
#define THYME_ERA_ERA_H

#include "base/diag.h"

typedef struct {
    uint16_t major, minor, patch;
    Str reason;     /* why this version was chosen */
    Str moving_pin; /* such as "latest", if one was passed over on the way */
} Era;

typedef enum {
#define ERA(name, from, until, flag, doc) ERA_##name,
#include "era/era.def"
#undef ERA
    ERA_FEATURE_COUNT
} EraFeature;

bool era_has(const Era *era, EraFeature feature);
const char *era_feature_flag(EraFeature feature); /* the flag that overrides it, or NULL */
Str era_version(Arena *arena, const Era *era);    /* "7.7.1" */

#endif
