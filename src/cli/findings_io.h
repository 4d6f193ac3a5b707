/* The start and the end of a command that has findings. */
#ifndef THYME_CLI_FINDINGS_IO_H
#define THYME_CLI_FINDINGS_IO_H

#include "options/options.h"
#include "tools/finding.h"

/* An empty list that obeys --silence. */
MUST_USE bool findings_begin(Findings *findings, const Options *options, Diag *err);

/* Prints the findings as messages. With --json, prints one object on standard output instead,
 * which also gets the fields of `more`. Takes over `more`, which may be NULL. Gives the exit
 * code. */
ExitCode findings_print(const Findings *findings, const Options *options, json_t *more);

/* Reports "SUBJECT: 1 error, 2 warnings", unless --json is given. */
void findings_summarize(const Findings *findings, const Options *options, Str subject);

#endif
