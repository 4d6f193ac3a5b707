/* Making Options from a command line, and what only the command line's own code asks of them. */
#ifndef THYME_OPTIONS_PARSE_H
#define THYME_OPTIONS_PARSE_H

#include "options/expand.h"
#include "options/options.h"

/* A path that is empty is not read. */
typedef struct {
    StrList words; /* after the program's name; they end in NUL and last as long as the process */
    Str workspace, working_dir;
    Str system_rc, home_rc;
    Str use_bazel_version;
    StrList defaults; /* flags that count as if they stood right after the command */
} OptionsInput;

/* With no command in the words, the command is `help`. Warnings go to report(). */
const Options *options_parse(const OptionsInput *input, Diag *err);

/* A copy without the command line's flags that `keep` rejects, and without what their configs
 * brought. The era stays. */
const Options *options_filter(const Options *options,
                              bool (*keep)(void *context, const OptionUse *), void *context,
                              Diag *err);

/* A copy without what `test` lines brought. */
const Options *options_without_tests(const Options *options, Diag *err);

const char *options_command(const Options *options);

/* The command's own, but for `rc`: that of the command which it is asked about. */
const CommandScope *options_scope(const Options *options);

/* Every use of a flag with its origin, the other arguments, and the rc lines that applied. */
const Expansion *options_expansion(const Options *options);

/* All lines of the rc files, also those of other commands and of configs that are not used. */
const Rc *options_rc(const Options *options);

/* Refuses a flag of Bazel's whose final value asks for something that Thyme does not do. Commands
 * that load or build call this; `clean` and `version` work whatever the rc files ask for. */
MUST_USE bool options_check_supported(const Options *options, Diag *err);

#endif
