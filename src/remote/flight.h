/* A service is a strategy whose jobs run on lanes, and a flight is one job on its way through it.
 * Each step of a flight starts some operations, and names the step that follows when all have
 * ended.
 */
#ifndef THYME_REMOTE_FLIGHT_H
#define THYME_REMOTE_FLIGHT_H

#include "remote/action_key.h"
#include "remote/grpc_store.h"
#include "remote/options.h"

typedef struct {
    Strategy strategy;
    const RemoteOptions *options;
    const char *title; /* "the disk cache" */
    Store *store;
    GrpcStore *cluster; /* that executes */
    Lane *lanes;
    size_t lane_count, next_lane;
    atomic_uint warned; /* a bit for each Fault */
} Service;

typedef struct Flight {
    Ask ask; /* first, so that a step leads back here */
    Errand errand;
    Service *service;
    Job *job;
    const ActionKey *key;
    unsigned tries;
    bool skips_lookup, is_of_cluster;
    PbActionResult *result;
    PbExecuteResponse *response;
} Flight;

/* From the scheduler's thread. `first` is called once the store has been greeted. */
void flight_launch(Strategy *service, Job *job, bool is_saving, void (*first)(Ask *ask));
void service_cancel(Strategy *service, Job *job);

/* Sets `key`, and names the action in the calls that follow. */
void flight_find_key(Flight *flight);

/* Tells of the ask's fault, unless the service has told of one of that kind. */
void flight_warn(Flight *flight, const char *name, const char *consequence);

/* Ends the job with the ask's fault as its error. */
void flight_fail(Flight *flight);

/* Each kind of service sets its own functions. */
void cache_service_init(Service *service, bool is_on_server);
void executor_service_init(Service *service);
void fetcher_service_init(
    Service *service); /* gets the inputs that only the store has, and declines */

#endif
