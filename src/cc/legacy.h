/* How Starlark saw a C++ target before CcInfo and linker inputs. */
#ifndef THYME_CC_LEGACY_H
#define THYME_CC_LEGACY_H

#include "analysis/rule/context.h"

/* Provides the CcInfo, and in its era the field `cc`. */
void cc_provide_info(RuleContext *ctx, Value info);

extern const Field legacy_linking_fields[]; /* of a LinkingContext */

#endif
