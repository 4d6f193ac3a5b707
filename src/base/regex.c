#include "base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#define PCRE2_STATIC
#include <pcre2.h>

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

const Regex *regex_compile(Str pattern, bool whole, Diag *err)
{
    pcre2_general_context *memory =
        pcre2_general_context_create(allocate_forever, keep_forever, NULL);
    int fault;
    PCRE2_SIZE offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)(pattern.ptr ? pattern.ptr : ""), pattern.len,
                                     whole ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0, &fault,
                                     &offset, pcre2_compile_context_create(memory));
    if (!code) {
        PCRE2_UCHAR reason[256];
        pcre2_get_error_message(fault, reason, sizeof reason);
        diag_usage(err, "bad-regex", NO_LOC,
                   "invalid regular expression '" STR_FMT "': %s, at offset %zu", STR_ARG(pattern),
                   (const char *)reason, offset);
    }
    return (const Regex *)code;
}

bool regex_matches(const Regex *regex, Str text)
{
    /* With a context of its own, a match takes its memory from the C heap and not as the pattern
     * did. */
    pcre2_match_context *context = pcre2_match_context_create(NULL);
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    int result = pcre2_match((const pcre2_code *)regex, (PCRE2_SPTR)(text.ptr ? text.ptr : ""),
                             text.len, 0, 0, match, context);
    pcre2_match_data_free(match);
    pcre2_match_context_free(context);
    return result >= 0;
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
        const Regex *regex = regex_compile(item, false, err);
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
