/* A flag that silently wipes out an earlier use of itself. To override is what configs, later
 * sections and other rc files are for, so this looks only at two lines of one section of one file.
 * For filters, which people expect to add up, the files may differ. */
#include "options/effective.h"
#include "tools/doctor/fixes.h"

static bool is_filter(const OptionUse *use)
{
    return use->kind == USE_FLAG && flag_info(use->id)->type == F_COMMA_LIST &&
           str_ends_with(use->name, STR("_filters"));
}

static StrList items_of(Arena *arena, Str value)
{
    StrList items = {0};
    for (Str item; str_next(&value, ',', &item);)
        vec_push(arena, &items, item);
    return items;
}

static bool has_opposite(Arena *arena, StrList items, Str item)
{
    return str_list_has(
        items, str_drop_prefix(&item, STR("-")) ? item : str_concat(arena, STR("-"), item));
}

/* The items of `earlier` that `later` says nothing about. */
static StrList lost_items(Arena *arena, const OptionUse *earlier, const OptionUse *later)
{
    StrList lost = {0}, kept = items_of(arena, later->value);
    for (Str rest = earlier->value, item; str_next(&rest, ',', &item);) {
        if (!str_list_has(kept, item) && !has_opposite(arena, kept, item))
            vec_push(arena, &lost, item);
    }
    return lost;
}

static void check_pair(Exam *exam, const OptionUse *earlier, const OptionUse *later)
{
    Arena *arena = exam->arena;
    bool adds_up = is_filter(later) && later->value.len > 0;
    if (!earlier->loc.line || !later->loc.line || !str_equal(earlier->section, later->section) ||
        !(adds_up || sym_equal(earlier->loc.file, later->loc.file)))
        return;
    StrList lost = adds_up ? lost_items(arena, earlier, later) : (StrList){0};
    if (adds_up ? lost.count == 0 : str_equal(earlier->value, later->value))
        return;

    Finding *f = finding_add(exam->findings, FINDING_OPTION_OVERRIDDEN, later->loc, later->name,
                             "%s wipes out %s", option_use_word(arena, later).ptr,
                             option_use_word(arena, earlier).ptr);
    diag_note(&f->diag, earlier->loc, "this use has no effect");
    if (!adds_up) {
        fix_change_use(f, "keep one of them: ", earlier, STR(""));
        return;
    }
    vec_push(arena, &lost, later->value);
    fix_change_use(f, "to have both, ", later, str_join(arena, lost, STR(",")));
}

void doctor_overridden_options(Exam *exam)
{
    const OptionUses *uses = &options_expansion(exam->test_options)->uses;
    const OptionUse **deciding = options_deciding_uses(exam->arena, exam->test_options);
    /* Uses with the same decider set the same thing. Each is held against the last in its section.
     */
    StrMap next = {0};
    VEC(const OptionUse *) pairs = {0};
    for (size_t i = uses->count; i-- > 0;) {
        const OptionUse *use = &uses->items[i];
        Str key = str_format(exam->arena, "%p " STR_FMT, (const void *)deciding[i],
                             STR_ARG(use->section));
        MapValue *later = str_map_put(exam->arena, &next, key, NULL);
        const OptionUse *winner = later->constant;
        /* A config that is expanded twice meets its own lines again. */
        if (winner &&
            (!sym_equal(use->loc.file, winner->loc.file) || use->loc.line <= winner->loc.line)) {
            vec_push(exam->arena, &pairs, winner);
            vec_push(exam->arena, &pairs, use);
        }
        if (!winner)
            later->constant = use;
    }
    while (pairs.count) {
        const OptionUse *earlier = vec_pop(&pairs);
        check_pair(exam, earlier, vec_pop(&pairs));
    }
}
