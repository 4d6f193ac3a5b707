#include "probe/release.h"

#include "base/buf.h"

enum { MAX_DIGITS = 9 };

static size_t count_digits(Str text)
{
    size_t count = 0;
    while (count < text.len && text.ptr[count] >= '0' && text.ptr[count] <= '9')
        count++;
    return count;
}

Release release_take(Str *text)
{
    Release release = {0};
    for (Str rest = *text; release.count < RELEASE_MAX_PARTS;) {
        size_t digits = count_digits(rest);
        int64_t number;
        if (digits > MAX_DIGITS || !str_to_int(str_prefix(rest, digits), &number))
            break;
        release.part[release.count++] = (unsigned)number;
        *text = rest = str_skip(rest, digits);
        if (!str_drop_prefix(&rest, STR(".")))
            break;
    }
    return release;
}

Release release_parse(Str text)
{
    Release release = release_take(&text);
    return text.len ? (Release){0} : release;
}

bool release_starts_with(Release actual, Release wanted)
{
    return release_compare(release_first(actual, wanted.count), wanted) == 0;
}

Release release_first(Release release, unsigned count)
{
    release.count = MIN(release.count, count);
    return release;
}

int release_compare(Release a, Release b)
{
    for (unsigned i = 0; i < MIN(a.count, b.count); i++) {
        if (a.part[i] != b.part[i])
            return a.part[i] < b.part[i] ? -1 : 1;
    }
    return (int)a.count - (int)b.count;
}

Str release_text(Arena *arena, Release release)
{
    Buf text = {.arena = arena};
    for (unsigned i = 0; i < release.count; i++)
        buf_format(&text, "%s%u", i ? "." : "", release.part[i]);
    return buf_str(&text);
}
