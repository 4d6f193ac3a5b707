#include "base/shell.h"

static bool is_plain(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           (c && strchr("@%-_+:,./", c));
}

void shell_quote(Buf *out, Str word)
{
    bool plain = word.len > 0;
    for (size_t i = 0; plain && i < word.len; i++)
        plain = is_plain(word.ptr[i]) || (i > 0 && word.ptr[i] == '~');
    if (plain) {
        buf_add(out, word);
        return;
    }
    buf_add_char(out, '\'');
    for (size_t i = 0; i < word.len; i++) {
        if (word.ptr[i] == '\'')
            buf_add(out, STR("'\\''"));
        else
            buf_add_char(out, word.ptr[i]);
    }
    buf_add_char(out, '\'');
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* Reads the word at the start of `rest`, and returns what is wrong with it, or NULL. */
static const char *take_word(Str *rest, Buf *word)
{
    char quote = 0;
    size_t at = 0;
    for (; at < rest->len && (quote || !is_blank(rest->ptr[at])); at++) {
        char c = rest->ptr[at];
        if (quote ? c == quote : c == '\'' || c == '"') {
            quote = quote ? 0 : c;
            continue;
        }
        if (c == '\\' && quote != '\'') {
            if (++at == rest->len)
                return "ends in a backslash";
            c = rest->ptr[at];
            if (quote && c != '\\' && c != '"')
                buf_add_char(word, '\\');
        }
        buf_add_char(word, c);
    }
    *rest = str_skip(*rest, at);
    return quote ? "has a quote that is never closed" : NULL;
}

bool shell_split(Arena *arena, Str text, StrList *words, Diag *err)
{
    for (Str rest = text; rest.len > 0;) {
        if (is_blank(rest.ptr[0])) {
            rest = str_skip(rest, 1);
            continue;
        }
        Buf word = {.arena = arena};
        const char *fault = take_word(&rest, &word);
        if (fault)
            return diag_set(err, "bad-quoting", NO_LOC, "`" STR_FMT "` %s", STR_ARG(text), fault);
        vec_push(arena, words, buf_str(&word));
    }
    return true;
}

void shell_escape_for_batch(Buf *out, Str text)
{
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c && strchr("%^&|<>()\"", c))
            buf_add_char(out, c == '%' ? '%' : '^');
        buf_add_char(out, c);
    }
}

void shell_quote_for_batch(Buf *out, Str word)
{
    buf_add(out, STR("^\""));
    size_t backslashes = 0;
    for (size_t i = 0; i <= word.len; i++) {
        bool is_quote = i < word.len && word.ptr[i] == '"';
        for (size_t n = 0; (is_quote || i == word.len) && n < backslashes + is_quote; n++)
            buf_add_char(out, '\\');
        backslashes = i < word.len && word.ptr[i] == '\\' ? backslashes + 1 : 0;
        shell_escape_for_batch(out, i < word.len ? str_slice(word, i, i + 1) : STR("\""));
    }
}
