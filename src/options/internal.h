/* The layout of Options, shared by the code that fills it and the code that reads it. */
#ifndef THYME_OPTIONS_INTERNAL_H
#define THYME_OPTIONS_INTERNAL_H

#include "options/parse.h"

struct Options {
    const char *command;
    const CommandScope *scope;
    Rc rc;
    Expansion expansion;
    Era era;
    bool lacks_module_file; /* the workspace has no MODULE.bazel */

    /* Set by options_resolve. */
    StrList values[FLAG_COUNT];
    const OptionUse *last_use[FLAG_COUNT];
    VEC(StarlarkFlag) starlark_flags;
};

/* Works out each flag's value from the expansion, in a fresh Options. */
MUST_USE bool options_resolve(Options *options, Diag *err);

/* Then, once the era is chosen, applies the flags that override its rows. */
void options_settle_era(Options *options);

#endif
