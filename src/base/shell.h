/* Words as a Bourne shell reads them. */
#ifndef THYME_BASE_SHELL_H
#define THYME_BASE_SHELL_H

#include "base/diag.h"

/* Appends `word` so that a shell reads it back unchanged, in single quotes if it needs them. */
void shell_quote(Buf *out, Str word);

/* Appends the words of `text` to `words`, by the quoting rules that Bazel applies to `copts` and
 * `args`. Nothing is expanded. The error has no place. */
MUST_USE bool shell_split(Arena *arena, Str text, StrList *words, Diag *err);

#endif
