/* A task that needs a command, on its way through the scheduler.
 *
 * It is first offered to the shared strategies, which use none of this machine's cores or memory.
 * If they decline, it waits for those, and is offered to the local ones. While it waits it holds no
 * command, so it is prepared once for each stage. After a success it is lent to the caches. */
#ifndef THYME_EXEC_SLOT_H
#define THYME_EXEC_SLOT_H

#include "exec/build.h"
#include "exec/local.h"

typedef enum { STAGE_SHARED, STAGE_LOCAL, STAGE_SAVING } Stage;

typedef struct {
    Task task; /* first, as its job is in it */
    Stage stage;
    Strategy *chain[SHARED_CACHE_COUNT + PLACE_COUNT + 1];
    size_t chain_length, offered; /* to chain[offered] */
    int64_t admitted_ns;
    bool is_announced, is_cancelled;
    bool is_memory_guessed; /* nothing is known of what it needs */
    bool is_alone;          /* it was killed for memory, and this is its second try */
} Slot;

Stage slot_first_stage(const Build *build);

/* Prepares the job and the chain of its stage, which may be empty; or fills job.err. */
MUST_USE bool slot_prepare(Slot *slot, Build *build, const TaskKind *kind, LocalRunner *local);

/* Makes the chain of the caches that do not have the result yet. */
void slot_prepare_saving(Slot *slot, const Build *build);

/* Says in job.err why every strategy has declined. */
void slot_describe_refusal(Slot *slot);

static inline Strategy *slot_strategy(const Slot *slot)
{
    return slot->chain[slot->offered];
}

#endif
