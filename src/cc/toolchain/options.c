#include "cc/toolchain/options.h"

#include "cc/support/strings.h"

StrList cc_copts(Arena *arena, const Config *config, FlagId flag)
{
    StrList copts = {0};
    if (config_is_exec(config))
        vec_push(arena, &copts, STR("-g0"));
    strings_append(arena, &copts, config_list(config, flag));
    return copts;
}

bool cc_strips_debug_info(const Config *config)
{
    Str strip = config_string(config, FLAG_STRIP);
    return str_is(strip, "always") ||
           (str_is(strip, "sometimes") &&
            str_is(config_string(config, FLAG_COMPILATION_MODE), "fastbuild"));
}

/* Splits at commas; "\," is a comma within an option. */
static StrList split_options(Arena *arena, Str text)
{
    StrList options = {0};
    for (size_t start = 0, i = 0; i <= text.len; i++) {
        if (i < text.len && (text.ptr[i] != ',' || (i && text.ptr[i - 1] == '\\')))
            continue;
        Str option = str_replace(arena, str_slice(text, start, i), STR("\\,"), STR(","));
        if (str_trim(option).len)
            vec_push(arena, &options, option);
        start = i + 1;
    }
    return options;
}

bool per_file_copts_parse(const Config *config, PerFileCopts *out, Diag *err)
{
    StrList uses = config_list(config, FLAG_PER_FILE_COPT);
    for (size_t i = 0; i < uses.count; i++) {
        Str filter, options = {0};
        str_cut(uses.items[i], '@', &filter, &options);
        PerFileCopt parsed = {regex_filter_compile(filter, err),
                              split_options(arena_forever(), options)};
        if (!parsed.filter)
            return diag_note(err, NO_LOC, "in --per_file_copt=" STR_FMT, STR_ARG(uses.items[i]));
        vec_push(arena_forever(), out, parsed);
    }
    return true;
}

void per_file_copts_apply(Arena *arena, PerFileCopts all, const File *source, StrList *copts)
{
    for (size_t i = 0; i < all.count; i++) {
        if (regex_filter_passes(all.items[i].filter, label_str(source->owner)) ||
            regex_filter_passes(all.items[i].filter, file_path(source)))
            strings_append(arena, copts, all.items[i].copts);
    }
}
