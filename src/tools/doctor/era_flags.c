/* Flags of an rc file that the workspace's own version of Bazel does not have. Thyme takes those of
 * all versions, but such a line was written for another, and stops whoever builds with Bazel. */
#include "era/version.h"
#include "tools/doctor/fixes.h"

static const struct {
    const char *lacking_up_to, *lacking_from, *flags;
} rows[] = {
#define FLAG_ERAS(...) {__VA_ARGS__},
#include "tools/doctor/flag_eras.def"
#undef FLAG_ERAS
};

/* The flags that this version lacks, each with its row. */
static StrMap lacking_flags(Arena *arena, const Era *era)
{
    StrMap lacking = {0};
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        Era edge;
        if (!(era_parse_numbers(str_from(rows[i].lacking_up_to), &edge) &&
              era_compare(era, &edge) <= 0) &&
            !(era_parse_numbers(str_from(rows[i].lacking_from), &edge) &&
              era_compare(era, &edge) >= 0))
            continue;
        for (Str rest = str_from(rows[i].flags), name; str_next(&rest, ' ', &name);)
            str_map_put(arena, &lacking, name, NULL)->number = i;
    }
    return lacking;
}

/* A renamed flag is known here by its new name, so the line must say which one was written. */
static bool is_spelled_so(const OptionUse *use)
{
    Str line = finding_source_line(use->loc),
        word = str_skip(line, MIN(use->loc.column - 1, line.len));
    if (!str_drop_prefix(&word, STR("--")))
        return false;
    return str_starts_with(word, use->name) ||
           (str_drop_prefix(&word, STR("no")) && str_starts_with(word, use->name));
}

void doctor_era_flags(Exam *exam)
{
    const Era *era = options_era(exam->options);
    StrMap lacking = lacking_flags(exam->arena, era);
    const OptionUses *uses = &options_expansion(exam->test_options)->uses;
    for (size_t i = 0; i < uses->count; i++) {
        const OptionUse *use = &uses->items[i];
        const MapValue *row = str_map_find(&lacking, use->name);
        if (!row || !use->loc.line || use->commands & (IN_STARTUP | IN_TOOLS | IN_WHEEL) ||
            str_starts_with(use->section, STR("doctor")) ||
            str_starts_with(use->section, STR("wheel")) || !is_spelled_so(use))
            continue;
        Finding *f = finding_add(exam->findings, FINDING_FLAG_OF_OTHER_ERA, use->loc, use->name,
                                 "Bazel %s has no flag --" STR_FMT,
                                 era_version(exam->arena, era).ptr, STR_ARG(use->name));
        Era edge;
        const char *gone = rows[row->number].lacking_from;
        bool is_gone = era_parse_numbers(str_from(gone), &edge) && era_compare(era, &edge) >= 0;
        diag_note(&f->diag, NO_LOC, "It %s Bazel %s. Thyme takes it, but Bazel would stop here",
                  is_gone ? "was gone by" : "came after",
                  is_gone ? gone : rows[row->number].lacking_up_to);
        diag_note(&f->diag, era->chosen_at, "the era is %s (" STR_FMT ")",
                  era_version(exam->arena, era).ptr, STR_ARG(era->reason));
        fix_change_use(f, "", use, STR(""));
    }
}
