/* Optional instruction sets, named as GCC's -m flags name them: "avx2", "sse4.2", "sve".
 * The compiler is asked, since only it knows what a flag such as -march=skylake turns on. */
#ifndef THYME_PROBE_CPU_H
#define THYME_PROBE_CPU_H

#include "base/diag.h"

/* The sets that code compiled with `flags` may use. */
MUST_USE bool cpu_features_of_flags(Arena *arena, Str compiler, StrList flags, StrList *out,
                                    Diag *err);

/* The sets that this machine has. Fails with a compiler for another machine. */
MUST_USE bool cpu_features_here(Arena *arena, Str compiler, StrList *out, Diag *err);

/* The flag that asks GCC or Clang for all that this machine has. */
const char *cpu_native_flag(void);

#endif
