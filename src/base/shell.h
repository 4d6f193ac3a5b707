/* Words as a Bourne shell reads them, or a batch file. */
#ifndef THYME_BASE_SHELL_H
#define THYME_BASE_SHELL_H

#include "base/diag.h"

/* Appends `word` so that a shell reads it back unchanged, in single quotes if it needs them. */
void shell_quote(Buf *out, Str word);

/* Appends text, which has no line end, so that cmd.exe passes it on from a batch file unchanged. */
void shell_escape_for_batch(Buf *out, Str text);

/* Likewise for one argument of a program that splits its line as Microsoft's C runtime does. */
void shell_quote_for_batch(Buf *out, Str word);

/* Appends the words of `text` to `words`, by the quoting rules that Bazel applies to `copts` and
 * `args`. Nothing is expanded. The error has no place. */
MUST_USE bool shell_split(Arena *arena, Str text, StrList *words, Diag *err);

#endif
