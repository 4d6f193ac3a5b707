/* Which features and action configs are on, given those that are asked for. */
#ifndef THYME_CC_TOOLCHAIN_SELECTION_H
#define THYME_CC_TOOLCHAIN_SELECTION_H

#include "cc/toolchain/model.h"

/* One bool for each of the configuration's selectables. One is on if it is requested, enabled by
 * default or implied by one that is on, and if all that it implies and some set that it requires
 * are on. Names that the configuration lacks are passed over. The error has no place. */
const bool *cc_selection_make(Arena *arena, const CcConfig *config, StrList requested,
                              StrList unsupported, Diag *err);

bool cc_selection_has(const CcConfig *config, const bool *on, Str name);
bool cc_selection_passes(const CcConfig *config, const bool *on, FeatureTests tests);

#endif
