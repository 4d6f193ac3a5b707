/* What may stand at the end of a command line: the answer of `help complete`, which the scripts
 * in share/ hand to the shell.
 *
 * Labels come from folders and from the text of BUILD files. So a press of Tab waits for no lock
 * and runs none of a workspace's code, but knows only the names that are written out. */
#ifndef THYME_CLI_COMPLETION_H
#define THYME_CLI_COMPLETION_H

#include "cli/invocation.h"

/* `words` follow the program's name, and the last is the one to complete. Appends a line for each
 * word that starts with that one. A command or flag is followed by a tab and its description. */
void completion_add(Buf *out, const Layout *layout, StrList words);

#endif
