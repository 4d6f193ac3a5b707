/* Runs Starlark text for tests. It sees `struct`, and `eq(actual, expected)`, which fails if they
 * differ. */
#ifndef THYME_TESTS_STARLARK_HARNESS_H
#define THYME_TESTS_STARLARK_HARNESS_H

#include "starlark/eval.h"
#include "support/fixture.h"

extern const Dialect harness_build_dialect;

Scope *harness_scope(void);      /* always the same, so that a test can add to it */
Source harness_source(Str text); /* a .bzl file named "test.bzl" */

/* Each load gets `lib`. Returns the frozen module, or NULL. */
const Module *harness_run(const Source *source, const Module *lib, Diag *err);

const Module *harness_module(const char *text); /* must succeed */
Str harness_fault(const char *text);            /* must fail; as harness_describe */

/* "LINE:COLUMN: message [name]", then the notes in the same form and the fix, on one line. */
Str harness_describe(const Diag *err);

Str harness_repr(Value v);

#endif
