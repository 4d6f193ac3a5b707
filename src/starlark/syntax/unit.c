#include "starlark/syntax/unit.h"

void unit_abandon(Unit *unit)
{
    longjmp(unit->abandon, 1);
}

void unit_fail(Unit *unit, Pos pos, const char *fix, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_vset(unit->err, "starlark-syntax", unit_loc(unit, pos), format, arguments);
    va_end(arguments);
    if (fix)
        diag_fix(unit->err, "%s", fix);
    unit_abandon(unit);
}

void unit_fail_limit(Unit *unit, Pos pos, int most, const char *what)
{
    diag_set(unit->err, "starlark-limit", unit_loc(unit, pos), "this is past the limit of %d %s",
             most, what);
    unit_abandon(unit);
}

_Noreturn void unit_fail_in_era(Unit *unit, Pos pos, EraFeature era, const char *fix,
                                const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_vset(unit->err, "starlark-syntax", unit_loc(unit, pos), format, arguments);
    va_end(arguments);
    diag_fix(unit->err, "%s", fix);
    starlark_era_explain(era, unit->err);
    unit_abandon(unit);
}
