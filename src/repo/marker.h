/* A marker vouches for a folder of the output base: it is removed before the folder is touched,
 * and written when the folder is whole. It lies beside the folder, as @NAME.marker:
 *
 *     thyme-marker 2 local|kept DEFINITION
 *     the lines of inputs.h
 *     end CHECKSUM
 *
 * A plan is sealed with the markers that it was made from, so it is not used once another request
 * has changed one of its folders. */
#ifndef THYME_REPO_MARKER_H
#define THYME_REPO_MARKER_H

#include "repo/inputs.h"

typedef struct {
    Str dir;
    Fingerprint definition; /* all that is known before the folder is made */
    bool local;             /* whether marker_void_local voids it */
} Marker;

/* A path beside the folder that no repository can have: "DIR/../@NAME.suffix". */
Str marker_sibling(Arena *arena, Str dir, const char *suffix);

/* Whether the folder is whole and up to date. If so, the marker becomes a fact. */
bool marker_holds(Task *task, const Marker *marker);

/* Whether the folder is whole, up to date or not. */
bool marker_exists(Task *task, Str dir);

/* Removes the marker, and then the folder. */
MUST_USE bool marker_clear(Task *task, Str dir, Diag *err);

/* Declares the folder whole. `inputs` is the text of an Inputs, and may be empty. */
MUST_USE bool marker_write(Task *task, const Marker *marker, Str inputs, Diag *err);

MUST_USE bool marker_void_local(const Layout *layout, Diag *err);

#endif
