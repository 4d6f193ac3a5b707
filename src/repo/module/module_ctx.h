/* What an extension's implementation is called with. */
#ifndef THYME_REPO_MODULE_MODULE_CTX_H
#define THYME_REPO_MODULE_MODULE_CTX_H

#include "repo/module/extension_def.h"
#include "repo/module/graph.h"

/* Checks the tags against their classes, and makes a module_ctx in the Eval's heap. `summary` gains
 * all that the implementation can learn of the modules from it. */
MUST_USE bool module_ctx_new(Eval *ev, const ModExtension *extension, const ExtensionDef *def,
                             Buf *summary, Value *ctx);

/* Whether an implementation may return it. */
bool module_ctx_is_result(Value value);

#endif
