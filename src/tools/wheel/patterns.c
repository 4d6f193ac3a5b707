#include "tools/wheel/patterns.h"

#include "base/path.h"

#include <ctype.h>

static void add_part(Buf *regex, Str part)
{
    for (size_t i = 0; i < part.len; i++) {
        unsigned char c = (unsigned char)part.ptr[i];
        if (c == '*' && !(i && part.ptr[i - 1] == '*'))
            buf_add(regex, STR("[^/]*"));
        else if (c == '?')
            buf_add(regex, STR("[^/]"));
        else if (c != '*')
            buf_format(regex, "%s%c", c < 128 && ispunct(c) ? "\\" : "", c);
    }
    buf_add_char(regex, '/');
}

/* It is matched against the start of the path with a `/` added, so that each part ends in one. */
static bool compile(PathPattern *pattern, Diag *err)
{
    Arena *arena = arena_forever();
    Str text = pattern->text;
    str_drop_suffix(&text, STR("/"));
    pattern->is_anchored = str_find_char(text, '/') != STR_NPOS || str_starts_with(text, STR("@"));
    str_drop_prefix(&text, STR("/"));
    text = path_normalize(arena, text);
    if (!text.len || path_is_absolute(text) || path_is_under(text, STR(".."), NULL)) {
        diag_usage(err, "bad-flag-value", NO_LOC, "'" STR_FMT "' is no path below the workspace",
                   STR_ARG(pattern->text));
        return diag_fix(err, "write it from the workspace's top, such as package/**/*.json");
    }

    Buf regex = {.arena = arena};
    buf_add(&regex, str_starts_with(text, STR("@")) ? STR("^") : STR("^(?!@)"));
    if (!pattern->is_anchored)
        buf_add(&regex, STR("(?:[^/]+/)*"));
    bool is_literal = pattern->is_anchored;
    for (Str rest = text, part; str_next(&rest, '/', &part);) {
        is_literal &= str_find_char(part, '*') == STR_NPOS && str_find_char(part, '?') == STR_NPOS;
        if (is_literal)
            pattern->start = str_prefix(text, (size_t)(part.ptr - text.ptr) + part.len);
        if (str_is(part, "**"))
            buf_add(&regex, STR("(?:[^/]+/)*"));
        else
            add_part(&regex, part);
    }
    pattern->regex = regex_compile(buf_str(&regex), false, err);
    return pattern->regex != NULL;
}

bool patterns_read(const Options *options, FlagId flag, PathPatterns *out, Diag *err)
{
    StrList texts = options_list(options, flag);
    for (size_t i = 0; i < texts.count; i++) {
        PathPattern pattern = {texts.items[i]};
        if (!compile(&pattern, err)) {
            diag_locate(err, options_loc(options, flag));
            return diag_note(err, NO_LOC, "in --%s", flag_info(flag)->name);
        }
        vec_push(arena_forever(), out, pattern);
    }
    return true;
}

bool patterns_match(PathPatterns *patterns, Str path)
{
    ArenaMark scratch = scratch_begin(NULL);
    Str closed = str_concat(scratch.arena, path, STR("/"));
    bool any = false;
    for (size_t i = 0; i < patterns->count; i++) {
        if (regex_matches(patterns->items[i].regex, closed))
            any = patterns->items[i].has_matched = true;
    }
    arena_release(scratch);
    return any;
}
