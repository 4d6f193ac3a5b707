/* The libraries of a link that exist before the build, and the C++ ABI of a compile. */
#ifndef THYME_TOOLS_DOCTOR_PREBUILT_H
#define THYME_TOOLS_DOCTOR_PREBUILT_H

#include "probe/binary.h"
#include "tools/doctor/exam.h"

typedef struct {
    Str shown;
    Binary binary;
    CxxAbi abi; /* of its own functions; CXX_ABI_EITHER if none shows one, or they show both */
} Prebuilt;

typedef VEC(const Prebuilt *) Prebuilts;

/* Among its inputs, and those that its -l flags find on this machine. */
Prebuilts prebuilts_of_link(Arena *arena, Exam *exam, ActionId link);

const Prebuilt *prebuilt_read(Exam *exam, Str disk_path); /* NULL if it is no binary */

/* What the command says, or else what the compiler does unasked. CXX_ABI_EITHER for C, and with
 * another library than libstdc++. */
CxxAbi compile_abi(Exam *exam, const Compile *compile);

/* The place of the flag that gives the compile its ABI, or else of its target. */
Loc compile_abi_loc(const Exam *exam, const Compile *compile);

/* Says where the compile's ABI comes from, and offers the line that gives it that of `library`. */
void compile_abi_note(Exam *exam, Finding *finding, const Compile *compile);
void compile_abi_fix(Exam *exam, Finding *finding, const Compile *compile, Str library,
                     CxxAbi wanted);

/* The symbol for people, as the body of a note. */
Str symbol_line(Arena *arena, Str symbol);

#endif
