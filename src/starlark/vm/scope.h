/* Predeclared names, as the resolver sees them: a host's Scope, then the language's own. */
#ifndef THYME_STARLARK_VM_SCOPE_H
#define THYME_STARLARK_VM_SCOPE_H

#include "starlark/eval.h"

/* `scope` may be NULL. */
Value scope_lookup(const Scope *scope, Sym name); /* VALUE_UNSET if absent */
void scope_visible_names(const Scope *scope, Arena *arena, StrList *names);

/* A variable, as in Type.is_variable, whose evaluation fails with `fault`. */
Value scope_failing_variable(const Diag *fault);

#endif
