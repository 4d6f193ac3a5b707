#include "tools/explain/words.h"

#include "base/map.h"
#include "base/shell.h"

enum { MOST_WORDS_SHOWN = 8, MOST_WORD_BYTES = 120 };

/* shell_quote also quotes a `=`, which a shell leaves alone in an argument. */
void explain_add_word(Buf *out, Str word)
{
    ArenaMark scratch = scratch_begin(out->arena);
    Str probe = str_replace(scratch.arena, word, STR("="), STR("-"));
    Buf quoted = {.arena = scratch.arena};
    shell_quote(&quoted, probe);
    if (quoted.len == probe.len)
        buf_add(out, word);
    else
        shell_quote(out, word);
    arena_release(scratch);
}

static StrList words_not_in(Arena *arena, StrList words, StrList others)
{
    StrMap counts = {0};
    for (size_t i = 0; i < others.count; i++)
        str_map_put(NULL, &counts, others.items[i], NULL)->number++;
    StrList extra = {0};
    for (size_t i = 0; i < words.count; i++) {
        MapValue *count = str_map_find(&counts, words.items[i]);
        if (count && count->number)
            count->number--;
        else
            vec_push(arena, &extra, words.items[i]);
    }
    str_map_free(&counts);
    return extra;
}

WordChanges word_changes(Arena *arena, StrList before, StrList after)
{
    WordChanges changes = {words_not_in(arena, after, before), words_not_in(arena, before, after)};
    for (size_t i = 0; !word_changes_any(&changes) && i < after.count; i++)
        changes.reordered = !str_equal(before.items[i], after.items[i]);
    return changes;
}

static void add_words(Buf *out, const char *verb, StrList words)
{
    buf_add(out, str_from(verb));
    for (size_t i = 0; i < MIN(words.count, MOST_WORDS_SHOWN); i++) {
        Str word = words.items[i];
        size_t shown = MIN(word.len, MOST_WORD_BYTES);
        while (shown && shown < word.len && (word.ptr[shown] & 0xc0) == 0x80)
            shown--; /* to the start of a character */
        buf_add_char(out, ' ');
        explain_add_word(out, str_prefix(word, shown));
        if (shown < word.len)
            buf_add(out, STR("..."));
    }
    if (words.count > MOST_WORDS_SHOWN)
        buf_format(out, " (and %zu more)", words.count - MOST_WORDS_SHOWN);
}

void word_changes_describe(const WordChanges *changes, Buf *out)
{
    if (changes->reordered)
        buf_add(out, STR("changed in order"));
    if (changes->gained.count)
        add_words(out, "gained", changes->gained);
    if (changes->lost.count)
        add_words(out, changes->gained.count ? " and lost" : "lost", changes->lost);
}
