/* Which targets are instrumented for coverage. */
#ifndef THYME_ANALYSIS_INSTRUMENTATION_H
#define THYME_ANALYSIS_INSTRUMENTATION_H

#include "analysis/selection.h"

/* Where --instrumentation_filter is not given, makes one of the packages of the tests that run, as
 * Bazel does. Call it before any target is analysed. */
void instrumentation_follow_tests(Task *task, Arena *arena, const Config *top,
                                  const Selection *selection);

/* Checks the filter of a configuration that is being made. The error has no place. */
MUST_USE bool instrumentation_check_filter(Str filter, Diag *err);

/* Any thread may ask. `config` is NULL for a source file, which is never instrumented by itself. */
bool instrumentation_covers(const Task *task, const Config *config, const Target *target);

#endif
