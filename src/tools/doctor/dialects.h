/* The flags of GCC and of Microsoft's compiler, each in the other's words. */
#ifndef THYME_TOOLS_DOCTOR_DIALECTS_H
#define THYME_TOOLS_DOCTOR_DIALECTS_H

#include "base/str.h"

/* The counterpart, or empty if there is none. */
Str dialect_for_msvc(Arena *arena, Str gcc_flag);
Str dialect_for_gcc(Arena *arena, Str msvc_flag);

typedef enum { MSVC_TAKES, MSVC_IGNORES, MSVC_STOPS } MsvcVerdict;

/* What cl.exe does with a flag, by its documentation. It reads `-` as `/`. */
MsvcVerdict dialect_cl_verdict(Str flag);

/* Whether a linker flag is one of GCC's that link.exe and lld-link pass over. */
bool dialect_is_gcc_link_flag(Str flag);

#endif
