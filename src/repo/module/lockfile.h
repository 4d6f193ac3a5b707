/* What MODULE.bazel.lock knows of registries. Thyme never writes that file. */
#ifndef THYME_REPO_MODULE_LOCKFILE_H
#define THYME_REPO_MODULE_LOCKFILE_H

#include "base/map.h"
#include "graph/graph.h"

/* The values are C strings. */
typedef struct {
    Str path;
    StrMap hashes; /* from URL to SHA-256 in hexadecimal, or to LOCKED_ABSENT */
    StrMap yanked; /* from NAME@VERSION to the reason */
} Lockfile;

#define LOCKED_ABSENT "not found"

/* It is empty if there is no such file, or with --lockfile_mode=off. */
const Lockfile *lockfile_get(Task *task, Diag *err);

#endif
