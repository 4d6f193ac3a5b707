/* The toolchain types that Bazel's own rules ask for, and Thyme's do not. */
#ifndef THYME_ANALYSIS_UNUSED_TYPES_H
#define THYME_ANALYSIS_UNUSED_TYPES_H

#include "graph/graph.h"
#include "load/package.h"

/* Warns, once for each `toolchain` target, if it has such a type. */
MUST_USE bool unused_types_check(Task *task, const Target *toolchain, Label type, Diag *err);

#endif
