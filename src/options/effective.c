#include "options/effective.h"

/* What a later use must share with this one to override it. Empty if none can. */
static Str setting_of(Arena *arena, const OptionUse *use)
{
    if (use->kind != USE_FLAG || !flag_accumulates(use->id))
        return use->name;
    FlagType type = flag_info(use->id)->type;
    if (type != F_REPEATED_PAIR && type != F_REPEATED_VARIABLE)
        return STR("");
    Str name, value;
    str_cut(use->value, '=', &name, &value);
    return str_format(arena, STR_FMT "=" STR_FMT, STR_ARG(use->name), STR_ARG(name));
}

/* Nothing is known of how the values of a flag without effect combine. */
static bool can_be_overridden(const OptionUse *use)
{
    return use->kind != USE_FOREIGN || use->foreign.is_switch || use->foreign.group->is_fixed;
}

const OptionUse **options_deciding_uses(Arena *arena, const Options *options)
{
    const OptionUses *uses = &options_expansion(options)->uses;
    const OptionUse **deciding = ARENA_ARRAY(arena, const OptionUse *, uses->count + 1);
    StrMap last = {0};
    for (size_t i = uses->count; i-- > 0;) {
        const OptionUse *use = deciding[i] = &uses->items[i];
        Str setting = setting_of(arena, use);
        if (!setting.len || !can_be_overridden(use))
            continue;
        bool is_last;
        MapValue *later = str_map_put(arena, &last, setting, &is_last);
        if (is_last)
            later->constant = use;
        deciding[i] = later->constant;
    }
    return deciding;
}

Str option_use_word(Arena *arena, const OptionUse *use)
{
    bool is_switch = use->kind == USE_FLAG      ? flag_is_switch(use->id)
                     : use->kind == USE_FOREIGN ? use->foreign.is_switch
                                                : !use->has_value;
    bool is_off = is_switch && str_is(use->value, "false");
    if (is_off || (is_switch && str_is(use->value, "true")))
        return str_format(arena, "--%s" STR_FMT, is_off ? "no" : "", STR_ARG(use->name));
    return str_format(arena, "--" STR_FMT "=" STR_FMT, STR_ARG(use->name), STR_ARG(use->value));
}
