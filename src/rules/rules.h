/* The built-in rules that belong to no language. */
#ifndef THYME_RULES_RULES_H
#define THYME_RULES_RULES_H

#include "load/load.h"

void rules_install(Loader *loader);

#endif
