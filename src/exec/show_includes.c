#include "exec/show_includes.h"

#include "base/buf.h"

enum { MOST_PREFIX_BYTES = 100 };

#define ENGLISH "Note: including file:"

static Str as_path(Arena *arena, Str text)
{
    return str_copy(arena, str_replace(arena, str_trim(text), STR("\\"), STR("/")));
}

/* The words hold a colon. A diagnostic may end in a file too, but starts with a place or a code.
 * In no code page is a byte of another character among those that are tested here. */
static Str prefix_of(Arena *arena, Str line, FileTest test)
{
    bool has_colon = false;
    for (size_t i = 0; i < MIN(line.len, MOST_PREFIX_BYTES); i++) {
        if (strchr("0123456789(/.#", line.ptr[i]) || (i == 0 && line.ptr[i] == ' '))
            break;
        has_colon |= line.ptr[i] == ':';
        if (has_colon && line.ptr[i] == ' ' && line.ptr[i - 1] != ' ' &&
            test.is_file(test.context, as_path(arena, str_skip(line, i))))
            return str_prefix(line, i);
    }
    return (Str){0};
}

static Str learn_prefix(Arena *arena, Str output, FileTest test)
{
    Str prefix = str_find(output, STR(ENGLISH)) != STR_NPOS ? STR(ENGLISH) : (Str){0};
    for (Str rest = output, line; !prefix.len && str_next(&rest, '\n', &line);)
        prefix = prefix_of(arena, line, test);
    return prefix;
}

Str show_includes_parse(Arena *arena, Str output, Str source_name, FileTest test, StrList *names)
{
    Str prefix = learn_prefix(arena, output, test);
    Buf others = {.arena = arena};
    for (Str rest = output, line; str_next(&rest, '\n', &line);) {
        if (prefix.len && str_drop_prefix(&line, prefix)) {
            vec_push(arena, names, as_path(arena, line));
        } else if (!str_equal(str_trim(line), source_name)) {
            buf_add(&others, line);
            buf_add_char(&others, '\n');
        }
    }
    return buf_str(&others);
}
