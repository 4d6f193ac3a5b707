/* All that Thyme prints. Any thread may call these, and the text of one call is never split by
 * another's.
 *
 * On a terminal a status of a few lines stays below the messages and is redrawn in place.
 * Elsewhere its first line is printed now and then, so that a log shows signs of life. */
#ifndef THYME_CLI_CONSOLE_H
#define THYME_CLI_CONSOLE_H

#include "options/options.h"

/* Becomes the handler of report(), with no colours and no status until console_configure. */
void console_open(void);
MUST_USE bool console_configure(const Options *options, Diag *err);

/* Takes the status down. Fails if standard output did not take all that was written to it. */
MUST_USE bool console_close(Diag *err);

/* Kinds of text besides the severities. --ui_event_filters can hide all but answers. */
typedef enum {
    TEXT_STDERR = SEVERITY_PROGRESS + 1,
    TEXT_SUBCOMMAND, /* to standard error */
    TEXT_STDOUT,
    TEXT_ANSWER, /* to standard output: what the command was run for */
} TextKind;

void console_print(TextKind kind, Str text);

/* A message, and below it an action's output, as one piece. */
void console_report_with(Severity severity, const Diag *diag, Str output);

/* Reports the error, and gives its exit code. */
ExitCode console_fail(const Diag *err);

/* The exit code of the first error that was reported, or EXIT_OK. */
ExitCode console_first_error(void);

/* Offers each error to `hold`, and shows only those for which it returns false. NULL ends that. */
void console_hold_errors(bool (*hold)(void *context, const Diag *err), void *context);

/* Hands `take` each error that would be shown, and shows none. NULL ends that. */
void console_divert_errors(void (*take)(void *context, const Diag *err), void *context);

/* Each line ends in a newline. An empty status takes the last one down. */
void console_set_status(Str lines);

typedef enum { COLOR_GREEN, COLOR_RED, COLOR_MAGENTA } Color;

/* Appends `text`, in that colour if colours are on. */
void console_paint(Buf *out, Color color, Str text);

#endif
