/* Turning an ActionResult into a job's outputs and its SpawnResult.
 *
 * A result is not trusted. It may name only the declared outputs, a name within a folder must be a
 * plain one, a link must lead to a place below the execution root unless the rule declared it as a
 * link, and links are made last, so that nothing is written through one. */
#ifndef THYME_REMOTE_DELIVERY_H
#define THYME_REMOTE_DELIVERY_H

#include "exec/strategy.h"
#include "remote/store.h"

enum { MOST_RESULT_ENTRIES = 2000000 }; /* files and folders of one action */

typedef struct {
    bool from_cache; /* then it must have every output */
    bool may_leave;  /* outputs that need not be here stay in the store */
} DeliveryTerms;

/* Holds the ask meanwhile. After a fault no output is left. FAULT_LOST means that the outputs are
 * of no use while their inputs are only in the store. */
void deliver(Store *store, Ask *ask, Job *job, const PbActionResult *result, DeliveryTerms terms);

#endif
