/* Running a module extension. Its calls are kept in the output base under a marker, so it runs
 * again only when its code, its tags or something that it read has changed. */
#ifndef THYME_REPO_MODULE_EXTENSION_H
#define THYME_REPO_MODULE_EXTENSION_H

#include "repo/module/graph.h"

typedef struct {
    RepoCallList calls;
    StrMap index;    /* from a repository's name to its place in `calls` */
    RepoNames names; /* that its repositories see before those of its host */
} ExtensionResult;

/* The extension must be one of that graph's. */
const ExtensionResult *extension_result(Task *task, const ModGraph *graph,
                                        const ModExtension *extension, Diag *err);

#endif
