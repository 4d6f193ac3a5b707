/* Index registries: folders or web sites with modules/NAME/VERSION/{MODULE.bazel,source.json}.
 *
 * What a site answers, absence too, is kept in the output base. MODULE.bazel.lock is only read: its
 * checksums guard the files that it lists, and let the repository cache supply them. */
#ifndef THYME_REPO_MODULE_REGISTRY_H
#define THYME_REPO_MODULE_REGISTRY_H

#include "repo/module/call.h"

#include <jansson.h>

/* One version of a module in one registry. */
typedef struct {
    Str registry; /* a URL with no `/` at its end */
    Sym name;
    Str version;
} RegistryEntry;

/* In the order to ask them: `only` unless it is empty, else --registry, else the central one. */
StrList registry_list(Task *task, Str only);

Str registry_entry_url(Arena *arena, const RegistryEntry *entry, Str file);

/* The text lies in the Task's arena. Absence is no failure. */
MUST_USE bool registry_read(Task *task, Str url, Str *text, bool *found, Diag *err);

/* The same for a JSON object, which the caller releases. It is NULL if the file is absent. */
MUST_USE bool registry_read_json(Task *task, Str url, json_t **object, Diag *err);

/* Leaves `reason` NULL unless the registry has withdrawn the version. */
MUST_USE bool registry_yanked(Task *task, const RegistryEntry *entry, Str *reason, Diag *err);

/* The call that fetches the version's sources. */
MUST_USE bool registry_source(Task *task, const RegistryEntry *entry, RepoCall *call, Diag *err);

#endif
