#include "era/version.h"

#include "base/path.h"

enum { MAX_VERSION_PART = 999 };

static const Era last_releases[] = {
    {0, 15, 2}, {0, 16, 1}, {0, 17, 2}, {0, 18, 1}, {0, 19, 2}, {0, 20, 0}, {0, 21, 0}, {0, 22, 0},
    {0, 23, 2}, {0, 24, 1}, {0, 25, 3}, {0, 26, 1}, {0, 27, 2}, {0, 28, 1}, {0, 29, 1}, {1, 2, 1},
    {2, 2, 0},  {3, 7, 2},  {4, 2, 4},  {5, 4, 1},  {6, 5, 0},  {7, 7, 1},  {8, 7, 0},  {9, 2, 0},
};

const Era *era_last_releases(size_t *count)
{
    *count = ARRAY_LEN(last_releases);
    return last_releases;
}

int era_compare(const Era *a, const Era *b)
{
    int difference = a->major != b->major   ? a->major - b->major
                     : a->minor != b->minor ? a->minor - b->minor
                                            : a->patch - b->patch;
    return (difference > 0) - (difference < 0);
}

bool era_same_series(const Era *a, const Era *b)
{
    return a->major == b->major && (a->major > 0 || a->minor == b->minor);
}

static bool take_number(Str *text, uint16_t *out)
{
    size_t len = 0;
    unsigned number = 0;
    for (; len < text->len && text->ptr[len] >= '0' && text->ptr[len] <= '9'; len++) {
        number = number * 10 + (unsigned)(text->ptr[len] - '0');
        if (number > MAX_VERSION_PART)
            return false;
    }
    *text = str_skip(*text, len);
    *out = (uint16_t)number;
    return len > 0;
}

bool era_parse_numbers(Str text, Era *out)
{
    out->patch = 0;
    if (!take_number(&text, &out->major) || !str_drop_prefix(&text, STR(".")) ||
        !take_number(&text, &out->minor))
        return false;
    if (str_drop_prefix(&text, STR(".")) && !take_number(&text, &out->patch))
        return false;
    return !text.len || str_starts_with(text, STR("rc")) || text.ptr[0] == '-';
}

bool era_parse(Str text, Era *out)
{
    Str rest = path_basename(text);
    if (!take_number(&rest, &out->major))
        return false;
    bool is_major = !rest.len || str_is(rest, ".x") || str_is(rest, ".*");
    if (!is_major && !era_parse_numbers(path_basename(text), out))
        return false;
    for (size_t i = ARRAY_LEN(last_releases); i-- > 0;) {
        const Era *last = &last_releases[i];
        if (is_major && last->major == out->major) {
            out->minor = last->minor;
            out->patch = last->patch;
        }
        if (era_same_series(last, out))
            return true;
    }
    return false;
}
