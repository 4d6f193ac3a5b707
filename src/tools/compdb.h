/* A plan's compile commands, in the JSON form that clangd and clang-tidy read. */
#ifndef THYME_TOOLS_COMPDB_H
#define THYME_TOOLS_COMPDB_H

#include "base/layout.h"
#include "plan/plan.h"

/* Has one entry for each source: of its commands, the first that is not for a tool. `count` is
 * the number of entries. */
MUST_USE bool compdb_write(const Plan *plan, const Layout *layout, Buf *out, size_t *count,
                           Diag *err);

#endif
