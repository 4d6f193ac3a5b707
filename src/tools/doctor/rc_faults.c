/* Flags of rc files that would stop any other command: an undefined config, an unknown flag, a bad
 * value. For `doctor` the options pass over them. */
#include "tools/doctor/fixes.h"

/* The name that diag_suggest_nearest has offered, or empty. */
static Str suggestion(const Diag *fault)
{
    Str name = fault->fix;
    return str_drop_prefix(&name, STR("did you mean '")) && str_drop_suffix(&name, STR("'?"))
               ? name
               : STR("");
}

static void offer_line(Exam *exam, Finding *f)
{
    Str nearest = suggestion(&f->diag), name = str_from(f->diag.name);
    const char *lead =
        nearest.len ? str_format(exam->arena, "if you meant '" STR_FMT "', ", STR_ARG(nearest)).ptr
                    : "";
    Loc at = f->diag.loc;
    if (str_is(name, "undefined-config")) {
        fix_replace_flag(f, nearest.len ? lead : "define that config, or ", at,
                         nearest.len ? str_concat(exam->arena, STR("--config="), nearest)
                                     : nearest);
        return;
    }
    if (!str_is(name, "unknown-flag"))
        return;
    Str line = finding_source_line(at), typed = str_skip(line, MIN(at.column - 1, line.len)), rest;
    str_cut(typed, ' ', &typed, &rest);
    str_cut(typed, '=', &typed, &rest);
    if (!nearest.len || !finding_paste_edit(f, lead, at, typed, nearest))
        fix_replace_flag(f, "", at, STR(""));
}

void doctor_rc_faults(Exam *exam)
{
    const Expansion *expansion = options_expansion(exam->test_options);
    for (size_t i = 0; i < expansion->faults.count; i++)
        offer_line(exam,
                   finding_adopt(exam->findings, SEVERITY_ERROR, &expansion->faults.items[i]));
}
