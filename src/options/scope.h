/* What each command reads: which lines of an rc file, and which flags. Commands that Thyme lacks
 * are here too, so that their lines in an rc file are not taken for mistakes. */
#ifndef THYME_OPTIONS_SCOPE_H
#define THYME_OPTIONS_SCOPE_H

#include "base/str.h"

typedef struct {
    const char *command;
    const char *sections; /* first words of the rc lines that apply, in the order that they do */
    uint32_t flags;       /* IN_ bits */
    bool collects_faults; /* a faulty flag of an rc file is passed over, and kept for the command */
} CommandScope;

const CommandScope *scope_find(Str command); /* NULL if there is no such command */
const CommandScope *scope_startup(void);

StrList scope_commands(Arena *arena);

#endif
