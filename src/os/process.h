/* Child processes, and the user's request to stop.
 *
 * A child is the root of a tree that does not outlive it: when the child ends or is killed, so
 * does everything that it started, also what has left its process group. Nor does a tree
 * outlive this process, however that ends. Ctrl-C does not reach a child: its parent decides. */
#ifndef THYME_OS_PROCESS_H
#define THYME_OS_PROCESS_H

#include "os/file.h"

/* A view of the machine in which all is read-only, but for what `folders` say in their order. */
typedef struct {
    struct OsFolderAccess {
        const char *path; /* absolute; one that is not there is passed over */
        bool is_writable;
    } const *folders;
    size_t folder_count;
    bool blocks_network; /* leaves a loopback of its own */
} OsIsolation;

/* Whether the system lets this process give a command such a view. */
bool os_can_isolate(void);

typedef struct {
    const char *const *argv; /* ended by NULL; a bare argv[0] is looked up in the PATH of `env` */
    const char *const *env;  /* NAME=VALUE, ended by NULL */
    const char *dir;         /* NULL for the current one */
    OsFile out, err;         /* may be the same file */
    const char *input;       /* the absolute path of standard input, or NULL for an empty one */
    const OsIsolation *isolation; /* may be NULL, and must be unless os_can_isolate */
    bool starts_afresh; /* with the usual umask, and no open file that this process was given */
} OsCommand;

typedef struct OsProcess OsProcess;

typedef struct {
    int code;   /* 128 + signal, if one ended it */
    int signal; /* or 0 */
    uint64_t peak_memory;
} OsExit;

#define OS_FOREVER UINT32_MAX

OsError os_spawn(const OsCommand *command, OsProcess **out);

/* If this process is killed, its children run on for a moment. Those that start from now on keep
 * this lock held until they are gone, where the system allows. NULL shares none. */
void os_share_lock(const OsFile *lock);

/* Gives OS_TIMEOUT while the child runs. */
OsError os_wait(OsProcess *process, uint32_t timeout_ms, OsExit *out);

/* Any thread may call these until os_process_free. os_ask_to_stop sends a request that the child
 * may ignore. After os_kill_tree, os_wait reports the end. */
void os_ask_to_stop(OsProcess *process);
void os_kill_tree(OsProcess *process);

/* Call after os_wait has reported the end. */
void os_process_free(OsProcess *process);

/* How many processes the system has ever killed for lack of memory; 0 if it does not do that. */
uint64_t os_out_of_memory_kills(void);

/* Makes a write to a closed socket an error on the calling thread, and not the end of the process.
 */
void os_survive_broken_connections(void);

/* Hands this process over to the command, with the same standard streams; `out` and `err` are
 * not read. Returns only if it cannot start. */
OsError os_exec(const OsCommand *command);

/* From now on Ctrl-C and termination requests only make os_interrupted true. */
void os_catch_interrupts(void);
bool os_interrupted(void);

#endif
