/* Choosing a version for a workspace that pins none. Private to this folder. */
#ifndef THYME_ERA_INFER_H
#define THYME_ERA_INFER_H

#include "era/era.h"

/* By the bounds that it states, or else by what its files imply, or else the default. */
MUST_USE bool era_infer(Str workspace, Era *out, Diag *err);

#endif
