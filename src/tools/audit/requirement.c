#include "tools/audit/requirement.h"

#include <ctype.h>

/* 5 and 5.0.0 are one release. */
static int compare(Release a, Release b)
{
    for (unsigned i = 0; i < RELEASE_MAX_PARTS; i++) {
        unsigned left = i < a.count ? a.part[i] : 0, right = i < b.count ? b.part[i] : 0;
        if (left != right)
            return left < right ? -1 : 1;
    }
    return 0;
}

/* All that start with the first `count` parts, from `low` on. */
static ReleaseRange same_start(Release low, unsigned count)
{
    Release high = release_first(low, MAX(count, 1));
    high.part[high.count - 1]++;
    return (ReleaseRange){low, high};
}

static ReleaseRange specifier_range(Str text)
{
    size_t length = 0;
    while (length < text.len && !isalnum((unsigned char)text.ptr[length]))
        length++;
    Str sign = str_trim(str_prefix(text, length)), rest = str_skip(text, length);
    Release release = release_take(&rest);
    if (release.count == 0)
        return (ReleaseRange){0};
    if (str_is(sign, ">=") || str_is(sign, ">"))
        return (ReleaseRange){.low = release};
    if (str_is(sign, "<") || str_is(sign, "<="))
        return (ReleaseRange){.high = release, .has_high = sign.len == 2};
    if (str_is(sign, "~="))
        return same_start(release, release.count - 1);
    if (!str_starts_with(sign, STR("==")))
        return (ReleaseRange){0};
    return str_ends_with(rest, STR("*")) ? same_start(release, release.count)
                                         : (ReleaseRange){release, release, true};
}

ReleaseRange range_parse(Str specifiers)
{
    ReleaseRange range = {0};
    for (Str item; str_next(&specifiers, ',', &item);)
        range = range_meet(range, specifier_range(str_trim(item)));
    return range;
}

ReleaseRange range_meet(ReleaseRange a, ReleaseRange b)
{
    if (compare(b.low, a.low) > 0)
        a.low = b.low;
    int order = a.high.count ? compare(b.high, a.high) : -1;
    if (b.high.count && (order < 0 || (order == 0 && !b.has_high))) {
        a.high = b.high;
        a.has_high = b.has_high;
    }
    return a;
}

bool range_is_empty(ReleaseRange range)
{
    return range.high.count && compare(range.low, range.high) >= (range.has_high ? 1 : 0);
}

Str range_text(Arena *arena, ReleaseRange range)
{
    Str low = release_text(arena, range.low), high = release_text(arena, range.high);
    if (range.has_high && compare(range.low, range.high) == 0)
        return str_concat(arena, STR("=="), high);
    StrList parts = {0};
    if (low.len > 0)
        vec_push(arena, &parts, str_concat(arena, STR(">="), low));
    if (high.len > 0)
        vec_push(arena, &parts, str_concat(arena, str_from(range.has_high ? "<=" : "<"), high));
    return str_join(arena, parts, STR(","));
}

Requirement requirement_parse(Arena *arena, Str text, Loc loc)
{
    Requirement result = {str_copy(arena, str_trim(text)), loc};
    Str rest, extras;
    str_cut(result.text, ';', &rest, &result.marker);
    result.marker = str_trim(result.marker);

    Buf name = {.arena = arena};
    for (; rest.len > 0; rest = str_skip(rest, 1)) {
        unsigned char c = rest.ptr[0];
        if (!isalnum(c) && c != '-' && c != '_' && c != '.')
            break;
        buf_add_char(&name, isalnum(c) ? (char)tolower(c) : '-');
    }
    result.name = buf_str(&name);
    if (str_starts_with(str_trim(rest), STR("[")))
        str_cut(rest, ']', &extras, &rest);
    rest = str_trim(rest);
    if (str_drop_prefix(&rest, STR("(")))
        str_drop_suffix(&rest, STR(")"));
    if (!str_starts_with(rest, STR("@")))
        result.range = range_parse(rest);
    return result;
}

bool requirement_is_optional(const Requirement *requirement)
{
    return str_find(requirement->marker, STR("extra")) != STR_NPOS;
}
