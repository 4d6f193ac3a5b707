/* What the options and the environment say to repositories. */
#ifndef THYME_REPO_SETTINGS_H
#define THYME_REPO_SETTINGS_H

#include "load/load.h"

/* A variable as repository rules see it: --repo_env, else --action_env, else the user's own. */
bool settings_getenv(Task *task, Str name, Str *value);

/* All of them, as a dict. This records no fact. */
Value settings_environment(Task *task, Heap *heap);

/* A path in a flag, made absolute: it may start with %workspace% or ~, and is otherwise relative
 * to `base`. */
Str settings_path(Task *task, Arena *arena, Str text, Str base);

/* The path that the last NAME=PATH of the flag gives for the repository. Empty for none. */
Str settings_repo_path(Task *task, Arena *arena, FlagId flag, Sym repo);

/* The value of a flag that is a positive decimal factor. */
MUST_USE bool settings_factor(Task *task, FlagId flag, double *factor, Diag *err);

#endif
