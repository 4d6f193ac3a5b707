/* From a canonical name to the module or extension that it belongs to. */
#ifndef THYME_REPO_MODULE_OWNER_H
#define THYME_REPO_MODULE_OWNER_H

#include "repo/module/extension.h"

/* Both `node` and `extension` are NULL if modules do not have the name. */
typedef struct {
    const ModGraph *graph;
    const ModNode *node;
    const ModExtension *extension;
    Str name; /* within the extension */
} Owner;

/* Runs no extension. It makes the whole graph only for a name that needs it, and with
 * `past_stand_in` also for a stand-in. Before versions are selected, nothing has an owner. */
MUST_USE bool owner_find(Task *task, Sym repo, bool past_stand_in, Owner *owner, Diag *err);

static inline bool owner_exists(const Owner *owner)
{
    return owner->node || owner->extension;
}

#endif
