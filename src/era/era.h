/* Which Bazel version Thyme behaves as. Code asks for a difference by name and never compares
 * versions, so that era.def lists them all. */
#ifndef THYME_ERA_ERA_H
#define THYME_ERA_ERA_H

#include "base/diag.h"

/* Tables name the row that an entry needs. One that names none has ERA_ALWAYS. */
typedef enum {
    ERA_ALWAYS,
#define ERA(name, from, until, doc) ERA_##name,
#include "era/era.def"
    ERA_FEATURE_COUNT
} EraFeature;

typedef struct {
    uint16_t major, minor, patch;
    Str reason;     /* why this version was chosen */
    Loc chosen_at;  /* the pin, rc line or bound that chose it, if a file did */
    Str moving_pin; /* such as "latest", if one was passed over on the way */
    bool is_flipped[ERA_FEATURE_COUNT];
} Era;

bool era_has(const Era *era, EraFeature feature);
void era_set(Era *era, EraFeature feature, bool holds); /* whatever the version says */
Str era_version(Arena *arena, const Era *era);          /* "7.7.1" */

bool era_find_feature(Str name, EraFeature *out); /* "DEPSET_UNION" */

/* The flag that overrides the row, or NULL. `turns_on` says what the flag does if it is true. */
const char *era_feature_flag(EraFeature feature, bool *turns_on);

/* For an error that comes of the row holding, or not holding. Adds notes on which versions differ,
 * which was chosen and why, and how to get the other behaviour. Returns false. */
bool era_explain(const Era *era, EraFeature feature, Diag *err);

#endif
