#include "exec/depfile.h"

typedef struct {
    Str text;
    size_t at;
} Scanner;

/* The text seems to end in newlines. */
static char peek(const Scanner *in, size_t ahead)
{
    return in->at + ahead < in->text.len ? in->text.ptr[in->at + ahead] : '\n';
}

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == '\0';
}

/* The length of the backslash and line end that stand `ahead`, or 0. */
static size_t continuation(const Scanner *in, size_t ahead)
{
    if (peek(in, ahead) != '\\')
        return 0;
    size_t newline = peek(in, ahead + 1) == '\r' ? 2 : 1;
    return peek(in, ahead + newline) == '\n' ? newline + 1 : 0;
}

/* Backslashes are doubled before a blank, and an odd one escapes it. One before `#` escapes that.
 * Elsewhere they stand for themselves, as in a Windows path. */
static char *copy_backslashes(Scanner *in, char *out)
{
    size_t count = 1;
    while (peek(in, count) == '\\' && !continuation(in, count))
        count++;
    char next = peek(in, count);
    bool blank = next == ' ' || next == '\t';
    size_t kept = blank ? count / 2 : count - (next == '#');
    memset(out, '\\', kept);
    out += kept;
    in->at += count;
    if (blank && count % 2) {
        *out++ = next;
        in->at++;
    }
    return out;
}

/* Returns the end of the copy. Among the targets a word also ends at a colon before a space, which
 * leaves "C:/x" whole. */
static char *copy_word(Scanner *in, bool *in_targets, char *out)
{
    for (char c; !is_space(c = peek(in, 0)) && !continuation(in, 0);) {
        if (c == '\\') {
            out = copy_backslashes(in, out);
            continue;
        }
        in->at += c == '$' && peek(in, 1) == '$' ? 2 : 1;
        if (c == ':' && *in_targets && (is_space(peek(in, 0)) || continuation(in, 0)))
            *in_targets = false;
        else
            *out++ = c;
    }
    return out;
}

void depfile_parse(Arena *arena, Str text, StrList *names)
{
    Scanner in = {text};
    char *out = arena_alloc_raw(arena, text.len + 1);
    bool in_targets = true;
    while (in.at < text.len) {
        if (continuation(&in, 0)) {
            in.at += continuation(&in, 0);
        } else if (is_space(peek(&in, 0))) {
            in_targets |= peek(&in, 0) == '\n';
            in.at++;
        } else {
            bool is_target = in_targets;
            char *end = copy_word(&in, &in_targets, out);
            if (is_target)
                continue;
            vec_push(arena, names, (Str){out, (size_t)(end - out)});
            *end = '\0';
            out = end + 1;
        }
    }
}
