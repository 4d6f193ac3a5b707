/* Turning flag groups and variables into a command line. Errors have no place. */
#ifndef THYME_CC_TOOLCHAIN_EXPAND_H
#define THYME_CC_TOOLCHAIN_EXPAND_H

#include "action/action.h"
#include "cc/toolchain/model.h"
#include "cc/toolchain/variables.h"
#include "cc/toolchain/word_filter.h"

typedef VEC(const FlagGroup *) GroupList;
typedef VEC(const EnvEntry *) EnvList;

/* Appends a short recipe: each run of plain words is one shared list, a file stands apart, and a
 * large set stays a set, with a mapper that stands for its flag group. */
MUST_USE bool expand_to_command(GroupList groups, const Variables *variables, WordFilter filter,
                                Command *command, Diag *err);

/* Appends every word. */
MUST_USE bool expand_to_words(Arena *arena, GroupList groups, const Variables *variables,
                              StrList *words, Diag *err);

/* Appends "NAME=VALUE" for each entry that applies. */
MUST_USE bool expand_env(Arena *arena, EnvList entries, const Variables *variables, StrList *env,
                         Diag *err);

#endif
