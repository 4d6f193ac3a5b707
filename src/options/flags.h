/* The table of flags. Each row of flags/AREA.def is
 *
 *     FLAG(ID, "name", 'short or 0', TYPE, "default", COMMANDS, EFFECT, "choices", "help")
 *
 * and parsing, `help`, spelling hints and configurations all read it. The default of a list, or
 * of a flag that is unset unless given, is NULL. `choices` is for F_CHOICE: "fastbuild|dbg|opt".
 * Choices that start with "true|false" make a switch, which also takes --NAME and --noNAME.
 */
#ifndef THYME_OPTIONS_FLAGS_H
#define THYME_OPTIONS_FLAGS_H

#include "base/diag.h"

typedef enum {
    F_BOOL,
    F_TRISTATE, /* auto, yes or no; also --noNAME */
    F_INT,
    F_STRING,
    F_CHOICE,
    F_LABEL,
    F_COMMA_LIST,        /* "a,b"; the last use wins */
    F_REPEATED,          /* each use adds one item */
    F_REPEATED_COMMA,    /* each use adds "a,b" */
    F_REPEATED_PAIR,     /* each use adds one NAME=VALUE */
    F_REPEATED_VARIABLE, /* each use adds one NAME or NAME=VALUE */
} FlagType;

/* Where a flag is taken. A command also takes the flags of those it inherits from. */
enum {
    IN_STARTUP = 1 << 0,
    IN_ALL = 1 << 1,     /* every command */
    IN_LOADING = 1 << 2, /* every command that reads packages */
    IN_BUILD = 1 << 3,
    IN_RUN = 1 << 4,
    IN_QUERY = 1 << 5,
    IN_CQUERY = 1 << 6,
    IN_AQUERY = 1 << 7,
    IN_CLEAN = 1 << 8,
    IN_INFO = 1 << 9,
    IN_HELP = 1 << 10,
    IN_VERSION = 1 << 11,
    IN_FETCH = 1 << 12,
    IN_MOD = 1 << 13,
    IN_TOOLS = 1 << 14, /* the commands that Bazel lacks */
    IN_WHEEL = 1 << 15,
    IN_CONFIGURE = 1 << 16,
};

typedef enum {
    AFFECTS_RUN,    /* only how a plan is run or shown */
    AFFECTS_PLAN,   /* loading or analysis: a change needs another plan */
    AFFECTS_CONFIG, /* likewise, and select() and transitions see it */
} FlagEffect;

typedef enum {
#define FLAG(id, ...) FLAG_##id,
#include "options/flags/all.def"
#undef FLAG
    FLAG_COUNT
} FlagId;

typedef struct {
    const char *name;
    char short_name;
    FlagType type;
    const char *default_text;
    uint32_t commands;
    FlagEffect effect;
    const char *choices, *help;
} Flag;

const Flag *flag_info(FlagId id);
bool flag_find(Str name, FlagId *out); /* by its long name, with no dashes */
bool flag_find_short(char letter, FlagId *out);
bool flag_is_list(FlagId id);
bool flag_accumulates(FlagId id); /* each use adds items, rather than replacing them */
bool flag_is_switch(FlagId id);   /* --NAME and --noNAME are complete */

/* How `help` shows the value: "NUMBER", or the choices as "a|b". Empty for a bool. */
const char *flag_value_form(FlagId id);

/* Reads Bazel's spellings: true, yes, 1, false, no, 0, and their first letters. */
bool flag_parse_bool(Str text, bool *out);

/* Checks one use's text, and appends its items in canonical form: "true" or "false" for a bool,
 * "auto", "yes" or "no" for a tristate. The error has no place. */
MUST_USE bool flag_parse(Arena *arena, FlagId id, Str text, StrList *items, Diag *err);

#endif
