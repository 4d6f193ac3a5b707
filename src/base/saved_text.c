#include "base/saved_text.h"

bool saved_text_check(Str path, Str *text, Diag *err)
{
    *text = str_skip_bom(*text);
    if (str_find_char(*text, '\0') == STR_NPOS)
        return true;
    diag_set(err, "not-text", (Loc){sym_intern(path)},
             "this file holds NUL bytes, as one saved in UTF-16 does");
    return diag_fix(err, "save it as UTF-8");
}
