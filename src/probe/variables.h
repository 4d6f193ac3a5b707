/* The variables that steer a search of this machine, each with the place that set it, so that an
 * error can point there. The caller gathers them from the environment, rc files or flags. */
#ifndef THYME_PROBE_VARIABLES_H
#define THYME_PROBE_VARIABLES_H

#include "base/diag.h"

typedef struct {
    Str name, value;
    Loc loc;  /* of an rc line, or no place */
    Str flag; /* the flag that stood for it, with its dashes, or empty */
} Variable;

typedef VEC(Variable) Variables;

Variables variables_of_environment(Arena *arena);

/* The last of that name, or NULL if there is none or its value is empty. */
const Variable *variable_find(const Variables *variables, const char *name);

Str variables_value(const Variables *variables, const char *name); /* empty if unset */

/* "NAME=VALUE", or "--flag=VALUE": as the user gave it. */
Str variable_text(Arena *arena, const Variable *variable);

#endif
