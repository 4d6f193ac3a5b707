/* Reading JSON: into values, or to indent it. */
#include "starlark/lib/encodings.h"
#include "starlark/values/list.h"
#include "starlark/values/number.h"
#include "starlark/values/text.h"

typedef struct {
    Eval *ev;
    Str text;
    size_t at;
    int depth;
} Reader;

static bool fail_expected(Reader *reader, const char *expected)
{
    return eval_fail(reader->ev, "invalid JSON at offset %zu: expected %s", reader->at, expected);
}

/* NUL at the end. */
static char peek(const Reader *reader)
{
    return reader->at < reader->text.len ? reader->text.ptr[reader->at] : '\0';
}

static bool take_one_of(Reader *reader, const char *chars)
{
    bool found = peek(reader) && strchr(chars, peek(reader));
    reader->at += found;
    return found;
}

static size_t take_all_of(Reader *reader, const char *chars)
{
    size_t start = reader->at;
    while (take_one_of(reader, chars))
        ;
    return reader->at - start;
}

static void skip_space(Reader *reader)
{
    take_all_of(reader, " \t\r\n");
}

static bool take_word(Reader *reader, const char *word)
{
    bool found = str_starts_with(str_skip(reader->text, reader->at), str_from(word));
    reader->at += found ? strlen(word) : 0;
    return found;
}

static bool take_symbol(Reader *reader, const char *symbol)
{
    skip_space(reader);
    return take_one_of(reader, symbol);
}

/* ---- Strings ---- */

static bool read_code_unit(Reader *reader, uint32_t *unit)
{
    *unit = 0;
    for (int i = 0; i < 4; i++) {
        char c = ascii_to_lower(peek(reader));
        if (!take_one_of(reader, "0123456789abcdefABCDEF"))
            return fail_expected(reader, "four hexadecimal digits after \\u");
        *unit = *unit << 4 | (uint32_t)(ascii_is_digit(c) ? c - '0' : c - 'a' + 10);
    }
    return true;
}

static void add_utf8(Buf *out, uint32_t code)
{
    static const uint8_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int followers = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buf_add_char(out, (char)(leads[followers] | code >> 6 * followers));
    while (followers-- > 0)
        buf_add_char(out, (char)(0x80 | (code >> 6 * followers & 0x3f)));
}

/* Half of a surrogate pair becomes U+FFFD if it is alone. */
static bool read_unicode_escape(Reader *reader, Buf *out)
{
    enum { HIGH = 0xd800, LOW = 0xdc00, PAYLOAD = 0x3ff };
    uint32_t code, low = 0;
    if (!read_code_unit(reader, &code))
        return false;
    size_t after_first = reader->at;
    if ((code & ~PAYLOAD) == HIGH && take_word(reader, "\\u") && !read_code_unit(reader, &low))
        return false;
    if ((low & ~PAYLOAD) == LOW) {
        code = 0x10000 + ((code & PAYLOAD) << 10 | (low & PAYLOAD));
    } else if (code >= HIGH && code <= LOW + PAYLOAD) {
        code = 0xfffd;
        reader->at = after_first;
    }
    add_utf8(out, code);
    return true;
}

static bool read_escape(Reader *reader, Buf *out)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    char c = peek(reader);
    if (take_one_of(reader, "u"))
        return read_unicode_escape(reader, out);
    if (!take_one_of(reader, letters))
        return fail_expected(reader, "one of \" \\ / b f n r t u after a backslash");
    buf_add_char(out, meanings[strchr(letters, c) - letters]);
    return true;
}

/* After the opening quote. */
static bool read_string(Reader *reader, Value *result)
{
    TextBuilder text = text_begin();
    bool ok = true;
    for (char c; ok && (c = peek(reader)) != '"';) {
        if ((uint8_t)c < ' ') {
            ok = fail_expected(reader, "the string's closing quote");
        } else {
            reader->at++;
            if (c == '\\')
                ok = read_escape(reader, &text.buf);
            else
                buf_add_char(&text.buf, c);
        }
    }
    reader->at++;
    return text_end(reader->ev, &text, ok, result);
}

/* ---- Values ---- */

static bool read_value(Reader *reader, Value *result);

static bool read_number(Reader *reader, Value *result)
{
    static const char digits[] = "0123456789";
    size_t start = reader->at;
    take_one_of(reader, "-");
    if (!take_one_of(reader, "0") && !take_all_of(reader, digits))
        return fail_expected(reader, "a value");
    size_t whole_end = reader->at;
    if (take_one_of(reader, ".") && !take_all_of(reader, digits))
        return fail_expected(reader, "a digit");
    if (take_one_of(reader, "eE")) {
        take_one_of(reader, "+-");
        if (!take_all_of(reader, digits))
            return fail_expected(reader, "a digit");
    }
    Str text = str_slice(reader->text, start, reader->at);
    Heap *heap = eval_heap(reader->ev);
    if (reader->at == whole_end)
        return int_parse(heap, text, 10, result) == INT_PARSED ||
               eval_fail_limit(reader->ev, "an int cannot have more than %d bits", LIMIT_INT_BITS);
    double d;
    float_parse(text, &d);
    *result = float_new(heap, d);
    return true;
}

static bool read_array(Reader *reader, Value *result)
{
    Heap *heap = eval_heap(reader->ev);
    *result = list_new(heap, NULL, 0);
    if (take_symbol(reader, "]"))
        return true;
    do {
        Value item;
        if (!read_value(reader, &item))
            return false;
        list_append(heap, *result, item);
    } while (take_symbol(reader, ","));
    return take_symbol(reader, "]") || fail_expected(reader, "',' or ']'");
}

static bool read_object(Reader *reader, Value *result)
{
    Heap *heap = eval_heap(reader->ev);
    *result = dict_new(heap);
    if (take_symbol(reader, "}"))
        return true;
    do {
        Value key, value;
        if (!take_symbol(reader, "\""))
            return fail_expected(reader, "a string as the key");
        if (!read_string(reader, &key))
            return false;
        if (!take_symbol(reader, ":"))
            return fail_expected(reader, "':'");
        if (!read_value(reader, &value))
            return false;
        dict_set(heap, *result, key, value);
    } while (take_symbol(reader, ","));
    return take_symbol(reader, "}") || fail_expected(reader, "',' or '}'");
}

static bool read_nested(Reader *reader, bool (*read)(Reader *, Value *), Value *result)
{
    if (reader->depth == LIMIT_VALUE_NESTING)
        return eval_fail_limit(reader->ev, "JSON cannot be nested more than %d deep",
                               LIMIT_VALUE_NESTING);
    reader->depth++;
    bool ok = eval_allow_bytes(reader->ev, 0) && read(reader, result);
    reader->depth--;
    return ok;
}

static bool read_value(Reader *reader, Value *result)
{
    if (take_symbol(reader, "\""))
        return read_string(reader, result);
    if (take_one_of(reader, "["))
        return read_nested(reader, read_array, result);
    if (take_one_of(reader, "{"))
        return read_nested(reader, read_object, result);
    if (take_word(reader, "null"))
        *result = VALUE_NONE;
    else if (take_word(reader, "true"))
        *result = VALUE_TRUE;
    else if (take_word(reader, "false"))
        *result = VALUE_FALSE;
    else
        return read_number(reader, result);
    return true;
}

bool json_decode_text(Eval *ev, Str text, Value *result)
{
    Reader reader = {ev, text};
    if (!read_value(&reader, result))
        return false;
    skip_space(&reader);
    return reader.at == text.len || fail_expected(&reader, "nothing after the value");
}

/* ---- Indenting ---- */

static void start_line(const Reader *reader, Str prefix, Str indent, Buf *out)
{
    buf_add_char(out, '\n');
    buf_add(out, prefix);
    for (int i = 0; i < reader->depth && out->len <= LIMIT_STRING_BYTES; i++)
        buf_add(out, indent);
}

/* After the opening quote, in valid JSON. */
static void skip_string(Reader *reader)
{
    while (!take_one_of(reader, "\""))
        reader->at += peek(reader) == '\\' ? 2 : 1;
}

bool json_indent_text(Eval *ev, Str text, Str prefix, Str indent, Buf *out)
{
    Value checked;
    if (!json_decode_text(ev, text, &checked))
        return false;
    Reader reader = {ev, text};
    for (skip_space(&reader); reader.at < text.len; skip_space(&reader)) {
        size_t start = reader.at;
        char c = text.ptr[reader.at++];
        if (c == '"') {
            skip_string(&reader);
        } else if (c == ']' || c == '}') {
            reader.depth--;
            start_line(&reader, prefix, indent, out);
        }
        buf_add(out, str_slice(text, start, reader.at));
        bool opens = c == '[' || c == '{';
        if (opens && take_symbol(&reader, "]}")) {
            buf_add_char(out, text.ptr[reader.at - 1]);
        } else if (opens || c == ',') {
            reader.depth += opens;
            start_line(&reader, prefix, indent, out);
        } else if (c == ':') {
            buf_add_char(out, ' ');
        }
        if (!eval_allow_string(ev, out->len))
            return false;
    }
    return true;
}
