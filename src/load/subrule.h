/* subrule(): a function for rules and aspects that brings its own dependencies and toolchains. */
#ifndef THYME_LOAD_SUBRULE_H
#define THYME_LOAD_SUBRULE_H

#include "load/host.h"

struct Subrule {
    Object header;
    Sym name;
    Label file;
    Value implementation;
    AttrList attrs;
    ExecGroup needs; /* its toolchains */
    SubruleList subrules;
};

/* Reads the argument `subrules` of a rule or an aspect. What they and their own subrules need is
 * added to `attrs` and to the default group. */
MUST_USE bool subrules_attach(Eval *ev, Value sequence, SubruleList *out, AttrList *attrs,
                              ExecGroup *group);

/* The name that a rule has a subrule's attribute under. Starlark sees no such attribute. */
Sym subrule_attr_name(const Subrule *subrule, const Attr *attr);
bool attr_is_of_subrule(const Attr *attr);

/* Analysis supplies what a call does. */
typedef bool (*SubruleRunner)(Eval *ev, const Subrule *subrule, const CallArgs *args,
                              Value *result);
void subrule_set_runner(SubruleRunner runner);

#endif
