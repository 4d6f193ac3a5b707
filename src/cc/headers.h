/* The headers, include folders and defines that one compilation adds. */
#ifndef THYME_CC_HEADERS_H
#define THYME_CC_HEADERS_H

#include "cc/compile.h"

/* Has nothing of the spec's dependencies yet. Registers the links that give headers the names
 * that include_prefix and strip_include_prefix ask for. */
CompilationContext *cc_own_context(RuleContext *ctx, const CcFeatures *features,
                                   const CompileSpec *spec, Diag *err);

/* Appends the folders of generated files that stand beside a folder of sources. */
void cc_add_output_folders(const RuleContext *ctx, Str dir, StrList *folders);

#endif
