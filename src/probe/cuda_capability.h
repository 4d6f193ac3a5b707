/* CUDA compute capabilities, in each of their spellings. */
#ifndef THYME_PROBE_CUDA_CAPABILITY_H
#define THYME_PROBE_CUDA_CAPABILITY_H

#include "base/diag.h"

/* Each asks for machine code. `7.5` and `compute_75` ask for PTX too, and `sm_75` does not. */
typedef struct {
    unsigned number; /* 75 */
    char suffix;     /* the `a` of sm_90a, or NUL */
    bool with_ptx;
    Str spelling; /* as it was given */
} Capability;

typedef VEC(Capability) Capabilities;

bool capability_parse(Str text, Capability *out);

/* Reads a list with commas. The error has no place. */
MUST_USE bool capabilities_parse(Arena *arena, Str list, Capabilities *out, Diag *err);

/* By number and suffix. */
bool capabilities_have(Capabilities list, Capability wanted);

Str capability_dotted(Arena *arena, Capability capability); /* "7.5" */
Str capability_named(Arena *arena, Capability capability);  /* "sm_75" or "compute_75" */

/* Those with no suffix, as "7.5, 8.0". */
Str capabilities_summary(Arena *arena, Capabilities list);

#endif
