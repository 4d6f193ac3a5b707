/* Strings. As in Bazel they are bytes, and only ASCII has letters, digits and case. */
#ifndef THYME_STARLARK_VALUES_TEXT_H
#define THYME_STARLARK_VALUES_TEXT_H

#include "starlark/values/object.h"

extern const Type string_type;
extern const Builtin string_methods[];

typedef struct {
    Object object;
    const char *ptr; /* most often right after this struct */
    uint32_t len;
    uint32_t hash; /* 0 until it is needed; threads may race to store the same number */
} String;

/* The same as string_str, for the interpreter's hot paths. */
static inline Str string_text(Value string)
{
    const String *s = value_pointer(string);
    return (Str){s->ptr, s->len};
}

static inline bool string_equal(Value a, Value b)
{
    return str_equal(string_text(a), string_text(b));
}

static inline uint32_t string_hash(Value string)
{
    String *s = value_pointer(string);
    uint32_t hash = __atomic_load_n(&s->hash, __ATOMIC_RELAXED);
    if (!hash) {
        hash = (uint32_t)str_hash(string_text(string));
        __atomic_store_n(&s->hash, hash, __ATOMIC_RELAXED);
    }
    return hash;
}

/* A string of `len` bytes, for the caller to fill through `bytes`. */
Value string_alloc(Heap *heap, size_t len, char **bytes);

/* `part` lies within `string`. */
Value string_part(Heap *heap, Value string, Str part);

Sym string_sym(Value string);

/* With `will_grow`, as for `+=`, a long result gets room to be extended without a copy. */
MUST_USE bool string_concat(Eval *ev, Value a, Value b, bool will_grow, Value *result);

/* `format % operand`, and the method `format`. */
MUST_USE bool string_interpolate(Eval *ev, Value format, Value operand, Value *result);
MUST_USE bool string_format_method(Eval *ev, Value self, const Value *args, Value *result);

/* A string whose length is not known before it is written. text_end frees the buffer, and if `ok`
 * and within the limits makes the string. */
typedef struct {
    ArenaMark mark;
    Buf buf;
} TextBuilder;

TextBuilder text_begin(void);
MUST_USE bool text_end(Eval *ev, TextBuilder *text, bool ok, Value *result);

static inline bool ascii_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool ascii_is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static inline bool ascii_is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static inline bool ascii_is_letter(char c)
{
    return ascii_is_lower(c) || ascii_is_upper(c);
}

static inline char ascii_to_lower(char c)
{
    return ascii_is_upper(c) ? (char)(c - 'A' + 'a') : c;
}

static inline char ascii_to_upper(char c)
{
    return ascii_is_lower(c) ? (char)(c - 'a' + 'A') : c;
}

#endif
