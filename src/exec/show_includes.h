/* The headers that Microsoft's compiler and clang-cl print under /showIncludes, one a line:
 *
 *     Note: including file:  C:\work\a b\c.h
 *
 * The words in front are in the user's display language and code page, and some languages have no
 * second colon. So they are not looked up but learnt, from the first line that ends in a file. */
#ifndef THYME_EXEC_SHOW_INCLUDES_H
#define THYME_EXEC_SHOW_INCLUDES_H

#include "base/str.h"

typedef struct {
    bool (*is_file)(const void *context, Str path);
    const void *context;
} FileTest;

/* Appends each header, with `/` between its parts and a NUL at its end. Returns the other lines,
 * but for the one with `source_name` alone, which Microsoft's compiler always prints. */
Str show_includes_parse(Arena *arena, Str output, Str source_name, FileTest test, StrList *names);

#endif
