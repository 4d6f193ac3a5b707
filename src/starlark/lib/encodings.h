/* The modules `json` and `proto`, and the older methods of structs that do the same.
 *
 * Jansson does not serve here: Starlark's JSON has integers of any size and strings of any bytes,
 * writes floats as `str` does, and indents text without respelling its numbers and strings. */
#ifndef THYME_STARLARK_LIB_ENCODINGS_H
#define THYME_STARLARK_LIB_ENCODINGS_H

#include "starlark/limits.h"

extern const Type json_module_type, proto_module_type;

MUST_USE bool json_decode_text(Eval *ev, Str text, Value *result);
MUST_USE bool json_indent_text(Eval *ev, Str text, Str prefix, Str indent, Buf *out);

MUST_USE bool struct_to_json(Eval *ev, Value self, const Value *args, Value *result);
MUST_USE bool struct_to_proto(Eval *ev, Value self, const Value *args, Value *result);

typedef struct {
    Str name;
    Value value;
} NamedValue;

typedef VEC(NamedValue) NamedValueList;

/* Whether both encodings treat the value as they do a struct. A built-in provider is one too. */
bool encoding_is_record(Value v);

/* Its fields by name, in the Eval's heap. */
MUST_USE bool encoding_fields(Eval *ev, Value record, NamedValueList *fields);

#endif
