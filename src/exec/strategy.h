/* A spawn is one command with all that it needs, and a strategy is one way to get its result.
 * The scheduler offers a job to each strategy of a chain until one takes it. */
#ifndef THYME_EXEC_STRATEGY_H
#define THYME_EXEC_STRATEGY_H

#include "exec/site.h"
#include "os/thread.h"
#include "store/file_state.h"

/* An argument or a NAME=VALUE. Only the strategy knows the root that it runs a spawn in, so a word
 * that ends in an absolute path holds that as `path`, from the root. */
typedef struct {
    Str text, path;
    bool is_of_host; /* a variable that describes the machine, and so no part of a shared key */
} SpawnWord;

typedef VEC(SpawnWord) SpawnWords;

typedef enum {
    OUTPUT_FILE,    /* also a link, or a folder that the command makes itself */
    OUTPUT_DIR,     /* is there, empty, when the command starts */
    OUTPUT_SCRATCH, /* likewise, but is thrown away */
} OutputKind;

typedef struct {
    Str path;
    OutputKind kind;
    bool is_link;         /* whose text is its content */
    bool may_stay_remote; /* nothing on this machine is known to need it */
} SpawnOutput;

/* An input as a cache or a cluster sees it. */
typedef struct {
    Str path;
    Str source; /* the file's absolute path, or the text of a link */
    Digest digest;
    enum { STAGED_FILE, STAGED_LINK, STAGED_DIR } kind;
    bool is_executable;
    bool is_remote; /* it was left in the remote store */
} StagedFile;

typedef VEC(StagedFile) StagedFiles;

/* Paths are from the execution root. When a job starts, no output is there, and the folders above
 * the outputs are. */
typedef struct {
    Str mnemonic, target;
    SpawnWords argv, env;
    Str dir;             /* to run in; empty for the root */
    U32List inputs;      /* FileIds */
    StrList param_files; /* more inputs, already written */
    VEC(SpawnOutput) outputs;
    Str log;             /* takes all that the command prints, if not empty */
    uint32_t timeout_ms; /* 0 for none */
    uint32_t grace_ms;   /* between the request to stop and the kill */
    bool no_sandbox, no_cache, blocks_network;
    bool read_only_outputs;
    bool needs_whole_output; /* what it prints is read, and so may not be cut short */

    /* These are set only if there is a shared strategy, or ExecRequest.stages_inputs. */
    StagedFiles staged;
    Digest host_tools;  /* of its program and its other inputs that belong to this machine */
    StrList properties; /* NAME=VALUE, to choose a worker by */
    bool no_remote_cache, no_remote_upload;
    bool is_for_cluster;       /* it is to be offered to the cluster */
    bool skips_lookup;         /* it must really run */
    bool skips_cluster_lookup; /* as the remote cache had an entry that was of no use */
} Spawn;

typedef struct {
    int exit_code, signal;
    bool timed_out;
    uint32_t duration_ms;
    uint64_t peak_memory;
    Str output;         /* what it printed, unless that went to the log */
    Str root;           /* where it ran */
    Str kept;           /* where its sandbox was kept, if it was */
    FileState *outputs; /* by Spawn.outputs, or NULL; MARK_RACY for one that was not hashed */

    bool is_cached, is_of_cluster;
    Digest
        host_files; /* of those of its machine that it was found to read, unless `is_of_cluster` */
} SpawnResult;

typedef enum {
    SPAWN_DONE, /* whatever the exit code */
    SPAWN_DECLINED,
    SPAWN_ERROR,      /* the command could not be run; see Job.err */
    SPAWN_INPUT_LOST, /* an input that was left in the remote store cannot be had */
} SpawnStatus;

/* From `start` to job_finish, all of it is the strategy's. */
typedef struct Job {
    const Site *site;
    Spawn spawn;
    SpawnResult result;
    Diag err;
    Arena arena;
    const struct ActionKey *key; /* the shared strategies' own */

    bool is_saving;
    SpawnStatus status;
    struct JobInbox *inbox; /* the scheduler's */
    struct Job *next;
} Job;

typedef struct Strategy Strategy;

/* The scheduler's thread makes all the calls. */
struct Strategy {
    const char *name;
    void (*start)(Strategy *strategy, Job *job); /* never blocks */

    /* Hurries a job to its job_finish, which may have been called already. */
    void (*cancel)(Strategy *strategy, Job *job);

    /* For a cache, or NULL: is lent each job that another strategy has brought to success, and
     * gives it back by job_finish. */
    void (*save)(Strategy *strategy, Job *job);

    Runner kind;
};

/* Where jobs come back. A zeroed one is empty. */
typedef struct JobInbox {
    OsMutex lock;
    OsCond filled;
    Job *first;
} JobInbox;

/* Once for each start, from any thread. */
void job_finish(Job *job, SpawnStatus status);

/* All that have come back, linked by `next`, or NULL if none does in that time. */
Job *job_inbox_take(JobInbox *inbox, uint32_t timeout_ms);

/* Sets a variable, replacing an earlier one. `word.text` starts with NAME=. */
void spawn_env_set(Arena *arena, SpawnWords *env, SpawnWord word);

/* Sets each NAME=VALUE. A NAME alone takes its value from this process, if it has one. */
void spawn_env_add(Arena *arena, SpawnWords *env, StrList words);

Str spawn_env_get(SpawnWords env, Str name); /* its text after the `=`, or a NULL string */

Fingerprint spawn_words_key(Fingerprint so_far, SpawnWords words);
StrList spawn_words_at(Arena *arena, SpawnWords words, Str root); /* each ends in NUL */

#endif
