/* DefaultInfo and FilesToRunProvider as Starlark values. A Configured holds their parts in its own
 * members, so these exist only while a rule looks at them. */
#ifndef THYME_ANALYSIS_RULE_DEFAULT_INFO_H
#define THYME_ANALYSIS_RULE_DEFAULT_INFO_H

#include "analysis/configured.h"

/* The constructor's parameters, in order. */
typedef enum {
    DEFAULT_FILES,
    DEFAULT_RUNFILES,
    DEFAULT_DATA_RUNFILES,
    DEFAULT_DEFAULT_RUNFILES,
    DEFAULT_EXECUTABLE,
    DEFAULT_PART_COUNT,
} DefaultPart;

typedef struct {
    Object header;
    Value parts[DEFAULT_PART_COUNT]; /* unset or None if not given */
    const Configured *target;        /* if it was taken from one */
} DefaultInfo;

extern const Type default_info_type, files_to_run_type;

Value default_info_of(Heap *heap, const Configured *target);
Value files_to_run_of(Heap *heap, const Configured *target);

/* The target behind a FilesToRunProvider, or NULL for any other value. */
const Configured *value_as_files_to_run(Value v);

#endif
