/* A server of the Remote Execution API: its action cache, its store of blobs, and execution. */
#ifndef THYME_REMOTE_GRPC_STORE_H
#define THYME_REMOTE_GRPC_STORE_H

#include "base/map.h"
#include "remote/server.h"
#include "remote/store.h"

#define REMOTE_METHOD(name) "/build.bazel.remote.execution.v2." name

/* One that waits for what another has started. */
typedef struct Waiter {
    Ask *ask;
    struct Waiter *next;
} Waiter;

typedef struct {
    Store store;
    Server *server;

    enum { NOT_GREETED, GREETING, GREETED } state;
    Waiter *greeters;
    Str refusal; /* why it is of no use, if it is not */
    bool executes, lacks_batch_read;
    size_t most_batch_bytes;

    StrMap presence; /* what is known of blobs; see grpc_upload.c */
    uint64_t uploads;
} GrpcStore;

GrpcStore *grpc_store_new(Server *server); /* in the server's arena */

/* What follows is shared by the files that make up this store. */

/* One request, and one answer of the given type. A kind of call may put this first in its own. */
typedef struct {
    Call call;
    const void *request;
    const ProtobufCMessageDescriptor *answer_type; /* NULL if the answer does not matter */
    void *answer;
} Unary;

void unary_init(Unary *unary, GrpcStore *grpc, Ask *ask, const char *method, const void *request);

/* Holds the ask, until waiters_release passes on a fault, if any, and lets all of them go on. */
void waiters_add(Waiter **list, Ask *ask);
void waiters_release(Waiter **list, Fault fault, Str reason);

/* Hands on the blobs in batches that the server takes, and each larger one alone. With no `batch`,
 * all go alone. */
void grpc_divide_blobs(GrpcStore *grpc, Ask *ask, Blobs blobs,
                       void (*alone)(GrpcStore *, Ask *, Blob *),
                       void (*batch)(GrpcStore *, Ask *, Blobs));

/* "INSTANCE/REST" */
Str grpc_resource_name(const GrpcStore *grpc, Arena *arena, Str rest);

void grpc_get_blobs(Store *store, Ask *ask, Blobs blobs);
void grpc_put_blobs(Store *store, Ask *ask, Blobs blobs);

/* Makes the next upload of the blob ask the server again, or if it is damaged there, send it. */
void grpc_doubt_blob(GrpcStore *grpc, const Digest *digest, bool is_damaged);

/* Runs an action whose blobs are there. FAULT_ABSENT means that one was not, after all. A response
 * has a result, and its status is absent, OK or DEADLINE_EXCEEDED. */
void grpc_execute(GrpcStore *grpc, Ask *ask, PbExecuteRequest *request, PbExecuteResponse **out);

#endif
