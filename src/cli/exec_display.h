/* What is shown while a plan runs: the status, commands, actions' output, and tests as they end. */
#ifndef THYME_CLI_EXEC_DISPLAY_H
#define THYME_CLI_EXEC_DISPLAY_H

#include "base/regex.h"
#include "exec/exec.h"
#include "options/options.h"
#include "tools/finding.h"

typedef struct {
    const Options *options;
    const Layout *layout;
    const Plan *plan;
    Findings explanations;      /* of failed links, so that each cause shows once */
    const Regex *output_filter; /* NULL shows all */
} ExecDisplay;

MUST_USE bool exec_display_init(ExecDisplay *display, const Options *options, const Layout *layout,
                                const Plan *plan, Diag *err);

/* Points to `display`. */
ExecListener exec_display_listener(ExecDisplay *display);

#endif
