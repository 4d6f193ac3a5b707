/* What symbolic macros mean to the targets that they declare. */
#ifndef THYME_LOAD_MACRO_H
#define THYME_LOAD_MACRO_H

#include "load/builder.h"

/* One call of a macro. It lasts as long as the process. */
typedef struct MacroScope {
    const struct MacroScope *parent; /* the macro that made the call, or NULL */
    Sym name, kind;
    PackageId home;  /* of the file that defines the macro: its targets count as lying there */
    Loc loc;         /* in the BUILD file */
    Value arguments; /* a list of those that hold labels */
    bool is_finalizer;
} MacroScope;

/* Expands the calls that waited for the BUILD file to end. */
MUST_USE bool macro_run_finalizers(Eval *ev, Builder *builder);

/* Fails the call of `function` if a symbolic macro is running. */
MUST_USE bool macro_check_outside(Eval *ev, const Builder *builder, const char *function);

/* A target whose name is not its macro's, or made from it, loads but cannot be built. */
MUST_USE bool macro_check_name(const Target *target, Diag *err);

/* load_is_visible, for any rule. That of a macro may also use what the macro's caller sees and has
 * passed to it. */
MUST_USE bool macro_is_visible(Task *task, const Target *target, const Target *user, bool *visible,
                               Diag *err);

#endif
