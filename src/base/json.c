#include "base/json.h"

json_t *json_text(Str text)
{
    return json_stringn_nocheck(text.ptr ? text.ptr : "", text.len);
}

json_t *json_texts(StrList texts)
{
    json_t *array = json_array();
    for (size_t i = 0; i < texts.count; i++)
        json_array_append_new(array, json_text(texts.items[i]));
    return array;
}

json_t *json_place(Loc loc)
{
    Str file = sym_str(loc.file);
    return file.len ? json_pack("{sosI}", "file", json_text(file), "line", (json_int_t)loc.line)
                    : json_null();
}

static int append_text(const char *text, size_t size, void *out)
{
    buf_add_bytes(out, text, size);
    return 0;
}

bool json_append(Buf *out, json_t *value, size_t flags, Diag *err)
{
    bool ok = json_dump_callback(value, append_text, out, flags) == 0;
    json_decref(value);
    buf_add_char(out, '\n');
    return ok || diag_set(err, "not-utf8", NO_LOC,
                          "the answer has text that is not UTF-8, which JSON cannot hold");
}
