/* Showing and comparing the words of commands. */
#ifndef THYME_TOOLS_EXPLAIN_WORDS_H
#define THYME_TOOLS_EXPLAIN_WORDS_H

#include "base/buf.h"

/* Appends a word as a shell reads it back, with quotes only where they are needed. */
void explain_add_word(Buf *out, Str word);

typedef struct {
    StrList gained, lost; /* a word that stands twice counts twice */
    bool reordered;       /* the same words, in another order */
} WordChanges;

WordChanges word_changes(Arena *arena, StrList before, StrList after);

static inline bool word_changes_any(const WordChanges *changes)
{
    return changes->gained.count || changes->lost.count || changes->reordered;
}

/* Appends "gained A B and lost C", shortened to fit a line or two. */
void word_changes_describe(const WordChanges *changes, Buf *out);

#endif
