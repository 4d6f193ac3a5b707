/* --cpu, the older way to name a target. It names output folders, and many select()s still test
 * it, so it follows --platforms unless the user gives it. */
#ifndef THYME_ANALYSIS_CPU_H
#define THYME_ANALYSIS_CPU_H

#include "analysis/config_edit.h"
#include "analysis/configured.h"

Str host_cpu_name(void); /* "k8" */

bool platform_is_windows(const Configured *platform); /* false for NULL */

/* Sets --cpu to the name of the draft's platform, or this machine's if Thyme has none for it. A
 * platform that cannot be analysed is left for the targets that need it to report. */
MUST_USE bool cpu_follow_platform(Task *task, ConfigDraft *draft, Diag *err);

/* The same, if the platform differs from that of `before`, and --cpu followed it there. */
MUST_USE bool cpu_follow_transition(Task *task, const Config *before, ConfigDraft *draft,
                                    Diag *err);

#endif
