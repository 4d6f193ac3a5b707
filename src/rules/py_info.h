/* PyInfo: what a Python target passes to those that import it. Instances are structs. */
#ifndef THYME_RULES_PY_INFO_H
#define THYME_RULES_PY_INFO_H

#include "load/provider.h"

/* The fields, in the order of the constructor's parameters. */
typedef enum {
    PY_TRANSITIVE_SOURCES,    /* a depset of files */
    PY_USES_SHARED_LIBRARIES, /* a bool */
    PY_IMPORTS,               /* a depset of folders, from the top of the runfiles tree */
    PY_HAS_PY2_ONLY_SOURCES,  /* a bool */
    PY_HAS_PY3_ONLY_SOURCES,  /* a bool */
    PY_DIRECT_PYI_FILES,      /* a depset of files, as in rules_python */
    PY_TRANSITIVE_PYI_FILES,  /* likewise */
    PY_FIELD_COUNT,
} PyField;

extern const Provider py_info_provider;

Value py_info_new(Heap *heap, const Value fields[PY_FIELD_COUNT]);
Value py_info_get(Value info, PyField field);

#endif
