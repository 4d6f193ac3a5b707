/* `analyze-profile`: where the time of a build went, by the trace that --profile wrote. */
#ifndef THYME_TOOLS_LOGS_PROFILE_SUMMARY_H
#define THYME_TOOLS_LOGS_PROFILE_SUMMARY_H

#include "base/diag.h"

/* Appends the phases, the critical path, the slowest actions and the time of each kind of action.
 */
MUST_USE bool profile_summarize(Str path, Buf *out, Diag *err);

#endif
