/* Actions of a plan, printed as Bazel's aquery prints them.
 *
 * Tools of the machine are left out of an action's inputs, as Bazel does not know of them.
 * Declared headers are among the inputs. */
#ifndef THYME_QUERY_AQUERY_PRINT_H
#define THYME_QUERY_AQUERY_PRINT_H

#include "plan/plan.h"

typedef struct {
    const Plan *plan;
    IdSpan actions;
    bool artifacts, command_lines, param_files, written_contents; /* what to include */

    /* Gets the answer piece by piece. */
    void (*write)(void *context, Str text);
    void *context;
} ActionReport;

typedef bool (*ActionPrinter)(const ActionReport *report, Diag *err);

MUST_USE bool action_print_text(const ActionReport *report, Diag *err);
MUST_USE bool action_print_summary(const ActionReport *report, Diag *err);

/* The message analysis.ActionGraphContainer, in the JSON form of protocol buffers. */
MUST_USE bool action_print_json(const ActionReport *report, Diag *err);

#endif
