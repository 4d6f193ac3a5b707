/* What doctor, audit, configure and wheel find. A finding is a Diag, whose notes hold the evidence
 * on both sides, together with a severity, a subject and the fix as text to paste:
 *
 *     Finding *f = finding_add(findings, FINDING_X, loc, library, "%s would link ...", ...);
 *     diag_note(&f->diag, NO_LOC, "this flag asks for ...");
 *     diag_fix(&f->diag, "rebuild the library, or replace line %u with", loc.line);
 *     finding_paste(f, loc, "build --cxxopt=...");
 *
 * Each kind is a row of findings/AREA.def,
 *
 *     FINDING(ID, "stable-name", ERROR or WARNING)
 *
 * and has the section "## stable-name" in docs/findings/AREA.md, which its output names.
 * All lives as long as the process. One thread uses a list at a time. */
#ifndef THYME_TOOLS_FINDING_H
#define THYME_TOOLS_FINDING_H

#include "base/diag.h"
#include "base/map.h"

#include <jansson.h>

typedef enum {
#define FINDING(id, ...) FINDING_##id,
#include "tools/findings/all.def"
#undef FINDING
    FINDING_COUNT
} FindingId;

typedef struct {
    Diag diag;
    Severity severity; /* that of its row, unless its maker knows better */
    Str subject;       /* the file, flag or label that it is about */
    Str page;          /* such as docs/findings/audit.md#record-mismatch; may be empty */
    Str paste;         /* lines, with no newline at the end; may be empty */
    Loc paste_at;      /* see finding_paste */
} Finding;

/* A zeroed list is empty, and silences nothing. */
typedef struct {
    VEC(Finding *) list; /* in the order found */
    StrList silences;
    size_t silenced_count;
    StrMap seen;
} Findings;

/* Each item is NAME, or NAME:TEXT for only the findings whose subject contains TEXT. A name that is
 * no row's is a fault of the command line. The error has no place. */
MUST_USE bool findings_silence(Findings *findings, StrList items, Diag *err);

/* Never NULL. One that is silenced, or that repeats the name, place and message of another, is
 * returned all the same, but does not join the list. */
Finding *finding_add(Findings *findings, FindingId id, Loc loc, Str subject, const char *format,
                     ...) PRINTF_LIKE(5);

/* Adds a fault that other code has described. If its name is a row's, it gets that row's page. */
Finding *finding_adopt(Findings *findings, Severity severity, const Diag *diag);

/* The text to paste, which is shown below the sentence of diag_fix. It replaces the line `at`. With
 * line 0 it is added to the end of that file, and with NO_LOC it is a command or stands alone. */
void finding_paste(Finding *finding, Loc at, const char *format, ...) PRINTF_LIKE(3);

/* Sets both the sentence, which starts with `lead`, and the text to paste: the line `at` with the
 * first `from` at or after its column changed. False, and no change, if there is none. */
bool finding_paste_edit(Finding *finding, const char *lead, Loc at, Str from, Str to);

/* Without its line end, and on line 1 without a byte order mark. Empty if there is no such line. */
Str finding_source_line(Loc at);

size_t findings_count(const Findings *findings, Severity severity);
ExitCode findings_exit_code(const Findings *findings); /* 1 with errors, otherwise 0 */

/* A Diag for report_diag or diag_render, whose fix also has the text to paste and the page. */
Diag finding_as_diag(const Finding *finding);

/* Hands each to report_diag. */
void findings_report(const Findings *findings);

/* {"findings": [...], "errors": N, "warnings": N, "silenced": N}, which the caller owns and may
 * add to. docs/doctor.md describes it. */
json_t *findings_json(const Findings *findings);

/* A JSON string of any bytes: if they are not UTF-8, those above 127 are written as \xNN. */
json_t *finding_json_text(Str text);

#endif
