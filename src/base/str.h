/* Borrowed byte strings. A Str need not end in NUL, but those that are made in an arena here do. */
#ifndef THYME_BASE_STR_H
#define THYME_BASE_STR_H

#include "base/vec.h"

#include <stdarg.h>
#include <string.h>

typedef struct {
    const char *ptr;
    size_t len;
} Str;

typedef VEC(Str) StrList;

#define STR_INIT(literal)               \
    {                                   \
        "" literal, sizeof(literal) - 1 \
    } /* for static tables */
#define STR(literal) ((Str)STR_INIT(literal))
#define STR_FMT "%.*s"
#define STR_ARG(s) (int)(s).len, (s).ptr ? (s).ptr : ""
#define STR_NPOS SIZE_MAX

static inline Str str_from(const char *text)
{
    return (Str){text, text ? strlen(text) : 0};
}

/* A look at the last bytes spares most calls of memcmp that would find a difference. */
static inline bool str_equal(Str a, Str b)
{
    return a.len == b.len && (a.len == 0 || (a.ptr[a.len - 1] == b.ptr[a.len - 1] &&
                                             memcmp(a.ptr, b.ptr, a.len) == 0));
}

static inline bool str_is(Str s, const char *text)
{
    return str_equal(s, str_from(text));
}

static inline Str str_prefix(Str s, size_t len)
{
    return (Str){s.ptr, len};
}

/* All from `start` on. */
static inline Str str_skip(Str s, size_t start)
{
    return start ? (Str){s.ptr + start, s.len - start} : s;
}

static inline Str str_slice(Str s, size_t start, size_t end)
{
    return str_skip(str_prefix(s, end), start);
}

static inline bool str_starts_with(Str s, Str prefix)
{
    return s.len >= prefix.len && str_equal(str_prefix(s, prefix.len), prefix);
}

static inline bool str_ends_with(Str s, Str suffix)
{
    return s.len >= suffix.len && str_equal(str_skip(s, s.len - suffix.len), suffix);
}

int str_compare(Str a, Str b); /* by unsigned bytes */
uint64_t str_hash(Str s);      /* the same in every run */

/* An index, or STR_NPOS. */
size_t str_find(Str s, Str needle);
size_t str_find_char(Str s, char c);
size_t str_rfind_char(Str s, char c);
bool str_starts_with_any(Str s, const char *starts); /* which have spaces between them */

/* Shorten `s` and return true if it has the prefix or suffix. */
bool str_drop_prefix(Str *s, Str prefix);
bool str_drop_suffix(Str *s, Str suffix);

/* Splits at the first separator. Without one, `before` is all of `s` and the result is false. */
bool str_cut(Str s, char separator, Str *before, Str *after);

/* Takes the next field off `rest`: `for (Str rest = s, f; str_next(&rest, ',', &f);)`.
 * An empty string has no fields, and a separator at the very end adds none. */
bool str_next(Str *rest, char separator, Str *field);

Str str_trim(Str s);                  /* ASCII white space */
Str str_skip_bom(Str s);              /* a UTF-8 byte order mark */
bool str_to_int(Str s, int64_t *out); /* decimal with an optional sign, and nothing else */

Str str_copy(Arena *arena, Str s);
const char *str_cstr(Arena *arena, Str s);
Str str_concat(Arena *arena, Str a, Str b);
Str str_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
Str str_vformat(Arena *arena, const char *format, va_list arguments);
Str str_join(Arena *arena, StrList parts, Str separator);
Str str_replace(Arena *arena, Str s, Str from, Str to); /* all; `from` is not empty */

void str_list_sort(StrList *list);
bool str_list_has(StrList list, Str s);

#endif
