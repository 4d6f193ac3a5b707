#include "options/foreign.h"

#include "options/flags.h"

static const ForeignGroup groups[] = {
#define NO_EFFECT(commands, reason, entries) {false, commands, reason, entries},
#define FIXED(commands, reason, entries) {true, commands, reason, entries},
#include "options/foreign.def"
#undef NO_EFFECT
#undef FIXED
};

bool foreign_next(ForeignCursor *at, ForeignFlag *out)
{
    Str entry;
    while (!str_next(&at->rest, ' ', &entry)) {
        if (at->next_group == ARRAY_LEN(groups))
            return false;
        at->rest = str_from(groups[at->next_group++].entries);
    }
    out->group = &groups[at->next_group - 1];
    out->is_switch = !str_cut(entry, '=', &out->name, &out->values);
    if (out->is_switch && !str_cut(entry, '?', &out->name, &out->values))
        out->values = str_drop_prefix(&out->name, STR("-")) ? STR("false") : STR("true");
    return true;
}

bool foreign_find(Str name, ForeignFlag *out)
{
    for (ForeignCursor at = {0}; foreign_next(&at, out);) {
        if (str_equal(out->name, name))
            return true;
    }
    return false;
}

bool foreign_check(const ForeignFlag *flag, Str value, Diag *err)
{
    if (!flag->group->is_fixed || str_equal(value, flag->values))
        return true;
    for (Str rest = flag->values, taken; str_next(&rest, '|', &taken);) {
        if (str_equal(value, taken))
            return true;
    }
    Str usual, others;
    str_cut(flag->values, '|', &usual, &others);
    diag_usage(err, "unsupported-flag", NO_LOC, "--" STR_FMT "=" STR_FMT " is not supported: %s",
               STR_ARG(flag->name), STR_ARG(value), flag->group->reason);
    return diag_fix(err, "remove it, or override it with --" STR_FMT "=" STR_FMT,
                    STR_ARG(flag->name), STR_ARG(usual));
}
