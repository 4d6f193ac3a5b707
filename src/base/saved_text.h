/* Text files as editors and shells save them. Any thread may call this. */
#ifndef THYME_BASE_SAVED_TEXT_H
#define THYME_BASE_SAVED_TEXT_H

#include "base/diag.h"

/* Drops a UTF-8 byte order mark from the text of the file at `path`. Refuses one with NUL bytes,
 * such as the UTF-16 that Windows PowerShell writes, with the exit code of a failed build. */
MUST_USE bool saved_text_check(Str path, Str *text, Diag *err);

#endif
