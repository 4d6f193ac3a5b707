/* Small pieces of text that several commands print. */
#ifndef THYME_CLI_WORDING_H
#define THYME_CLI_WORDING_H

#include "exec/exec.h"

/* The ending of a noun that follows this number: `"%zu target%s", n, plural(n)`. */
static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Appends the words as a shell reads them back, with `separator` between them. */
void wording_shell_words(Buf *out, StrList words, const char *separator);

/* Appends a command to paste into a shell: "(cd DIR && exec env - NAME=VALUE... ARGV...)". */
void wording_command(Buf *out, const ExecCommand *command, bool word_per_line);

#endif
