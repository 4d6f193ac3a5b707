/* Between Thyme's strings and Jansson's values. */
#ifndef THYME_BASE_JSON_H
#define THYME_BASE_JSON_H

#include "base/diag.h"

#include <jansson.h>

/* New references. Text is checked only when it is written. */
json_t *json_text(Str text);
json_t *json_texts(StrList texts);
json_t *json_place(Loc loc); /* {"file", "line"}, or null for no place */

/* Appends the value and a newline, and drops the reference. `flags` are those of json_dumps.
 * Fails for text that is not UTF-8. */
MUST_USE bool json_append(Buf *out, json_t *value, size_t flags, Diag *err);

#endif
