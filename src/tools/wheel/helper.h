/* Runs the steps that are written in Python, where TOML, metadata and zip files have well-kept
 * libraries. The code of python/ is part of the program, and is written out on first use.
 *
 * A request is a JSON object in a file, whose "step" names a function of thyme_build/steps.py. The
 * answer is a JSON object on the last line of standard output. One that failed has "fault":
 * {"name", "message", "fix", "file", "line"}. */
#ifndef THYME_TOOLS_WHEEL_HELPER_H
#define THYME_TOOLS_WHEEL_HELPER_H

#include "base/json.h"
#include "base/layout.h"

/* Start with `{layout}`, and hold the output base's lock. */
typedef struct {
    const Layout *layout;
    Str preferred; /* a Python to try before those of PATH; may be empty */
    Str python;    /* the one that has answered */
} Helper;

/* Takes over `request`. The caller owns the answer. */
json_t *helper_ask(Helper *helper, json_t *request, Diag *err);

/* A program that pip has installed with the helper's Python, or else on PATH. May be empty. */
Str helper_find_program(const Helper *helper, Str name);

/* Copies of an answer's fields, which last as long as the process. */
Str answer_text(const json_t *answer, const char *key);
StrList answer_texts(const json_t *answer, const char *key);

#endif
