/* The DEF file that makes a DLL export all that its objects define, as a shared library does on
 * other systems. */
#ifndef THYME_EXEC_DEF_FILE_H
#define THYME_EXEC_DEF_FILE_H

#include "base/diag.h"

/* `objects` are the paths of COFF objects. The symbols are sorted, and each is there once. */
MUST_USE bool def_file_make(Arena *arena, Str dll_name, StrList objects, Str *text, Diag *err);

#endif
