#include "cc/toolchain/word_filter.h"

#include "cc/file_types.h"

static bool is_for_linker(Str *word)
{
    static const char *const brackets[] = {
        "-whole-archive", "-no-whole-archive", "--start-group",
        "--end-group",    "--start-lib",       "--end-lib",
    };
    Str bare = *word;
    if (!str_drop_prefix(&bare, STR("-Wl,"))) {
        if (str_starts_with(bare, STR("-")))
            return str_starts_with(bare, STR("-l"));
        return cc_type_is_prebuilt(cc_path_type(bare, NULL)) || str_ends_with(bare, STR(".ifso"));
    }
    for (size_t i = 0; i < ARRAY_LEN(brackets); i++) {
        if (str_is(bare, brackets[i])) {
            *word = bare;
            return true;
        }
    }
    return false;
}

bool word_filter_passes(WordFilter *filter, Str *word)
{
    if (filter->part == WORDS_ALL)
        return !filter->dropped || !regex_matches(filter->dropped, *word);
    bool is_output = filter->is_after_dash_o;
    filter->is_after_dash_o = str_is(*word, "-o");
    return (!is_output && is_for_linker(word)) == (filter->part == WORDS_FOR_LINKER);
}
