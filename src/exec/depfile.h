/* The dependency files that GCC and Clang write, in Make's syntax. */
#ifndef THYME_EXEC_DEPFILE_H
#define THYME_EXEC_DEPFILE_H

#include "base/str.h"

/* Appends the prerequisites of every rule, unescaped. Each ends in NUL. */
void depfile_parse(Arena *arena, Str text, StrList *names);

#endif
