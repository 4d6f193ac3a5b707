/* Fixes that change the flags of an rc file. Each sets the finding's sentence and the line to
 * paste. `lead` is another way out that the sentence names first, such as "rebuild it, or ". */
#ifndef THYME_TOOLS_DOCTOR_FIXES_H
#define THYME_TOOLS_DOCTOR_FIXES_H

#include "tools/doctor/exam.h"

/* Puts `word` in place of the flag at `at` and its value; an empty one removes them. `at` is no
 * place for a flag of the command line. */
void fix_replace_flag(Finding *finding, const char *lead, Loc at, Str word);

/* Gives the use another value, or with an empty one removes it. */
void fix_change_use(Finding *finding, const char *lead, const OptionUse *use, Str value);

/* Adds `build --FLAG=VALUE` to the workspace's .bazelrc. */
void fix_add_flag(const Exam *exam, Finding *finding, const char *lead, const char *flag,
                  Str value);

/* Gives a variable of repository rules a value, where it was set, or else in .bazelrc. */
void fix_set_variable(const Exam *exam, Finding *finding, const char *lead, const char *name,
                      Str value);

#endif
