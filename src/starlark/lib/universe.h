/* The names that every file sees. */
#ifndef THYME_STARLARK_LIB_UNIVERSE_H
#define THYME_STARLARK_LIB_UNIVERSE_H

#include "starlark/eval.h"

extern const Builtin collection_functions[], conversion_functions[], depset_functions[];

void universe_define(Scope *scope);

#endif
