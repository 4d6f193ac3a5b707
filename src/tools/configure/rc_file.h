/* The rc file that `configure` writes. Its lines stand between two marking comments, and all
 * outside them is the user's. */
#ifndef THYME_TOOLS_CONFIGURE_RC_FILE_H
#define THYME_TOOLS_CONFIGURE_RC_FILE_H

#include "tools/finding.h"

/* No quoting carries a line end. */
bool rc_file_can_hold(Str text);

/* The text as part of a word of an rc file, in quotes if it needs them or `always`. */
Str rc_file_quote(Arena *arena, Str text, bool always);

/* Replaces the marked lines, atomically. A file with no marks may be the work of a project's own
 * script: there the lines that `lines` take the place of become comments. */
MUST_USE bool rc_file_update(Str path, StrList lines, Findings *findings, Diag *err);

#endif
