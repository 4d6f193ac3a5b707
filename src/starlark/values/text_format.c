/* The `%` operator and the method `format`. */
#include "starlark/values/dict.h"
#include "starlark/values/list.h"
#include "starlark/values/number.h"
#include "starlark/values/repr.h"
#include "starlark/values/text.h"

#include <math.h>

/* In octal and hexadecimal, Bazel writes a negative int of up to 32 or 64 bits as Java does: its
 * two's complement. Rules name files with `"%x" % hash(s)`. */
static bool write_complement(char conversion, Value number, Buf *out)
{
    int64_t n;
    if (conversion == 'd' || !value_as_int(number, &n) || n >= 0)
        return false;
    unsigned long long bits = n >= INT32_MIN ? (uint32_t)n : (uint64_t)n;
    buf_format(out, conversion == 'o' ? "%llo" : "%llx", bits);
    return true;
}

static bool write_as_int(Eval *ev, char conversion, Value number, Buf *out)
{
    if (!value_is_int(number)) {
        if (!isfinite(float_value(number)))
            return eval_fail(ev, "%%%c cannot show %s", conversion, eval_brief(ev, number));
        number = int_of_double(eval_heap(ev), float_value(number));
    }
    size_t start = out->len;
    if (!write_complement(conversion, number, out))
        int_format(number, conversion == 'd' ? 10 : conversion == 'o' ? 8 : 16, out);
    for (size_t i = start; conversion == 'X' && i < out->len; i++)
        out->ptr[i] = ascii_to_upper(out->ptr[i]);
    return true;
}

static bool convert(Eval *ev, char conversion, Value v, Buf *out)
{
    if (conversion == 's')
        return eval_str(ev, v, out);
    if (conversion == 'r')
        return eval_repr(ev, v, out);
    if (!conversion || !strchr("doxXefgEFG", conversion)) {
        eval_fail(ev, "the format has the unknown conversion '%%%c'", conversion);
        return diag_fix(eval_diag(ev), "use one of %%s %%r %%d %%o %%x %%X %%e %%f %%g, with no "
                                       "width or flags, or %%%% for a percent sign");
    }
    if (!value_is_number(v))
        return eval_fail(ev, "%%%c takes a number, not %s", conversion, value_type_name(v));
    if (strchr("doxX", conversion))
        return write_as_int(ev, conversion, v, out);
    double d;
    if (!number_to_double(ev, v, &d))
        return false;
    float_format(d, conversion, out);
    return true;
}

static bool interpolate(Eval *ev, Str rest, ValueSpan values, Buf *out)
{
    size_t used = 0;
    for (size_t at; (at = str_find_char(rest, '%')) != STR_NPOS; rest = str_skip(rest, at + 2)) {
        buf_add(out, str_prefix(rest, at));
        if (at + 1 == rest.len)
            return eval_fail(ev, "the format ends in a lone '%%'; write '%%%%' for a percent sign");
        if (rest.ptr[at + 1] == '%')
            buf_add_char(out, '%');
        else if (used == values.count)
            return eval_fail(ev, "the format needs more values than the %zu given", values.count);
        else if (!convert(ev, rest.ptr[at + 1], values.items[used++], out))
            return false;
    }
    buf_add(out, rest);
    return used == values.count ||
           eval_fail(ev, "the format uses only %zu of the %zu values given", used, values.count);
}

bool string_interpolate(Eval *ev, Value format, Value operand, Value *result)
{
    ValueSpan values =
        value_as(operand, &tuple_type) ? list_span(operand) : (ValueSpan){&operand, 1};
    TextBuilder text = text_begin();
    return text_end(ev, &text, interpolate(ev, string_text(format), values, &text.buf), result);
}

typedef struct {
    ValueSpan positional;
    Value named;
    size_t automatic; /* how many `{}` there have been */
    bool numbered;    /* whether there has been a `{0}` */
} FormatArguments;

static bool find_field(Eval *ev, FormatArguments *args, Str name, Value *value)
{
    int64_t index;
    if (name.len == 0) {
        index = (int64_t)args->automatic++;
    } else if (name.ptr[0] != '+' && str_to_int(name, &index)) {
        args->numbered = true;
    } else {
        for (size_t i = 0; i < name.len; i++) {
            if (name.ptr[i] && strchr("{.,[]", name.ptr[i]))
                return eval_fail(ev, "a field of a format cannot contain '%c'", name.ptr[i]);
        }
        *value = dict_get_str(args->named, name);
        if (value_is_set(*value))
            return true;
        eval_fail(ev, "format() has no argument for the field {" STR_FMT "}", STR_ARG(name));
        return dict_suggest_key(ev, args->named, name);
    }
    if (args->automatic && args->numbered)
        return eval_fail(ev, "a format cannot mix {} with numbered fields");
    if (index < 0 || (size_t)index >= args->positional.count)
        return eval_fail(ev, "format() has no argument number %lld", (long long)index);
    *value = args->positional.items[index];
    return true;
}

static bool fill_fields(Eval *ev, Str format, FormatArguments *args, Buf *out)
{
    size_t start = 0; /* of the text that is not yet written */
    for (size_t at = 0; at < format.len; at++) {
        char c = format.ptr[at];
        if (c != '{' && c != '}')
            continue;
        buf_add(out, str_slice(format, start, at));
        Str rest = str_skip(format, at + 1);
        if (rest.len && rest.ptr[0] == c) {
            start = ++at;
            continue;
        }
        size_t len = c == '{' ? str_find_char(rest, '}') : STR_NPOS;
        if (len == STR_NPOS)
            return eval_fail(ev, "the format has a lone '%c'; write '%c%c' for a brace", c, c, c);
        Value value = VALUE_UNSET;
        if (!find_field(ev, args, str_prefix(rest, len), &value) || !eval_str(ev, value, out))
            return false;
        at += len + 1;
        start = at + 1;
    }
    buf_add(out, str_skip(format, start));
    return true;
}

bool string_format_method(Eval *ev, Value self, const Value *args, Value *result)
{
    FormatArguments given = {list_span(args[0]), args[1]};
    TextBuilder text = text_begin();
    return text_end(ev, &text, fill_fields(ev, string_text(self), &given, &text.buf), result);
}
