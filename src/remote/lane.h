/* A lane is a thread on which many jobs wait at once, for the network or for a timer. All that
 * belongs to one job happens on one lane, so none of it needs a lock. */
#ifndef THYME_REMOTE_LANE_H
#define THYME_REMOTE_LANE_H

#include "base/diag.h"
#include "net/plugin/rpc/api.h"
#include "os/thread.h"

#include <stdatomic.h>

/* Something for a lane to do. It must stay in place until it runs. */
typedef struct Errand {
    void (*run)(struct Errand *errand);
    struct Errand *next;
} Errand;

typedef enum {
    HALT_NONE,
    HALT_WORK, /* the build has failed, but what it made is still to be saved */
    HALT_ALL,
} Halt;

/* Start with the first three fields, which stay zero in a lane with no network. */
typedef struct Lane {
    const RpcPlugin *(*open_plugin)(Diag *err);
    int (*tend)(void *context); /* is called at every turn; gives the most milliseconds to wait */
    void *context;

    const RpcPlugin *plugin;
    RpcLoop *loop;
    _Atomic Halt halt;

    OsThread thread;
    OsMutex lock;
    OsCond posted;
    Errand *first, *last;
    bool is_running, is_closing;
} Lane;

/* Starts the thread when it is first needed. These three are for the scheduler's thread. */
MUST_USE bool lane_post(Lane *lane, Errand *errand, Diag *err);
void lane_halt(Lane *lane, Halt halt);
void lane_close(Lane *lane); /* when no job is left on it */

typedef enum {
    FAULT_NONE,
    FAULT_ABSENT,  /* the store lacks it */
    FAULT_DAMAGED, /* what the store gave does not match its digest, or makes no sense */
    FAULT_LOST,    /* an input that lay only in the store is gone from there */
    FAULT_SERVICE, /* the store does not work */
    FAULT_LOCAL,   /* a file of this machine cannot be read or written */
    FAULT_HALTED,
} Fault;

/* The operations that a job is waiting for. Each holds the ask while it runs, and `then` is called
 * when the last has let go. The gravest fault is kept. */
typedef struct Ask {
    Lane *lane;
    Arena *arena;
    Str action_id, mnemonic, target; /* for the server's logs */
    bool is_saving;

    void (*then)(struct Ask *ask);
    size_t holds;
    Fault fault;
    Str reason;
} Ask;

/* Clears the fault and takes a first hold, for the caller to release once all is started. */
void ask_begin(Ask *ask, void (*then)(Ask *ask));
void ask_release(Ask *ask);

static inline void ask_hold(Ask *ask)
{
    ask->holds++;
}

/* Returns false. */
bool ask_fail(Ask *ask, Fault fault, const char *format, ...) PRINTF_LIKE(3);

static inline bool ask_is_halted(const Ask *ask)
{
    return ask->lane->halt >= (ask->is_saving ? HALT_ALL : HALT_WORK);
}

#endif
