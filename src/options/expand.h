/* Putting rc lines, configs and the command line in the one order in which they apply. */
#ifndef THYME_OPTIONS_EXPAND_H
#define THYME_OPTIONS_EXPAND_H

#include "options/use.h"

enum { MAX_CONFIG_DEPTH = 64, MAX_OPTION_WORDS = 200000 /* from configs, once expanded */ };

typedef VEC(OptionUse) OptionUses;

/* Zero it first. Each call adds to it. */
typedef struct {
    OptionUses uses;   /* a later one overrides an earlier one */
    StrList arguments; /* the words that are not flags */
    RcLines rc_lines;  /* those that were read, in that order */
    VEC(Diag) faults;  /* if the scope collects them */
} Expansion;

/* Reads the flags at the start of `words` as startup flags, and leaves the rest in `words`.
 * With an `rc`, its startup lines come first. */
MUST_USE bool expand_startup(const Rc *rc, RcWords *words, Expansion *out, Diag *err);

/* Reads the command's rc lines and then `words`, with each --config expanded where it stands. */
MUST_USE bool expand_command(const Rc *rc, const CommandScope *scope, RcWords words, Expansion *out,
                             Diag *err);

#endif
