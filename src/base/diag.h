/* Errors and warnings as data. The code that finds a fault describes it, callers add notes, and
 * only the command line prints. A zeroed Diag is empty. Its text lives as long as the process, so
 * a Diag is copied by assignment, and a note added to a copy leaves the original as it was. */
#ifndef THYME_BASE_DIAG_H
#define THYME_BASE_DIAG_H

#include "base/buf.h"
#include "base/sym.h"

/* Bazel's exit codes. */
typedef enum {
    EXIT_OK = 0,
    EXIT_BUILD_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_TESTS_FAILED = 3,
    EXIT_PARTIAL_QUERY = 3,
    EXIT_NO_TESTS = 4,
    EXIT_RUN_FAILED = 6,
    EXIT_QUERY_FAILED = 7,
    EXIT_INTERRUPTED = 8,
    EXIT_LOCK_HELD = 9,
    EXIT_OUT_OF_MEMORY = 33,
    EXIT_REMOTE_FAILED = 34,
    EXIT_ENVIRONMENT = 36,
    EXIT_INTERNAL = 37,
    EXIT_EXTERNAL_DEPS = 48,
} ExitCode;

/* `file` is an absolute path, or empty for no place. Lines and columns count from 1; 0 is
 * unknown. */
typedef struct {
    Sym file;
    uint32_t line, column;
} Loc;

#define NO_LOC ((Loc){{0}, 0, 0})

typedef struct Note {
    Loc loc;
    Str text;
    const struct Note *previous; /* the note added before this one */
} Note;

typedef struct {
    const char *name; /* stable, such as "undefined-config"; NULL while empty */
    ExitCode exit_code;
    Loc loc;
    Str message, fix;
    const Note *notes; /* the newest */
} Diag;

/* These replace what `diag` held and return false, so that `return diag_set(...)` fails a call.
 * diag_set is for faults of the build (exit 1), diag_usage for those of the command line (2). */
bool diag_set(Diag *diag, const char *name, Loc loc, const char *format, ...) PRINTF_LIKE(4);
bool diag_usage(Diag *diag, const char *name, Loc loc, const char *format, ...) PRINTF_LIKE(4);
bool diag_vset(Diag *diag, const char *name, Loc loc, const char *format, va_list arguments);
bool diag_interrupted(Diag *diag); /* for work that Ctrl-C has stopped */

/* These add to it, and also return false. */
bool diag_note(Diag *diag, Loc loc, const char *format, ...) PRINTF_LIKE(3);
bool diag_fix(Diag *diag, const char *format, ...) PRINTF_LIKE(2);
bool diag_locate(Diag *diag, Loc loc); /* gives it a place, unless it has one */

/* Sets the fix to "did you mean 'x'?" if one of the names is near enough to `typo`. */
bool diag_suggest_nearest(Diag *diag, Str typo, StrList names);

/* The nearest name, or an empty string if none is near enough to be a likely typo. */
Str nearest_name(Str typo, StrList names);

/* Whether both stem from the same diag_set, whatever notes each has gained since. */
static inline bool diag_same_cause(const Diag *a, const Diag *b)
{
    return a->message.ptr == b->message.ptr;
}

typedef enum {
    SEVERITY_ERROR,
    SEVERITY_WARNING,
    SEVERITY_INFO,
    SEVERITY_DEBUG,    /* Starlark's print */
    SEVERITY_PROGRESS, /* replaces the last one, and shows only on a terminal */
} Severity;

/* Appends "ERROR: file:line:column: message [name]", the source line, the notes and the fix. */
void diag_render(const Diag *diag, Severity severity, bool color, Buf *out);

/* Messages that do not stop the work go to one handler, which any thread may call.
 * With no handler they are dropped. */
typedef void (*ReportHandler)(void *context, Severity severity, const Diag *diag);
void report_set_handler(ReportHandler handler, void *context);
void report_diag(Severity severity, const Diag *diag);
/* `name` may be NULL for a message that is no fault. */
void report(Severity severity, const char *name, Loc loc, const char *format, ...) PRINTF_LIKE(4);

#endif
