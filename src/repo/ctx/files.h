/* Reading and writing whole files for a rule. A fault is the rule's, and so fails the build. */
#ifndef THYME_REPO_CTX_FILES_H
#define THYME_REPO_CTX_FILES_H

#include "repo/ctx/ctx.h"

/* Reads the file that a string, Label or path names, and watches it as `watch` says. */
MUST_USE bool ctx_read_file(Eval *ev, Value source, const char *what, Value watch, Str *path,
                            Str *text);

/* Replaces the file or link that `target` names in the working folder. */
MUST_USE bool ctx_write_file(Eval *ev, Value target, Str text, bool executable);

#endif
