/* Which uses of flags count in the end, and which were overridden by a later one. */
#ifndef THYME_OPTIONS_EFFECTIVE_H
#define THYME_OPTIONS_EFFECTIVE_H

#include "options/parse.h"

/* For each of options_expansion()->uses, the use that decides its setting in the end: itself, or
 * the last one that overrides it. Uses that add up, such as those of --copt, all stand, but of
 * NAME=VALUE items only the last for each name. */
const OptionUse **options_deciding_uses(Arena *arena, const Options *options);

/* The use as a word of a command line: "--copt=-O2", "--nobuild". */
Str option_use_word(Arena *arena, const OptionUse *use);

#endif
