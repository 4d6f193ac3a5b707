#include "base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#define PCRE2_STATIC
#include <pcre2.h>
#include <stdlib.h>

enum { REASON_MAX = 256, REPLACED_MAX = 16384 };

struct Regex {
    const pcre2_code *code;
    Str pattern;
};

struct RegexFilter {
    VEC(const Regex *) included, excluded;
};

static void *allocate_forever(PCRE2_SIZE size, UNUSED void *unused)
{
    return arena_alloc_raw(arena_forever(), size);
}

static void keep_forever(UNUSED void *memory, UNUSED void *unused)
{
}

/* Java reads "[a[b]]" as a union and "[a&&b]" as an intersection; PCRE2 would take either for plain
 * characters. Returns the offset of the first, or STR_NPOS. */
static size_t find_class_operator(Str pattern)
{
    size_t class_start = STR_NPOS;
    for (size_t i = 0; i + 1 < pattern.len; i++) {
        char c = pattern.ptr[i], next = pattern.ptr[i + 1];
        if (c == '\\' && next == 'Q') {
            while (i + 1 < pattern.len && !str_starts_with(str_skip(pattern, i), STR("\\E")))
                i++;
        } else if (c == '\\') {
            i++;
        } else if (class_start == STR_NPOS) {
            class_start = c == '[' ? i + 1 + (next == '^') : STR_NPOS;
        } else if (c == ']' && i > class_start) {
            class_start = STR_NPOS;
        } else if ((c == '&' && next == '&') || (c == '[' && next != ':' && next != ']')) {
            return i;
        }
    }
    return STR_NPOS;
}

const Regex *regex_compile(Str pattern, bool whole, Diag *err)
{
    pattern = str_copy(arena_forever(), pattern);
    pcre2_general_context *memory =
        pcre2_general_context_create(allocate_forever, keep_forever, NULL);
    int fault;
    PCRE2_SIZE offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern.ptr, pattern.len,
                                     whole ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0, &fault,
                                     &offset, pcre2_compile_context_create(memory));
    char reason[REASON_MAX] = "a class within a class and && are not supported";
    if (!code)
        pcre2_get_error_message(fault, (PCRE2_UCHAR *)reason, sizeof reason);
    if (!code || (offset = find_class_operator(pattern)) != STR_NPOS) {
        diag_usage(err, "bad-regex", NO_LOC, "invalid regular expression '%s': %s, at offset %zu",
                   pattern.ptr, reason, offset);
        return NULL;
    }
    return arena_copy(arena_forever(), &(Regex){code, pattern}, sizeof(Regex));
}

/* With a context of its own, a match takes its memory from the C heap and not as the pattern did.
 */
typedef struct {
    pcre2_match_context *context;
    pcre2_match_data *data;
} Match;

static Match match_begin(uint32_t groups)
{
    return (Match){pcre2_match_context_create(NULL), pcre2_match_data_create(groups + 1, NULL)};
}

/* Where PCRE2 gives up, "no match" would be a wrong answer that nobody notices. */
static void match_end(Match match, const Regex *regex, int result)
{
    pcre2_match_data_free(match.data);
    pcre2_match_context_free(match.context);
    if (result != PCRE2_ERROR_MATCHLIMIT && result != PCRE2_ERROR_DEPTHLIMIT &&
        result != PCRE2_ERROR_HEAPLIMIT && result != PCRE2_ERROR_RECURSELOOP)
        return;
    Diag err;
    diag_usage(&err, "bad-regex", NO_LOC, "the regular expression '%s' takes too many steps",
               regex->pattern.ptr);
    diag_fix(&err, "do not repeat a part that itself repeats, as in (.*)*");
    report_diag(SEVERITY_ERROR, &err);
    _Exit(EXIT_USAGE);
}

bool regex_matches(const Regex *regex, Str text)
{
    Match match = match_begin(0);
    int result = pcre2_match(regex->code, (PCRE2_SPTR)(text.ptr ? text.ptr : ""), text.len, 0, 0,
                             match.data, match.context);
    match_end(match, regex, result);
    return result >= 0;
}

uint32_t regex_group_count(const Regex *regex)
{
    uint32_t count = 0;
    pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &count);
    return count;
}

Str regex_replace(Arena *arena, const Regex *regex, Str text, Str replacement)
{
    Match match = match_begin(regex_group_count(regex));
    PCRE2_UCHAR result[REPLACED_MAX];
    PCRE2_SIZE length = sizeof result;
    int count = pcre2_substitute(regex->code, (PCRE2_SPTR)text.ptr, text.len, 0,
                                 PCRE2_SUBSTITUTE_UNSET_EMPTY, match.data, match.context,
                                 (PCRE2_SPTR)replacement.ptr, replacement.len, result, &length);
    match_end(match, regex, count);
    return count > 0 ? str_copy(arena, (Str){(const char *)result, length}) : (Str){0};
}

static Str take_item(Str *rest)
{
    size_t end = 0;
    while (end < rest->len && (rest->ptr[end] != ',' || (end > 0 && rest->ptr[end - 1] == '\\')))
        end++;
    Str item = str_prefix(*rest, end);
    *rest = str_skip(*rest, MIN(end + 1, rest->len));
    return item;
}

const RegexFilter *regex_filter_compile(Str list, Diag *err)
{
    Arena *arena = arena_forever();
    RegexFilter *filter = ARENA_NEW(arena, RegexFilter);
    while (list.len > 0) {
        Str item = take_item(&list);
        bool excludes = str_drop_prefix(&item, STR("-"));
        if (!excludes)
            str_drop_prefix(&item, STR("+"));
        if (item.len == 0)
            continue;
        const Regex *regex =
            regex_compile(str_replace(arena, item, STR("\\,"), STR(",")), false, err);
        if (!regex)
            return NULL;
        if (excludes)
            vec_push(arena, &filter->excluded, regex);
        else
            vec_push(arena, &filter->included, regex);
    }
    return filter;
}

bool regex_filter_passes(const RegexFilter *filter, Str text)
{
    for (size_t i = 0; i < filter->excluded.count; i++) {
        if (regex_matches(filter->excluded.items[i], text))
            return false;
    }
    for (size_t i = 0; i < filter->included.count; i++) {
        if (regex_matches(filter->included.items[i], text))
            return true;
    }
    return filter->included.count == 0;
}
