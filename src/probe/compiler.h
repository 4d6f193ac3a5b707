/* C compilers, as they describe themselves through their predefined macros. Nothing is compiled. */
#ifndef THYME_PROBE_COMPILER_H
#define THYME_PROBE_COMPILER_H

#include "base/diag.h"
#include "probe/release.h"

typedef enum { COMPILER_GCC, COMPILER_CLANG, COMPILER_MSVC, COMPILER_KIND_COUNT } CompilerKind;

typedef struct {
    Str path;
    CompilerKind kind;
    Release release; /* 12.2.0; for MSVC the one number of _MSC_VER */
} Compiler;

const char *compiler_kind_name(CompilerKind kind); /* "GCC" */

/* `request` is a path, or a name to look up in `search_path`. Takes GCC and Clang. The error has no
 * place. */
MUST_USE bool compiler_probe(Arena *arena, Str request, Str search_path, Compiler *out, Diag *err);

/* The `#define` lines that the compiler starts with under `flags`. If it refuses the flags, the
 * error holds its first complaint. */
MUST_USE bool compiler_macros(Arena *arena, Str compiler, StrList flags, Str *macros, Diag *err);

/* The number that `#define NAME` gives in C text, through other macros of the same text. */
bool macro_number(Str text, const char *name, int64_t *out);

#endif
