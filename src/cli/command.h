/* The table of commands, and the way from a command line to one of them. */
#ifndef THYME_CLI_COMMAND_H
#define THYME_CLI_COMMAND_H

#include "cli/invocation.h"

typedef struct {
    const char *name;
    ExitCode (*run)(Invocation *inv); /* reports its own errors */
    enum { ANYWHERE, IN_WORKSPACE } where;
    const char *arguments, *summary;
} Command;

#define NAMED_COMMAND(text, name, ...) ExitCode command_##name(Invocation *inv);
#include "cli/commands.def"
#undef NAMED_COMMAND

const Command *command_table(size_t *count);
const Command *command_find(Str name, Diag *err);

/* `program` is the path that Thyme was called by, and `words` are its arguments. */
ExitCode command_main(Str program, StrList words);

#endif
