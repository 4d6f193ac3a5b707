/* Tests, their tags, and what a test_suite stands for. None of it needs a configuration. */
#ifndef THYME_ANALYSIS_SUITES_H
#define THYME_ANALYSIS_SUITES_H

#include "load/package.h"

typedef VEC(const Target *) TargetList;

bool target_is_test(const Target *target);
bool target_is_suite(const Target *target);

/* Takes the sign off a word of a filter, and returns whether it was a minus. */
bool tag_take_sign(Str *word);

/* Appends the tests that the suite takes, and the suites that it lists. */
MUST_USE bool suite_members(Task *task, Arena *arena, const Target *suite, TargetList *out,
                            Diag *err);

/* Appends its tests and those of the suites in it, each once. */
MUST_USE bool suite_expand(Task *task, Arena *arena, const Target *suite, TargetList *tests,
                           Diag *err);

#endif
