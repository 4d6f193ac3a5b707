#include "base/diag.h"

/* Sets `text` from a variadic function's own arguments. */
#define FORMAT_INTO(text, format)                                 \
    do {                                                          \
        va_list arguments;                                        \
        va_start(arguments, format);                              \
        (text) = str_vformat(arena_forever(), format, arguments); \
        va_end(arguments);                                        \
    } while (0)

static bool fill(Diag *diag, const char *name, ExitCode code, Loc loc, Str message)
{
    *diag = (Diag){.name = name, .exit_code = code, .loc = loc, .message = message};
    return false;
}

bool diag_vset(Diag *diag, const char *name, Loc loc, const char *format, va_list arguments)
{
    return fill(diag, name, EXIT_BUILD_FAILED, loc,
                str_vformat(arena_forever(), format, arguments));
}

bool diag_set(Diag *diag, const char *name, Loc loc, const char *format, ...)
{
    Str message;
    FORMAT_INTO(message, format);
    return fill(diag, name, EXIT_BUILD_FAILED, loc, message);
}

bool diag_usage(Diag *diag, const char *name, Loc loc, const char *format, ...)
{
    Str message;
    FORMAT_INTO(message, format);
    return fill(diag, name, EXIT_USAGE, loc, message);
}

bool diag_interrupted(Diag *diag)
{
    diag_set(diag, "interrupted", NO_LOC, "interrupted");
    diag->exit_code = EXIT_INTERRUPTED;
    return false;
}

bool diag_note(Diag *diag, Loc loc, const char *format, ...)
{
    Note *note = ARENA_NEW(arena_forever(), Note);
    *note = (Note){.loc = loc, .previous = diag->notes};
    FORMAT_INTO(note->text, format);
    diag->notes = note;
    return false;
}

bool diag_fix(Diag *diag, const char *format, ...)
{
    FORMAT_INTO(diag->fix, format);
    return false;
}

bool diag_locate(Diag *diag, Loc loc)
{
    if (!diag->loc.file.id)
        diag->loc = loc;
    return false;
}

bool diag_suggest_nearest(Diag *diag, Str typo, StrList names)
{
    Str nearest = nearest_name(typo, names);
    if (nearest.len > 0)
        diag_fix(diag, "did you mean '" STR_FMT "'?", STR_ARG(nearest));
    return false;
}

static ReportHandler report_handler;
static void *report_context;

void report_set_handler(ReportHandler handler, void *context)
{
    report_handler = handler;
    report_context = context;
}

void report_diag(Severity severity, const Diag *diag)
{
    if (report_handler)
        report_handler(report_context, severity, diag);
}

void report(Severity severity, const char *name, Loc loc, const char *format, ...)
{
    Diag diag = {.name = name, .exit_code = EXIT_BUILD_FAILED, .loc = loc};
    FORMAT_INTO(diag.message, format);
    report_diag(severity, &diag);
}
