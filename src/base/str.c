#include "base/str.h"

#include "base/buf.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

int str_compare(Str a, Str b)
{
    size_t shared = MIN(a.len, b.len);
    int order = shared ? memcmp(a.ptr, b.ptr, shared) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

uint64_t str_hash(Str s)
{
    return XXH3_64bits(s.ptr, s.len);
}

size_t str_find_char(Str s, char c)
{
    const char *found = s.len ? memchr(s.ptr, c, s.len) : NULL;
    return found ? (size_t)(found - s.ptr) : STR_NPOS;
}

size_t str_rfind_char(Str s, char c)
{
    for (size_t i = s.len; i-- > 0;) {
        if (s.ptr[i] == c)
            return i;
    }
    return STR_NPOS;
}

size_t str_find(Str s, Str needle)
{
    if (needle.len == 0)
        return 0;
    for (size_t at = 0; at + needle.len <= s.len; at++) {
        size_t ahead = str_find_char(str_slice(s, at, s.len - needle.len + 1), needle.ptr[0]);
        if (ahead == STR_NPOS)
            break;
        at += ahead;
        if (memcmp(s.ptr + at, needle.ptr, needle.len) == 0)
            return at;
    }
    return STR_NPOS;
}

bool str_starts_with_any(Str s, const char *starts)
{
    for (Str rest = str_from(starts), start; str_next(&rest, ' ', &start);) {
        if (str_starts_with(s, start))
            return true;
    }
    return false;
}

bool str_drop_prefix(Str *s, Str prefix)
{
    if (!str_starts_with(*s, prefix))
        return false;
    *s = str_skip(*s, prefix.len);
    return true;
}

bool str_drop_suffix(Str *s, Str suffix)
{
    if (!str_ends_with(*s, suffix))
        return false;
    s->len -= suffix.len;
    return true;
}

bool str_cut(Str s, char separator, Str *before, Str *after)
{
    size_t at = str_find_char(s, separator);
    bool found = at != STR_NPOS;
    *before = found ? str_prefix(s, at) : s;
    *after = str_skip(s, found ? at + 1 : s.len);
    return found;
}

bool str_next(Str *rest, char separator, Str *field)
{
    if (rest->len == 0)
        return false;
    str_cut(*rest, separator, field, rest);
    return true;
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

Str str_trim(Str s)
{
    while (s.len && is_space(s.ptr[0]))
        s = str_skip(s, 1);
    while (s.len && is_space(s.ptr[s.len - 1]))
        s.len--;
    return s;
}

Str str_skip_bom(Str s)
{
    str_drop_prefix(&s, STR("\xef\xbb\xbf"));
    return s;
}

bool str_to_int(Str s, int64_t *out)
{
    bool negative = str_drop_prefix(&s, STR("-"));
    if (!negative)
        str_drop_prefix(&s, STR("+"));
    int64_t n = 0;
    for (size_t i = 0; i < s.len; i++) {
        int digit = s.ptr[i] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(n, 10, &n) ||
            __builtin_add_overflow(n, negative ? -digit : digit, &n))
            return false;
    }
    *out = n;
    return s.len > 0;
}

Str str_concat(Arena *arena, Str a, Str b)
{
    char *bytes = arena_alloc_raw(arena, a.len + b.len + 1);
    if (a.len)
        memcpy(bytes, a.ptr, a.len);
    if (b.len)
        memcpy(bytes + a.len, b.ptr, b.len);
    bytes[a.len + b.len] = '\0';
    return (Str){bytes, a.len + b.len};
}

Str str_copy(Arena *arena, Str s)
{
    return str_concat(arena, s, STR(""));
}

const char *str_cstr(Arena *arena, Str s)
{
    return str_copy(arena, s).ptr;
}

Str str_vformat(Arena *arena, const char *format, va_list arguments)
{
    Buf buf = {.arena = arena};
    buf_vformat(&buf, format, arguments);
    return buf_str(&buf);
}

Str str_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Str text = str_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

Str str_join(Arena *arena, StrList parts, Str separator)
{
    Buf buf = {.arena = arena};
    for (size_t i = 0; i < parts.count; i++) {
        if (i > 0)
            buf_add(&buf, separator);
        buf_add(&buf, parts.items[i]);
    }
    return buf_str(&buf);
}

Str str_replace(Arena *arena, Str s, Str from, Str to)
{
    assert(from.len > 0);
    Buf buf = {.arena = arena};
    for (size_t at; (at = str_find(s, from)) != STR_NPOS; s = str_skip(s, at + from.len)) {
        buf_add(&buf, str_prefix(s, at));
        buf_add(&buf, to);
    }
    buf_add(&buf, s);
    return buf_str(&buf);
}

static int compare_items(const void *a, const void *b)
{
    return str_compare(*(const Str *)a, *(const Str *)b);
}

void str_list_sort(StrList *list)
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, compare_items);
}

bool str_list_has(StrList list, Str s)
{
    for (size_t i = 0; i < list.count; i++) {
        if (str_equal(list.items[i], s))
            return true;
    }
    return false;
}
