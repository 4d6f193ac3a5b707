/* Writing JSON, and the module `json`. */
#include "starlark/lib/encodings.h"
#include "starlark/values/dict.h"
#include "starlark/values/number.h"
#include "starlark/values/repr.h"
#include "starlark/values/set.h"
#include "starlark/values/text.h"
#include "starlark/vm/machine.h"

#include <math.h>
#include <stdlib.h>

bool encoding_is_record(Value v)
{
    return value_is_struct(v) || value_type(v)->constructor;
}

bool encoding_fields(Eval *ev, Value record, NamedValueList *fields)
{
    StrList names = eval_attr_names(ev, record);
    *fields = (NamedValueList){0};
    for (size_t i = 0; i < names.count; i++) {
        Sym name = sym_intern(names.items[i]);
        Value value = VALUE_UNSET;
        if (!member_lookup(ev, value_type(record), name)->method &&
            !eval_get_attr(ev, record, name, &value))
            return false;
        if (value_is_set(value))
            vec_push(&ev->arena, fields, (NamedValue){names.items[i], value});
    }
    return true;
}

typedef struct {
    Eval *ev;
    Buf *out;
    bool sorts_keys;
    int depth;
} Encoder;

static bool encode(Encoder *encoder, Value v);

static void encode_string(Str s, Buf *out)
{
    static const char escaped[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    buf_add_char(out, '"');
    for (size_t i = 0; i < s.len; i++) {
        char c = s.ptr[i];
        const char *special = c ? strchr(escaped, c) : NULL;
        if (special)
            buf_add_bytes(out, (char[]){'\\', letters[special - escaped]}, 2);
        else if ((uint8_t)c < ' ')
            buf_format(out, "\\u%04x", c);
        else
            buf_add_char(out, c);
    }
    buf_add_char(out, '"');
}

static bool encode_array(Encoder *encoder, Value sequence)
{
    ValueSpan items;
    if (!eval_items(encoder->ev, sequence, &items))
        return false;
    buf_add_char(encoder->out, '[');
    for (size_t i = 0; i < items.count; i++) {
        if (i > 0)
            buf_add_char(encoder->out, ',');
        if (!encode(encoder, items.items[i]))
            return false;
    }
    buf_add_char(encoder->out, ']');
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return str_compare(((const NamedValue *)a)->name, ((const NamedValue *)b)->name);
}

static bool list_entries(Encoder *encoder, Value dict, NamedValueList *entries)
{
    Value key, value;
    for (size_t at = 0; dict_next(dict, &at, &key, &value);) {
        if (!value_is_string(key))
            return eval_fail(encoder->ev, "in JSON a dict's keys must be strings, not %s",
                             value_type_name(key));
        vec_push(&encoder->ev->arena, entries, (NamedValue){string_text(key), value});
    }
    if (encoder->sorts_keys && entries->count > 1)
        qsort(entries->items, entries->count, sizeof *entries->items, compare_names);
    return true;
}

static bool encode_object(Encoder *encoder, Value v)
{
    NamedValueList members = {0};
    if (encoding_is_record(v) ? !encoding_fields(encoder->ev, v, &members)
                              : !list_entries(encoder, v, &members))
        return false;
    buf_add_char(encoder->out, '{');
    for (size_t i = 0; i < members.count; i++) {
        if (i > 0)
            buf_add_char(encoder->out, ',');
        encode_string(members.items[i].name, encoder->out);
        buf_add_char(encoder->out, ':');
        if (!encode(encoder, members.items[i].value))
            return false;
    }
    buf_add_char(encoder->out, '}');
    return true;
}

static bool encode_scalar(Eval *ev, Value v, Buf *out)
{
    if (value_is_string(v))
        encode_string(string_text(v), out);
    else if (value_is_none(v))
        buf_add(out, STR("null"));
    else if (value_is_bool(v))
        buf_add(out, value_is_true(v) ? STR("true") : STR("false"));
    else if (!value_is_number(v))
        return eval_fail(ev, "cannot encode a '%s' value as JSON", value_type_name(v));
    else if (!value_is_int(v) && !isfinite(float_value(v)))
        return eval_fail(ev, "cannot encode %s as JSON", eval_brief(ev, v));
    else
        value_repr(v, out);
    return eval_allow_string(ev, out->len);
}

static bool encode(Encoder *encoder, Value v)
{
    bool is_array = value_has_type(v, T_SEQUENCE | T_RANGE) || value_as(v, &set_type);
    if (!is_array && !value_has_type(v, T_DICT) && !encoding_is_record(v))
        return encode_scalar(encoder->ev, v, encoder->out);
    if (encoder->depth == LIMIT_VALUE_NESTING)
        return eval_fail_nesting(encoder->ev);
    encoder->depth++;
    bool ok = is_array ? encode_array(encoder, v) : encode_object(encoder, v);
    encoder->depth--;
    return ok && eval_allow_string(encoder->ev, encoder->out->len);
}

static bool encode_to_string(Eval *ev, Value v, bool sorts_keys, Value *result)
{
    TextBuilder text = text_begin();
    return text_end(ev, &text, encode(&(Encoder){ev, &text.buf, sorts_keys}, v), result);
}

bool struct_to_json(Eval *ev, Value self, UNUSED const Value *args, Value *result)
{
    return encode_to_string(ev, self, false, result);
}

static bool method_encode(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    return encode_to_string(ev, args[0], true, result);
}

static bool method_indent(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Str prefix = value_is_set(args[1]) ? string_text(args[1]) : STR("");
    Str indent = value_is_set(args[2]) ? string_text(args[2]) : STR("\t");
    TextBuilder text = text_begin();
    return text_end(ev, &text,
                    json_indent_text(ev, string_text(args[0]), prefix, indent, &text.buf), result);
}

static bool method_encode_indent(Eval *ev, Value self, const Value *args, Value *result)
{
    Value compact;
    return method_encode(ev, self, args, &compact) &&
           method_indent(ev, self, (Value[]){compact, args[1], args[2]}, result);
}

static bool method_decode(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    if (json_decode_text(ev, string_text(args[0]), result))
        return true;
    if (!value_is_set(args[1]))
        return false;
    ev->diag = (Diag){0};
    *result = args[1];
    return true;
}

static const Builtin json_methods[] = {
    {"decode", method_decode, (const Param[]){{"x", T_STRING, P_OPERAND}, {"default"}, {0}}},
    {"encode", method_encode, (const Param[]){{"x", 0, P_OPERAND}, {0}}},
    {"encode_indent", method_encode_indent,
     (const Param[]){
         {"x", 0, P_OPERAND}, {"prefix", T_STRING, P_NAMED}, {"indent", T_STRING, P_NAMED}, {0}}},
    {"indent", method_indent,
     (const Param[]){{"s", T_STRING, P_OPERAND},
                     {"prefix", T_STRING, P_NAMED},
                     {"indent", T_STRING, P_NAMED},
                     {0}}},
    {0},
};

const Type json_module_type = {"json", .methods = json_methods};
