/* The _solib folder. Every shared library that something links against has a link there, so that a
 * few folders on a program's search path find them all, in the output tree and in runfiles. */
#ifndef THYME_CC_LINK_SOLIB_H
#define THYME_CC_LINK_SOLIB_H

#include "cc/toolchain/features.h"

typedef enum {
    SOLIB_MANGLED, /* in the folder itself, named after its whole path */
    SOLIB_BY_DIR,  /* under its own name, in a subfolder named after its folder */
    SOLIB_BY_USER, /* likewise, but the subfolder is also named after the rule that imports it */
} SolibNaming;

/* Declares the link and registers its action. */
const File *solib_link(RuleContext *ctx, const CcToolchain *toolchain, const File *library,
                       SolibNaming naming, Diag *err);

/* The same at a path of the caller's choice below the folder. */
const File *solib_link_at(RuleContext *ctx, const CcToolchain *toolchain, const File *library,
                          Str path, Diag *err);

typedef struct {
    StrList link_time; /* from the execution root */
    StrList run_time;  /* from the folder of the output */
} SearchPaths;

/* Where `output` finds `libraries`, a depset of such links, wherever it is run from.
 * `output_link` is its own link in the folder, or NULL. */
MUST_USE bool solib_search_paths(RuleContext *ctx, const CcToolchain *toolchain, Value libraries,
                                 const File *output, const File *output_link, SearchPaths *out,
                                 Diag *err);

#endif
