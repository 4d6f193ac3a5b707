/* A workspace, an output base and a hand-made plan, for tests of exec.
 *
 * Files are given as names parted by spaces. "out/x" is generated, "out/x/" is a tree, and any
 * other is a source. "out" stands for bazel-out, in commands too. */
#ifndef THYME_TESTS_EXEC_RIG_H
#define THYME_TESTS_EXEC_RIG_H

#include "exec/exec.h"
#include "plan/writer.h"
#include "support/fixture.h"

typedef struct {
    Fixture *fx;
    Layout layout;
    PlanWriter *writer; /* of the next plan */
    ExecRequest request;

    /* Of the last build. */
    ExecResult result;
    Buf started; /* the first output of each command, and a space */
    Buf errors;
} Rig;

Rig *rig_new(Fixture *fx);

void rig_write(Rig *rig, const char *source, const char *text);
Str rig_path(Rig *rig, const char *file); /* through the execution root */
Str rig_read(Rig *rig, const char *file);

SetId rig_files(Rig *rig, const char *files);
SetId rig_words(Rig *rig, const char *words);

/* Adds the action with a requested target of its own. `args` ends with NULL. */
void rig_action(Rig *rig, PlanAction action, const char *const *args);
void rig_shell(Rig *rig, PlanAction action, const char *script);
void rig_simple(Rig *rig, const char *outputs, const char *inputs, const char *script);

/* Runs the actions added since the last build, or that build's plan again if there are none. */
bool rig_try(Rig *rig);

/* Likewise, and checks which commands started, in order, and what the errors hold. */
void rig_builds(Rig *rig, const char *started);
void rig_fails(Rig *rig, const char *said);

#endif
