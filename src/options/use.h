/* Reading one flag, with its value, from a list of words. */
#ifndef THYME_OPTIONS_USE_H
#define THYME_OPTIONS_USE_H

#include "options/flags.h"
#include "options/foreign.h"
#include "options/rc.h"
#include "options/scope.h"

/* The --config that brought a flag in, and those that brought that one in. */
typedef struct ConfigChain {
    Str name;
    Loc named_at;
    unsigned depth; /* 1 if there is no outer one */
    const struct ConfigChain *outer;
} ConfigChain;

typedef enum {
    USE_FLAG,     /* a row of the flag table */
    USE_STARLARK, /* a build setting */
    USE_FOREIGN,  /* a row of foreign.def */
} UseKind;

/* One mention of a flag. */
typedef struct {
    UseKind kind;
    Str name;       /* the long name, or a build setting's label */
    Str value;      /* "true" for a bare switch */
    bool has_value; /* false for a bare --//pkg:setting */
    Loc loc;
    const ConfigChain *config; /* NULL outside any config */
    Str section;               /* the first word of its rc line, such as "build:opt" */
    bool is_for_tests;         /* a `test` line has it, or names a config that does */

    uint32_t commands;   /* IN_ bits of those that take it */
    FlagId id;           /* USE_FLAG */
    ForeignFlag foreign; /* USE_FOREIGN */
} OptionUse;

/* Takes the first word, which starts with a dash, off `words`, and also the second if that is its
 * value. `aliases` maps the names of --flag_alias to labels (Str *). `scope` only guides the hint
 * for a typo. The value is not checked yet, and `config` is left NULL. */
MUST_USE bool use_read(RcWords *words, const CommandScope *scope, const StrMap *aliases,
                       OptionUse *out, Diag *err);

/* Adds a note for each link of the chain, and returns false. */
bool config_chain_note(const ConfigChain *chain, Diag *err);

#endif
