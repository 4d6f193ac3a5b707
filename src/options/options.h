/* The effective options of one invocation: rc files, configs and the command line, resolved.
 * Read-only, and kept for the life of the process. */
#ifndef THYME_OPTIONS_OPTIONS_H
#define THYME_OPTIONS_OPTIONS_H

#include "base/digest.h"
#include "era/era.h"
#include "options/flags.h"

typedef struct Options Options;

/* For tests: options from a command line such as {"build", "-c", "opt", NULL}. No file and no
 * variable is read. options/parse.h has the full form. */
const Options *options_from_words(const char *const *words, Diag *err);

bool options_given(const Options *options, FlagId id);
bool options_bool(const Options *options, FlagId id);
int64_t options_int(const Options *options, FlagId id);
Str options_string(const Options *options, FlagId id); /* canonical; empty if unset */

/* A list flag's items, in order. Any other flag has one item, or none if it is unset. */
StrList options_list(const Options *options, FlagId id);

/* Where the last use stands in an rc file, or no place. */
Loc options_loc(const Options *options, FlagId id);

/* --//pkg:setting=value, in the order given. --no//pkg:setting has the value "false". */
typedef struct {
    Str label;
    Str value;
    bool has_value; /* false for a bare --//pkg:setting */
    Loc loc;
} StarlarkFlag;

const StarlarkFlag *options_starlark_flags(const Options *options, size_t *count);

/* With the rows that flags override. */
const Era *options_era(const Options *options);
bool options_era_has(const Options *options, EraFeature feature);

/* Covers the era, Starlark flags and every flag that affects the plan. */
Fingerprint options_plan_fingerprint(const Options *options);

#endif
