/* py_library, py_binary, py_test and PyInfo. Runtimes and toolchains are Starlark, in
 * builtins/bazel_tools/tools/python. */
#ifndef THYME_RULES_PYTHON_H
#define THYME_RULES_PYTHON_H

#include "load/load.h"

void python_install(Loader *loader);

#endif
