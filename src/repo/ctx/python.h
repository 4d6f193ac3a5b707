/* The private methods of `repository_ctx` by which the built-in rules learn of a local Python. */
#ifndef THYME_REPO_CTX_PYTHON_H
#define THYME_REPO_CTX_PYTHON_H

#include "starlark/eval.h"

/* _probe_python(path): a dict of its facts, or a string that says why it is unusable. */
bool ctx_probe_python(Eval *ev, Value self, const Value *args, Value *result);

/* _inform(text): tells the user, as a line of INFO. */
bool ctx_inform(Eval *ev, Value self, const Value *args, Value *result);

#endif
