#include "repo/module/version.h"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_identifiers(Str text)
{
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
        bool is_inner_dot = c == '.' && i > 0 && i + 1 < text.len && text.ptr[i - 1] != '.';
        if (!is_letter && !is_digit(c) && c != '-' && !is_inner_dot)
            return false;
    }
    return text.len > 0;
}

bool mod_version_parse(Str text, Str *version, Diag *err)
{
    Str build, release, prerelease;
    bool has_build = str_cut(text, '+', version, &build);
    bool has_prerelease = str_cut(*version, '-', &release, &prerelease);
    if (!text.len || (is_identifiers(release) && (!has_prerelease || is_identifiers(prerelease)) &&
                      (!has_build || is_identifiers(build))))
        return true;
    diag_set(err, "bad-module-version", NO_LOC, "'" STR_FMT "' is not a version", STR_ARG(text));
    return diag_fix(err, "write letters and digits between dots, such as 1.2.0 or 1.2.0-rc.1");
}

static bool is_number(Str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (!is_digit(text.ptr[i]))
            return false;
    return true;
}

static Str without_leading_zeros(Str number)
{
    while (str_drop_prefix(&number, STR("0")))
        ;
    return number;
}

/* Numbers come before words. Equal numbers, such as 07 and 7, go by their text. */
static int compare_identifier(Str a, Str b)
{
    if (is_number(a) != is_number(b))
        return is_number(a) ? -1 : 1;
    Str x = without_leading_zeros(a), y = without_leading_zeros(b);
    if (!is_number(a) || str_equal(x, y))
        return str_compare(a, b);
    if (x.len != y.len)
        return x.len < y.len ? -1 : 1;
    return str_compare(x, y);
}

static int compare_identifiers(Str a, Str b)
{
    for (;;) {
        Str x, y;
        bool has_x = str_next(&a, '.', &x), has_y = str_next(&b, '.', &y);
        if (!has_x || !has_y)
            return has_x - has_y;
        int order = compare_identifier(x, y);
        if (order)
            return order;
    }
}

int mod_version_compare(Str a, Str b)
{
    if (!a.len || !b.len)
        return !a.len - !b.len;
    Str a_release, a_pre, b_release, b_pre;
    bool a_is_pre = str_cut(a, '-', &a_release, &a_pre);
    bool b_is_pre = str_cut(b, '-', &b_release, &b_pre);
    int order = compare_identifiers(a_release, b_release);
    if (order)
        return order;
    return a_is_pre && b_is_pre ? compare_identifiers(a_pre, b_pre) : b_is_pre - a_is_pre;
}
