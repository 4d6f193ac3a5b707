/* What the functions that define rules, aspects and providers need of a loading .bzl file. */
#ifndef THYME_LOAD_BZL_H
#define THYME_LOAD_BZL_H

#include "load/host.h"

/* The .bzl file whose top level is running. Otherwise NULL, and the call of `function` fails. */
const BzlFile *bzl_loading_file(Eval *ev, const char *function);

/* Stores `value` in an object that is frozen from birth. While a .bzl file loads, the value is
 * frozen along with that file's globals, so `slot` must stay where it is. */
void bzl_keep(Eval *ev, Value *slot, Value value);

#endif
