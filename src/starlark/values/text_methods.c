/* The methods of strings. */
#include "starlark/values/list.h"
#include "starlark/values/number.h"
#include "starlark/values/repr.h"
#include "starlark/values/text.h"

/* ---- Searching ---- */

static size_t find_last(Str s, Str needle)
{
    for (size_t end = s.len + 1; end-- > needle.len;) {
        if (str_ends_with(str_prefix(s, end), needle))
            return end - needle.len;
    }
    return STR_NPOS;
}

/* The part of the string between the optional arguments `start` and `end`. */
static bool window(Eval *ev, Value self, const Value *bounds, Str *part)
{
    Str s = string_text(self);
    size_t start, end;
    if (!eval_bounds(ev, bounds[0], bounds[1], s.len, &start, &end))
        return false;
    *part = str_slice(s, start, MAX(start, end));
    return true;
}

static bool search(Eval *ev, Value self, const Value *args, size_t (*find)(Str, Str), Value *result)
{
    Str part;
    if (!window(ev, self, args + 1, &part))
        return false;
    size_t at = find(part, string_text(args[0]));
    *result = small_new(at == STR_NPOS ? -1 : part.ptr + at - string_text(self).ptr);
    return true;
}

static bool require_found(Eval *ev, Value self, Value needle, Value position)
{
    return small_value(position) >= 0 ||
           eval_fail(ev, "%s is not found in %s", eval_brief(ev, needle), eval_brief(ev, self));
}

static bool method_find(Eval *ev, Value self, const Value *args, Value *result)
{
    return search(ev, self, args, str_find, result);
}

static bool method_rfind(Eval *ev, Value self, const Value *args, Value *result)
{
    return search(ev, self, args, find_last, result);
}

static bool method_index(Eval *ev, Value self, const Value *args, Value *result)
{
    return method_find(ev, self, args, result) && require_found(ev, self, args[0], *result);
}

static bool method_rindex(Eval *ev, Value self, const Value *args, Value *result)
{
    return method_rfind(ev, self, args, result) && require_found(ev, self, args[0], *result);
}

static size_t count_occurrences(Str s, Str needle, size_t most)
{
    if (needle.len == 0)
        return MIN(s.len + 1, most);
    size_t count = 0;
    for (size_t at; count < most && (at = str_find(s, needle)) != STR_NPOS; count++)
        s = str_skip(s, at + needle.len);
    return count;
}

static bool method_count(Eval *ev, Value self, const Value *args, Value *result)
{
    Str part;
    if (!window(ev, self, args + 1, &part))
        return false;
    *result = small_new((int64_t)count_occurrences(part, string_text(args[0]), SIZE_MAX));
    return true;
}

static bool has_affix(Eval *ev, Value self, const Value *args, bool at_start, Value *result)
{
    Str part;
    if (!window(ev, self, args + 1, &part))
        return false;
    ValueSpan affixes = value_as(args[0], &tuple_type) ? list_span(args[0]) : (ValueSpan){args, 1};
    bool found = false;
    for (size_t i = 0; i < affixes.count; i++) {
        if (!value_as(affixes.items[i], &string_type))
            return eval_fail(ev, "the tuple must hold only strings, but item %zu is %s", i,
                             value_type_name(affixes.items[i]));
        Str affix = string_text(affixes.items[i]);
        found = found || (at_start ? str_starts_with(part, affix) : str_ends_with(part, affix));
    }
    *result = value_bool(found);
    return true;
}

static bool method_startswith(Eval *ev, Value self, const Value *args, Value *result)
{
    return has_affix(ev, self, args, true, result);
}

static bool method_endswith(Eval *ev, Value self, const Value *args, Value *result)
{
    return has_affix(ev, self, args, false, result);
}

/* ---- Trimming ---- */

/* Bazel's white space is that of Latin-1, though these bytes are also parts of UTF-8 letters. */
static bool is_space(char c)
{
    uint8_t byte = (uint8_t)c;
    return (byte >= '\t' && byte <= '\r') || byte == ' ' || byte == 0x85 || byte == 0xa0;
}

/* By default ASCII's four separators go too. */
static bool is_stripped(char c, Value chars)
{
    if (value_is_given(chars))
        return str_find_char(string_text(chars), c) != STR_NPOS;
    return is_space(c) || (c >= 0x1c && c <= 0x1f);
}

static bool strip(Eval *ev, Value self, Value chars, bool left, bool right, Value *result)
{
    Str s = string_text(self);
    while (left && s.len && is_stripped(s.ptr[0], chars))
        s = str_skip(s, 1);
    while (right && s.len && is_stripped(s.ptr[s.len - 1], chars))
        s.len--;
    *result = string_part(eval_heap(ev), self, s);
    return true;
}

static bool method_strip(Eval *ev, Value self, const Value *args, Value *result)
{
    return strip(ev, self, args[0], true, true, result);
}

static bool method_lstrip(Eval *ev, Value self, const Value *args, Value *result)
{
    return strip(ev, self, args[0], true, false, result);
}

static bool method_rstrip(Eval *ev, Value self, const Value *args, Value *result)
{
    return strip(ev, self, args[0], false, true, result);
}

static bool method_removeprefix(Eval *ev, Value self, const Value *args, Value *result)
{
    Str s = string_text(self);
    str_drop_prefix(&s, string_text(args[0]));
    *result = string_part(eval_heap(ev), self, s);
    return true;
}

static bool method_removesuffix(Eval *ev, Value self, const Value *args, Value *result)
{
    Str s = string_text(self);
    str_drop_suffix(&s, string_text(args[0]));
    *result = string_part(eval_heap(ev), self, s);
    return true;
}

/* ---- Splitting and joining ---- */

static bool check_separator(Eval *ev, Value separator)
{
    return string_text(separator).len || eval_fail(ev, "the separator cannot be empty");
}

/* SIZE_MAX if the argument is left out or negative. */
static bool optional_count(Eval *ev, Value v, const char *what, size_t *count)
{
    int64_t n = -1;
    if (value_is_given(v) && !eval_int32(ev, v, what, &n))
        return false;
    *count = n < 0 ? SIZE_MAX : (size_t)n;
    return true;
}

static bool split(Eval *ev, Value self, const Value *args, bool from_end, Value *result)
{
    size_t most;
    if (!check_separator(ev, args[0]) || !optional_count(ev, args[1], "maxsplit", &most))
        return false;
    Str rest = string_text(self), separator = string_text(args[0]);
    Heap *heap = eval_heap(ev);
    List *parts = sequence_alloc(heap, &list_type, 4);
    for (; most > 0; most--) {
        size_t at = from_end ? find_last(rest, separator) : str_find(rest, separator);
        if (at == STR_NPOS)
            break;
        if (!eval_allow_items(ev, parts->count))
            return false;
        Str before = str_prefix(rest, at), after = str_skip(rest, at + separator.len);
        list_push(heap, parts, string_new(heap, from_end ? after : before));
        rest = from_end ? before : after;
    }
    list_push(heap, parts, string_part(heap, self, rest));
    if (from_end)
        values_reverse(parts->items, parts->count);
    *result = value_object(parts);
    return true;
}

static bool method_split(Eval *ev, Value self, const Value *args, Value *result)
{
    return split(ev, self, args, false, result);
}

static bool method_rsplit(Eval *ev, Value self, const Value *args, Value *result)
{
    return split(ev, self, args, true, result);
}

static bool partition(Eval *ev, Value self, Value separator, bool from_end, Value *result)
{
    if (!check_separator(ev, separator))
        return false;
    Heap *heap = eval_heap(ev);
    Str s = string_text(self), needle = string_text(separator);
    size_t at = from_end ? find_last(s, needle) : str_find(s, needle);
    if (at == STR_NPOS) {
        at = from_end ? 0 : s.len;
        needle.len = 0;
    }
    Value parts[] = {string_part(heap, self, str_prefix(s, at)),
                     string_part(heap, separator, needle),
                     string_part(heap, self, str_skip(s, at + needle.len))};
    *result = tuple_new(heap, parts, ARRAY_LEN(parts));
    return true;
}

static bool method_partition(Eval *ev, Value self, const Value *args, Value *result)
{
    return partition(ev, self, args[0], false, result);
}

static bool method_rpartition(Eval *ev, Value self, const Value *args, Value *result)
{
    return partition(ev, self, args[0], true, result);
}

static bool method_splitlines(Eval *ev, Value self, const Value *args, Value *result)
{
    Heap *heap = eval_heap(ev);
    List *lines = sequence_alloc(heap, &list_type, 4);
    for (Str rest = string_text(self); rest.len;) {
        size_t len = 0;
        while (len < rest.len && rest.ptr[len] != '\n' && rest.ptr[len] != '\r')
            len++;
        size_t end = len + (str_starts_with(str_skip(rest, len), STR("\r\n")) ? 2 : len < rest.len);
        if (!eval_allow_items(ev, lines->count))
            return false;
        list_push(heap, lines,
                  string_new(heap, str_prefix(rest, value_is_true(args[0]) ? end : len)));
        rest = str_skip(rest, end);
    }
    *result = value_object(lines);
    return true;
}

static bool method_elems(Eval *ev, Value self, UNUSED const Value *args, Value *result)
{
    Str s = string_text(self);
    if (!eval_allow_items(ev, s.len))
        return false;
    Heap *heap = eval_heap(ev);
    Value made[UINT8_MAX + 1] = {0};
    List *list = sequence_alloc(heap, &list_type, s.len);
    for (size_t i = 0; i < s.len; i++) {
        Value *element = &made[(uint8_t)s.ptr[i]];
        if (!value_is_set(*element))
            *element = string_new(heap, str_slice(s, i, i + 1));
        list_push(heap, list, *element);
    }
    *result = value_object(list);
    return true;
}

static char *put(char *to, Str s)
{
    memcpy(to, s.ptr, s.len);
    return to + s.len;
}

static bool turn_to_strings(Eval *ev, ValueSpan *items)
{
    Heap *heap = eval_heap(ev);
    Value *strings = ARENA_ARRAY(heap->arena, Value, items->count);
    for (size_t i = 0; i < items->count; i++) {
        Buf text = {.arena = heap->arena};
        strings[i] = items->items[i];
        if (value_is_string(strings[i]))
            continue;
        if (!eval_str(ev, strings[i], &text))
            return false;
        strings[i] = string_new(heap, buf_str(&text));
    }
    items->items = strings;
    return true;
}

static bool method_join(Eval *ev, Value self, const Value *args, Value *result)
{
    ValueSpan parts;
    if (!eval_items(ev, args[0], &parts) ||
        (starlark_era_has(ERA_JOIN_TAKES_ANY) && !turn_to_strings(ev, &parts)))
        return false;
    Str separator = string_text(self);
    uint64_t len = 0;
    for (size_t i = 0; i < parts.count; i++) {
        if (!value_as(parts.items[i], &string_type)) {
            eval_fail(ev, "join() takes only strings, but item %zu is %s", i,
                      value_type_name(parts.items[i]));
            return starlark_era_explain(ERA_JOIN_TAKES_ANY, eval_diag(ev));
        }
        len += string_text(parts.items[i]).len + (i ? separator.len : 0);
    }
    if (!eval_allow_string(ev, len))
        return false;
    char *to;
    *result = string_alloc(eval_heap(ev), len, &to);
    for (size_t i = 0; i < parts.count; i++)
        to = put(i ? put(to, separator) : to, string_text(parts.items[i]));
    return true;
}

static bool method_replace(Eval *ev, Value self, const Value *args, Value *result)
{
    Str rest = string_text(self), old = string_text(args[0]), new = string_text(args[1]);
    size_t most;
    if (!optional_count(ev, args[2], "count", &most))
        return false;
    size_t count = count_occurrences(rest, old, most);
    if (count == 0) {
        *result = self;
        return true;
    }
    uint64_t len = rest.len - count * old.len + (uint64_t)count * new.len;
    if (!eval_allow_string(ev, len))
        return false;
    char *to;
    *result = string_alloc(eval_heap(ev), len, &to);
    for (size_t i = 0; i < count; i++) {
        size_t at = old.len ? str_find(rest, old) : i > 0;
        to = put(put(to, str_prefix(rest, at)), new);
        rest = str_skip(rest, at + old.len);
    }
    put(to, rest);
    return true;
}

/* ---- Case and classes of characters ---- */

typedef enum { CASE_LOWER, CASE_UPPER, CASE_CAPITALIZED, CASE_TITLE } LetterCase;

static char in_case(Str s, size_t at, LetterCase wanted)
{
    bool upper = wanted == CASE_UPPER || (wanted != CASE_LOWER && at == 0) ||
                 (wanted == CASE_TITLE && !ascii_is_letter(s.ptr[at - 1]));
    return upper ? ascii_to_upper(s.ptr[at]) : ascii_to_lower(s.ptr[at]);
}

static Value to_case(Eval *ev, Value self, LetterCase wanted)
{
    Str s = string_text(self);
    char *to;
    Value result = string_alloc(eval_heap(ev), s.len, &to);
    for (size_t i = 0; i < s.len; i++)
        to[i] = in_case(s, i, wanted);
    return result;
}

static Value has_case(Value self, LetterCase wanted)
{
    Str s = string_text(self);
    bool has_letter = false;
    for (size_t i = 0; i < s.len; i++) {
        if (s.ptr[i] != in_case(s, i, wanted))
            return VALUE_FALSE;
        has_letter |= ascii_is_letter(s.ptr[i]);
    }
    return value_bool(has_letter);
}

static bool is_letter_or_digit(char c)
{
    return ascii_is_letter(c) || ascii_is_digit(c);
}

static Value consists_of(Value self, bool (*is_member)(char))
{
    Str s = string_text(self);
    for (size_t i = 0; i < s.len; i++) {
        if (!is_member(s.ptr[i]))
            return VALUE_FALSE;
    }
    return value_bool(s.len > 0);
}

/* A method that takes nothing and cannot fail. */
#define PLAIN_METHOD(name, expression)                                               \
    static bool method_##name(UNUSED Eval *ev, Value self, UNUSED const Value *args, \
                              Value *result)                                         \
    {                                                                                \
        *result = expression;                                                        \
        return true;                                                                 \
    }

PLAIN_METHOD(lower, to_case(ev, self, CASE_LOWER))
PLAIN_METHOD(upper, to_case(ev, self, CASE_UPPER))
PLAIN_METHOD(capitalize, to_case(ev, self, CASE_CAPITALIZED))
PLAIN_METHOD(title, to_case(ev, self, CASE_TITLE))
PLAIN_METHOD(islower, has_case(self, CASE_LOWER))
PLAIN_METHOD(isupper, has_case(self, CASE_UPPER))
PLAIN_METHOD(istitle, has_case(self, CASE_TITLE))
PLAIN_METHOD(isalnum, consists_of(self, is_letter_or_digit))
PLAIN_METHOD(isalpha, consists_of(self, ascii_is_letter))
PLAIN_METHOD(isdigit, consists_of(self, ascii_is_digit))
PLAIN_METHOD(isspace, consists_of(self, is_space))

/* ---- The table ---- */

static const Param search_params[] = {
    {"sub", T_STRING, P_OPERAND},
    {"start", T_INT | T_NONE, P_POSITIONAL},
    {"end", T_INT | T_NONE, P_POSITIONAL},
    {0},
};
static const Param affix_params[] = {
    {"sub", T_STRING | T_TUPLE, P_OPERAND},
    {"start", T_INT | T_NONE, P_POSITIONAL},
    {"end", T_INT | T_NONE, P_POSITIONAL},
    {0},
};
static const Param replace_params[] = {
    {"old", T_STRING, P_OPERAND},
    {"new", T_STRING, P_OPERAND},
    {"count", T_INT, P_POSITIONAL},
    {0},
};
static const Param split_params[] = {
    {"sep", T_STRING, P_REQUIRED}, {"maxsplit", T_INT | T_NONE}, {0}};
static const Param separator_params[] = {{"sep", T_STRING, P_OPERAND}, {0}};
static const Param strip_params[] = {{"chars", T_STRING | T_NONE, P_POSITIONAL}, {0}};
static const Param prefix_params[] = {{"prefix", T_STRING, P_OPERAND}, {0}};
static const Param suffix_params[] = {{"suffix", T_STRING, P_OPERAND}, {0}};
static const Param join_params[] = {{"elements", 0, P_OPERAND}, {0}};
static const Param splitlines_params[] = {{"keepends", T_BOOL, P_POSITIONAL}, {0}};
static const Param format_params[] = {{"args", 0, P_REST}, {"kwargs", 0, P_KEYWORDS}, {0}};

const Builtin string_methods[] = {
    {"capitalize", method_capitalize},
    {"count", method_count, search_params},
    {"elems", method_elems},
    {"endswith", method_endswith, affix_params},
    {"find", method_find, search_params},
    {"format", string_format_method, format_params},
    {"index", method_index, search_params},
    {"isalnum", method_isalnum},
    {"isalpha", method_isalpha},
    {"isdigit", method_isdigit},
    {"islower", method_islower},
    {"isspace", method_isspace},
    {"istitle", method_istitle},
    {"isupper", method_isupper},
    {"join", method_join, join_params},
    {"lower", method_lower},
    {"lstrip", method_lstrip, strip_params},
    {"partition", method_partition, separator_params},
    {"removeprefix", method_removeprefix, prefix_params},
    {"removesuffix", method_removesuffix, suffix_params},
    {"replace", method_replace, replace_params},
    {"rfind", method_rfind, search_params},
    {"rindex", method_rindex, search_params},
    {"rpartition", method_rpartition, separator_params},
    {"rsplit", method_rsplit, split_params},
    {"rstrip", method_rstrip, strip_params},
    {"split", method_split, split_params},
    {"splitlines", method_splitlines, splitlines_params},
    {"startswith", method_startswith, affix_params},
    {"strip", method_strip, strip_params},
    {"title", method_title},
    {"upper", method_upper},
    {0},
};
