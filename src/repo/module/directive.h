/* What the functions of MODULE.bazel share while one is evaluated. */
#ifndef THYME_REPO_MODULE_DIRECTIVE_H
#define THYME_REPO_MODULE_DIRECTIVE_H

#include "base/map.h"
#include "repo/module/file.h"

typedef struct {
    HostBase base;
    const ModText *text;
    ModFile *file;
    bool takes_dev;    /* whether dev dependencies and overrides count */
    bool has_calls;    /* after which module() is too late */
    unsigned depth;    /* of include() */
    StrMap repo_names; /* each to the Loc that took it */
} ModBuilder;

/* Each table is ended by a row with no name. */
extern const Builtin usage_directives[], override_directives[];

/* Starts a directive: its result is None unless it says otherwise. */
ModBuilder *directive_begin(Eval *ev, Value *result);
Loc directive_loc(const Eval *ev);

/* Whether a directive with this dev_dependency argument counts. */
bool directive_counts(const ModBuilder *builder, Value dev_dependency);

/* A lasting copy of a string argument. Empty if it is unset or None. */
Str directive_string(Value argument);
MUST_USE bool directive_version(Eval *ev, Str text, Str *version);
MUST_USE bool directive_check_repo_name(Eval *ev, Str name);

/* Takes a name under which the module sees a repository, and fails if it is taken. */
MUST_USE bool directive_claim_name(Eval *ev, ModBuilder *builder, Str name);

#endif
