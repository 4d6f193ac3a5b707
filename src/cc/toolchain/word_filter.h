/* Which of the words that a toolchain gives go on a command line. */
#ifndef THYME_CC_TOOLCHAIN_WORD_FILTER_H
#define THYME_CC_TOOLCHAIN_WORD_FILTER_H

#include "base/regex.h"

/* Old Bazels split a link: the linker itself reads the inputs from a file, and the compiler that
 * drives it gets the rest. So every option comes before every input. */
typedef enum { WORDS_ALL, WORDS_FOR_DRIVER, WORDS_FOR_LINKER } WordPart;

/* A zeroed one passes all. */
typedef struct {
    WordPart part;
    const Regex *dropped; /* from nocopts, or NULL */
    bool is_after_dash_o; /* kept by word_filter_passes */
} WordFilter;

/* May respell the word. */
bool word_filter_passes(WordFilter *filter, Str *word);

#endif
