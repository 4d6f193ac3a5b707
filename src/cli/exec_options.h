/* The flags of execution, in the form that `exec` takes, which knows nothing of Options. */
#ifndef THYME_CLI_EXEC_OPTIONS_H
#define THYME_CLI_EXEC_OPTIONS_H

#include "exec/exec.h"
#include "options/options.h"

/* Also checks their values. */
MUST_USE bool exec_options_read(const Options *options, ExecOptions *out, Diag *err);

#endif
