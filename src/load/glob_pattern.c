#include "load/glob_pattern.h"

static const char *find_fault(Str pattern)
{
    if (pattern.len == 0)
        return "it is empty";
    if (pattern.ptr[0] == '/')
        return "it is an absolute path";
    if (str_find_char(pattern, '?') != STR_NPOS)
        return "'?' is not allowed; only * and ** are";
    if (str_ends_with(pattern, STR("/")) || str_find(pattern, STR("//")) != STR_NPOS)
        return "it has an empty part";
    for (Str rest = pattern, part; str_next(&rest, '/', &part);) {
        if (str_is(part, ".") || str_is(part, ".."))
            return "'.' and '..' are not allowed";
        if (part.len > 2 && str_find(part, STR("**")) != STR_NPOS)
            return "** must stand alone between slashes";
    }
    return NULL;
}

bool glob_pattern_check(Str pattern, Diag *err)
{
    const char *fault = find_fault(pattern);
    return !fault || diag_set(err, "bad-glob", NO_LOC, "invalid glob pattern '" STR_FMT "': %s",
                              STR_ARG(pattern), fault);
}

bool glob_part_matches(Str part, Str name)
{
    if (str_is(part, "*") || str_is(part, "**"))
        return true;
    if (str_starts_with(name, STR(".")) && !str_starts_with(part, STR(".")))
        return false;

    Str piece;
    if (!str_cut(part, '*', &piece, &part))
        return str_equal(piece, name);
    if (!str_drop_prefix(&name, piece))
        return false;
    while (str_cut(part, '*', &piece, &part)) {
        size_t at = str_find(name, piece);
        if (at == STR_NPOS)
            return false;
        name = str_skip(name, at + piece.len);
    }
    return str_ends_with(name, piece);
}

bool glob_pattern_matches(Str pattern, Str path)
{
    /* On a mismatch only the last ** need take one more part. */
    Str retry_pattern = {0}, retry_path = {0}, part, name;
    bool can_retry = false;
    for (;;) {
        bool has_part = str_next(&pattern, '/', &part);
        if (has_part && str_is(part, "**")) {
            retry_pattern = pattern;
            retry_path = path;
            can_retry = true;
            continue;
        }
        bool has_name = str_next(&path, '/', &name);
        if (!has_part && !has_name)
            return true;
        if (has_part && has_name && glob_part_matches(part, name))
            continue;
        if (!can_retry || !str_next(&retry_path, '/', &name))
            return false;
        pattern = retry_pattern;
        path = retry_path;
    }
}

bool glob_exclusion_matches(Str pattern, Str path)
{
    size_t first_star = str_find_char(pattern, '*');
    if (first_star == STR_NPOS)
        return str_equal(pattern, path);
    Str tail = str_skip(pattern, first_star);
    if (str_drop_prefix(&tail, STR("**/*")) && str_find_char(tail, '*') == STR_NPOS)
        return str_starts_with(path, str_prefix(pattern, first_star)) && str_ends_with(path, tail);
    return glob_pattern_matches(pattern, path);
}
