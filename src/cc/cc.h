/* C and C++: the built-in rules, and `cc_common` for Starlark. */
#ifndef THYME_CC_CC_H
#define THYME_CC_CC_H

#include "load/load.h"

void cc_install(Loader *loader);

#endif
