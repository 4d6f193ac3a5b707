/* What `@name` means in a repository of a module or an extension. */
#ifndef THYME_REPO_MODULE_MAPPING_H
#define THYME_REPO_MODULE_MAPPING_H

#include "load/load.h"

typedef enum {
    MAPPING_FOUND,
    MAPPING_UNKNOWN, /* `canonical` is a name that nothing declares */
    MAPPING_FOREIGN, /* modules do not have `from` */
} MappingAnswer;

MUST_USE bool mapping_resolve(Task *task, Sym from, Str apparent, Sym *canonical,
                              MappingAnswer *answer, Diag *err);

/* Appends, in the Task's arena, all that `from` sees. Of two entries for a name the first counts.
 * Adds nothing if modules do not have `from`. */
MUST_USE bool mapping_list(Task *task, Sym from, RepoNameList *names, Diag *err);

#endif
