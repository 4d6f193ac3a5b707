/* A place that keeps the results of actions, and the blobs that they name: a folder, an HTTP server
 * or a gRPC server. An operation may end before it returns, or later; either way it holds the ask
 * meanwhile, and gives it its fault. What is passed in must last until then. */
#ifndef THYME_REMOTE_STORE_H
#define THYME_REMOTE_STORE_H

#include "remote/blob.h"
#include "remote/messages.h"

typedef struct Store Store;

struct Store {
    /* Comes before all else that is asked. May be NULL. */
    void (*greet)(Store *store, Ask *ask);

    void (*get_result)(Store *store, Ask *ask, const Digest *action, PbActionResult **out);
    void (*put_result)(Store *store, Ask *ask, const Digest *action, PbActionResult *result);

    /* No blob is empty, as a store need not have that one. */
    void (*get_blobs)(Store *store, Ask *ask, Blobs blobs);
    void (*put_blobs)(Store *store, Ask *ask, Blobs blobs);

    bool is_read_only; /* as `greet` has found */
};

#endif
