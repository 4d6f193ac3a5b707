/* NAME.exe, by which Windows starts a script. @bazel_tools//tools/launcher is its source. */
#ifndef THYME_RULES_WINDOWS_LAUNCHER_H
#define THYME_RULES_WINDOWS_LAUNCHER_H

#include "analysis/rule/context.h"

/* clang-format off */
#define WINDOWS_LAUNCHER_ATTR                                                                      \
    {"_windows_launcher", ATTR_LABEL, .default_text = "@bazel_tools//tools/launcher"}
/* clang-format on */

typedef struct {
    const char *language; /* "bash", "python", or "none" if there is no interpreter */
    Str interpreter;      /* a path, a name on PATH, or the reason for "none" */
    bool is_runfile;      /* then the path is from the top of the runfiles */
    Str script_suffix;    /* it runs the file beside it that is named NAME and this */
} Launch;

/* Makes ctx->executable. `attr` is the rule's WINDOWS_LAUNCHER_ATTR. */
MUST_USE bool windows_launcher_register(RuleContext *ctx, size_t attr, Launch launch, Diag *err);

#endif
