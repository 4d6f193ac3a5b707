/* An rc file, from its words to the options of a command. */
#include "base/path.h"
#include "fuzz.h"
#include "options/parse.h"

/* Takes each line for the start of one, whether or not it continues another. */
static bool imports_stay_near(Str text)
{
    text = str_skip_bom(text);
    for (size_t at = 0; at < text.len; at++) {
        if (at && text.ptr[at - 1] != '\n' && text.ptr[at - 1] != '\r')
            continue;
        RcWords words = rc_split(str_skip(text, at));
        if (words.count < 2 || !str_ends_with(words.items[0].text, STR("import")))
            continue;
        Str path = words.items[1].text;
        str_drop_prefix(&path, STR("%workspace%/"));
        if (!fuzz_stays_near(path))
            return false;
    }
    return true;
}

void fuzz_rc(Arena *arena, Str input)
{
    if (!imports_stay_near(input))
        return;
    if (fs_kind(path_join(arena, fuzz_dir(), STR("more.rc"))) == OS_KIND_ABSENT)
        fuzz_write(arena, "more.rc", STR("build:more --copt=-O1 --config=a\n"));
    fuzz_write(arena, ".bazelrc", input);
    Str words[] = {STR_INIT("test"), STR_INIT("--era=7"), STR_INIT("//a")};
    OptionsInput given = {{words, ARRAY_LEN(words)}, fuzz_dir(), fuzz_dir()};
    Diag err = {0};
    const Options *options = options_parse(&given, &err);
    if (!fuzz_check(arena, options, &err))
        return;
    options_plan_fingerprint(options);
    fuzz_check(arena, options_check_supported(options, &err), &err);
    fuzz_check(arena, options_without_tests(options, &err), &err);
}
