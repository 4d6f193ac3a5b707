/* Writing analysed targets to a plan. One thread does it, in an order that timing cannot change. */
#ifndef THYME_ANALYSIS_RULE_EMIT_H
#define THYME_ANALYSIS_RULE_EMIT_H

#include "analysis/configured.h"
#include "plan/writer.h"

typedef struct Emitter Emitter;

/* `map_each` functions run in the emitter, on behalf of `root`. */
Emitter *emitter_new(Task *root, PlanWriter *writer);
void emitter_free(Emitter *emitter);

/* Writes the target and all that it depends on, with their actions; each only once.
 * A file or an alias gets a row of its own only when it is named here. */
MUST_USE bool emit_target(Emitter *emitter, const Configured *target, TargetId *id, Diag *err);

/* All that a request for the target builds, given the items of --output_groups. */
SetId emit_wanted(Emitter *emitter, const Configured *target, StrList output_groups);

FileId emit_file(Emitter *emitter, const File *file);
SetId emit_files(Emitter *emitter, Value depset);
PlanPackage emit_package(Emitter *emitter, const Configured *target);

#endif
