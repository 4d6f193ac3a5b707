/* The state of one build that has work to do, which the parts of exec share. Only the scheduler's
 * thread uses it. */
#ifndef THYME_EXEC_BUILD_H
#define THYME_EXEC_BUILD_H

#include "exec/exec.h"
#include "exec/namesakes.h"
#include "exec/settings.h"
#include "exec/status.h"
#include "exec/strategy.h"
#include "exec/work_graph.h"
#include "plan/shape.h"
#include "store/journal.h"

/* What a set's files, or an action's inputs, hold. Their names are in the shape. */
typedef struct {
    Fingerprint contents;
    FileId missing; /* a source among them that cannot be read, if any */
} Contents;

typedef struct {
    Arena *arena;
    const ExecRequest *request;
    const Plan *plan;
    const Settings *settings;
    Site *site;
    ExecResult *result;
    struct TestRuns *tests;
    const WorkspaceStatus *status;

    FileTable table;
    Journal *journal;
    ShapeCache *shapes;
    WorkGraph graph;
    FileEntry **files;      /* by FileId, for graph.files */
    Contents *set_contents; /* by SetId, once its node is done */
    IntMap runfiles_keys;   /* FileId to the Fingerprint of all in that tree */
    IntMap env_keys;        /* SetId to the Fingerprint of its values */
    IntMap namesakes;       /* SetId of system folders to their Namesakes */
    IntMap missing_reported, disturbed_reported;
    StrList inherited; /* names of variables */
    StrMap ready_dirs;
    uint32_t leftovers_removed;

    Downloads downloads;
    bool has_lost_input; /* the build is to start over, and download all */

    bool stopping;   /* start nothing more */
    bool incomplete; /* something has no record, so the next build has work to do */
} Build;

/* What tags and execution requirements ask for. */
typedef struct {
    bool no_sandbox, no_cache, exclusive, external;
    bool no_remote_cache, no_remote_upload, no_cluster;
    bool requires_network, blocks_network;
    SetId requirements; /* the words that were read last */
    Amounts needs;
} Traits;

/* An action or a test run, from its visit to its end. */
typedef struct {
    Job job; /* first, so that a finished job leads back here */
    NodeId node;
    uint32_t id; /* an ActionId, or the index of a test run */
    TargetId owner;
    Fingerprint shape, inputs;
    Namesakes *namesakes; /* if it finds headers in system folders */
    Cause cause;
    Traits traits;
    Str message;             /* in the job's arena */
    Str undeclared_source;   /* likewise; see ExecCommand */
    size_t sure_input_count; /* of Spawn.inputs; the rest count only if they are discovered */
    bool is_staged;          /* see staging.h */
    bool must_run;           /* no cached result will do */
    bool met_new_file;       /* and is run once more for that; see discovered_files_observe */
    bool recorded;           /* it succeeded, and its inputs held */

    /* The file system's clock, and the counts of the table and the build, when it was prepared. */
    int64_t start_ns;
    uint32_t observations, leftovers_removed;
} Task;

typedef enum {
    STEP_DONE,
    STEP_FAILED, /* and reported */
    STEP_SPAWN,  /* a command must run, perhaps once more */
} Step;

/* What the scheduler asks of actions and of test runs. */
typedef struct {
    const ActionRecord *(*last_record)(Build *build, uint32_t id);

    /* Is called once all that the task needs is done. For STEP_SPAWN it has set the traits. */
    Step (*visit)(Build *build, Task *task);

    /* Fills the spawn and the message and clears the outputs, or fills job.err. */
    bool (*prepare)(Build *build, Task *task);

    /* Is called when the job has ended with SPAWN_DONE. */
    Step (*conclude)(Build *build, Task *task);
} TaskKind;

/* Reports job.err with the owner's place and the command's output. Returns STEP_FAILED. */
Step task_fail(Build *build, Task *task);

/* Likewise, for a source that cannot be read; each is reported once. */
Step task_fail_missing(Build *build, Task *task, FileId source);

ExecCommand build_command_of(const Build *build, Task *task);

/* Removes an output and all that is known of it, and makes the folders above it. */
MUST_USE bool build_clear_output(Build *build, FileEntry *output, Diag *err);

/* Adds the words of `info` to the task's traits, or fills job.err. */
MUST_USE bool build_read_traits(const Build *build, SetId info, Task *task);

#endif
