/* What is shown while a plan runs: the status, commands, actions' output, and tests as they end. */
#ifndef THYME_CLI_EXEC_DISPLAY_H
#define THYME_CLI_EXEC_DISPLAY_H

#include "base/regex.h"
#include "cli/invocation.h"
#include "tools/finding.h"
#include "tools/logs/build_log.h"

typedef struct {
    const Options *options;
    const Layout *layout;
    const Plan *plan;
    Findings explanations;      /* of failed links, so that each cause shows once */
    const Regex *output_filter; /* NULL shows all */
    unsigned holders_sought;

    /* Set these after exec_display_init. */
    Invocation *inv;
    BuildLog *log;
} ExecDisplay;

MUST_USE bool exec_display_init(ExecDisplay *display, const Options *options, const Layout *layout,
                                const Plan *plan, Diag *err);

/* Points to `display`. */
ExecListener exec_display_listener(ExecDisplay *display);

#endif
