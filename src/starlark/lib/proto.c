/* The text format of protocol buffers, written from structs with no schema. */
#include "starlark/lib/encodings.h"
#include "starlark/values/list.h"
#include "starlark/values/number.h"
#include "starlark/values/text.h"

#include <math.h>

typedef struct {
    Eval *ev;
    Buf *out;
    int depth;
} Writer;

static bool write_message(Writer *writer, Value record);

static void write_margin(Writer *writer)
{
    for (int i = 0; i < writer->depth; i++)
        buf_add(writer->out, STR("  "));
}

static void write_string(Str s, Buf *out)
{
    buf_add_char(out, '"');
    for (size_t i = 0; i < s.len; i++) {
        char c = s.ptr[i];
        if (c == '"' || c == '\\' || c == '\n')
            buf_add_char(out, '\\');
        buf_add_char(out, c == '\n' ? 'n' : c);
    }
    buf_add_char(out, '"');
}

static bool write_scalar(Writer *writer, Str name, Value v)
{
    Buf *out = writer->out;
    write_margin(writer);
    buf_add(out, name);
    buf_add(out, STR(": "));
    if (value_is_string(v))
        write_string(string_text(v), out);
    else if (value_is_bool(v))
        buf_add(out, value_is_true(v) ? STR("true") : STR("false"));
    else if (value_as(v, &float_type) && float_value(v) == INFINITY)
        buf_add(out, STR("inf"));
    else if (value_is_number(v))
        value_repr(v, out);
    else
        return eval_fail(writer->ev,
                         "the field '" STR_FMT "' of a message cannot hold a '%s' value here",
                         STR_ARG(name), value_type_name(v));
    buf_add_char(out, '\n');
    return true;
}

static bool open_message(Writer *writer, Str name)
{
    write_margin(writer);
    buf_add(writer->out, name);
    buf_add(writer->out, STR(" {\n"));
    return ++writer->depth < LIMIT_VALUE_NESTING || eval_fail_nesting(writer->ev);
}

static bool close_message(Writer *writer)
{
    writer->depth--;
    write_margin(writer);
    buf_add(writer->out, STR("}\n"));
    return true;
}

static bool write_element(Writer *writer, Str name, Value v)
{
    if (!eval_allow_string(writer->ev, writer->out->len))
        return false;
    if (!encoding_is_record(v))
        return write_scalar(writer, name, v);
    return open_message(writer, name) && write_message(writer, v) && close_message(writer);
}

static bool write_map(Writer *writer, Str name, Value dict)
{
    Value key, value;
    for (size_t at = 0; dict_next(dict, &at, &key, &value);) {
        if (!value_has_type(key, T_INT | T_STRING))
            return eval_fail(writer->ev,
                             "the keys in the field '" STR_FMT "' must be ints or strings, not %s",
                             STR_ARG(name), value_type_name(key));
        if (!open_message(writer, name) || !write_element(writer, STR("key"), key) ||
            !write_element(writer, STR("value"), value) || !close_message(writer))
            return false;
    }
    return true;
}

static bool write_field(Writer *writer, Str name, Value v)
{
    if (value_has_type(v, T_DICT))
        return write_map(writer, name, v);
    ValueSpan elements = {&v, !value_is_none(v)};
    if (value_has_type(v, T_SEQUENCE | T_RANGE) && !eval_items(writer->ev, v, &elements))
        return false;
    for (size_t i = 0; i < elements.count; i++) {
        if (!write_element(writer, name, elements.items[i]))
            return false;
    }
    return true;
}

static bool write_message(Writer *writer, Value record)
{
    NamedValueList fields;
    if (!encoding_fields(writer->ev, record, &fields))
        return false;
    for (size_t i = 0; i < fields.count; i++) {
        if (!write_field(writer, fields.items[i].name, fields.items[i].value))
            return false;
    }
    return true;
}

bool struct_to_proto(Eval *ev, Value self, UNUSED const Value *args, Value *result)
{
    TextBuilder text = text_begin();
    return text_end(ev, &text, write_message(&(Writer){ev, &text.buf}, self), result);
}

static bool method_encode_text(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    if (!encoding_is_record(args[0]))
        return eval_fail(ev, "encode_text() takes a struct, not %s", value_type_name(args[0]));
    return struct_to_proto(ev, args[0], NULL, result);
}

const Type proto_module_type = {
    .name = "proto",
    .methods =
        (const Builtin[]){
            {"encode_text", method_encode_text, (const Param[]){{"x", 0, P_OPERAND}, {0}}},
            {0},
        },
};
