/* The Starlark type `path`: an absolute, normal path. Whatever is asked of the disk through one
 * becomes an input of the running rule. */
#ifndef THYME_REPO_CTX_PATH_H
#define THYME_REPO_CTX_PATH_H

#include "starlark/eval.h"

Value path_value(Heap *heap, Str path);
bool value_as_path(Value value, Str *path);

#endif
