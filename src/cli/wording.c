#include "cli/wording.h"

#include "base/shell.h"

void wording_shell_words(Buf *out, StrList words, const char *separator)
{
    for (size_t i = 0; i < words.count; i++) {
        if (i > 0)
            buf_add(out, str_from(separator));
        shell_quote(out, words.items[i]);
    }
}

void wording_command(Buf *out, const ExecCommand *command, bool word_per_line)
{
    buf_add(out, STR("(cd "));
    shell_quote(out, command->dir);
    buf_add(out, STR(" && \\\n  exec env - \\\n"));
    for (size_t i = 0; i < command->env.count; i++) {
        buf_add(out, STR("    "));
        shell_quote(out, command->env.items[i]);
        buf_add(out, STR(" \\\n"));
    }
    buf_add(out, STR("  "));
    wording_shell_words(out, command->argv, word_per_line ? " \\\n    " : " ");
    buf_add(out, STR(")\n"));
}
