/* Remote execution as a strategy: upload what the cluster lacks, execute, and deliver. */
#include "remote/delivery.h"
#include "remote/flight.h"
#include "remote/merkle.h"

/* Of the whole round, for blobs that the cluster has lost meanwhile. Each call has its own retries.
 */
enum { MOST_ROUNDS = 3 };

static void upload(Flight *flight, bool doubts);

static void give_up(Flight *flight)
{
    Fault fault = flight->ask.fault;
    if (!flight->service->options->falls_back || fault == FAULT_LOST || fault == FAULT_HALTED) {
        flight_fail(flight);
        return;
    }
    flight_warn(flight, "remote-fallback", "such actions run on this machine");
    job_finish(flight->job, SPAWN_DECLINED);
}

static void try_again(Flight *flight)
{
    if (flight->ask.fault > FAULT_DAMAGED || ++flight->tries == MOST_ROUNDS) {
        give_up(flight);
        return;
    }
    flight->skips_lookup = true;
    upload(flight, true);
}

static void on_delivered(Ask *ask)
{
    Flight *flight = (Flight *)ask;
    const PbExecuteResponse *response = flight->response;
    SpawnResult *result = &flight->job->result;
    if (ask->fault) {
        try_again(flight);
        return;
    }
    result->is_of_cluster = true;
    result->is_cached = response->is_cached;
    result->timed_out = response->status && response->status->code == CODE_DEADLINE_EXCEEDED;
    if (result->timed_out && result->exit_code == 0)
        result->exit_code = -1;
    if (result->exit_code && response->message.len)
        result->output = str_format(ask->arena, STR_FMT STR_FMT "\n", STR_ARG(result->output),
                                    STR_ARG(pb_str(response->message)));
    job_finish(flight->job, SPAWN_DONE);
}

/* Some servers keep failures too, which are never to be taken on trust. */
static void on_executed(Ask *ask)
{
    Flight *flight = (Flight *)ask;
    const PbExecuteResponse *response = flight->response;
    if (ask->fault ||
        (response->is_cached && response->result->exit_code && !flight->skips_lookup)) {
        try_again(flight);
        return;
    }
    ask_begin(ask, on_delivered);
    deliver(flight->service->store, ask, flight->job, response->result,
            (DeliveryTerms){.from_cache = response->is_cached, .may_leave = true});
    ask_release(ask);
}

static void on_uploaded(Ask *ask)
{
    Flight *flight = (Flight *)ask;
    if (ask->fault) {
        give_up(flight);
        return;
    }
    PbExecuteRequest *request =
        PB_NEW(ask->arena, ExecuteRequest, .skip_cache_lookup = flight->skips_lookup,
               .action = pb_digest(ask->arena, &flight->key->for_cluster->digest));
    if (flight->service->options->priority)
        request->priority = PB_NEW(ask->arena, Number, flight->service->options->priority);
    ask_begin(ask, on_executed);
    grpc_execute(flight->service->cluster, ask, request, &flight->response);
    ask_release(ask);
}

static void upload(Flight *flight, bool doubts)
{
    Ask *ask = &flight->ask;
    const ActionKey *key = flight->key;
    Store *store = flight->service->store;
    Blobs blobs = {0};
    vec_push(ask->arena, &blobs, key->for_cluster);
    vec_push(ask->arena, &blobs, key->command);
    for (size_t i = 0; i < key->folders.count; i++)
        if (key->folders.items[i]->digest.size)
            vec_push(ask->arena, &blobs, key->folders.items[i]);
    merkle_list_files(ask->arena, flight->job->spawn.staged, &blobs);
    for (size_t i = 0; doubts && i < blobs.count; i++)
        grpc_doubt_blob((GrpcStore *)store, &blobs.items[i]->digest, false);
    ask_begin(ask, on_uploaded);
    store->put_blobs(store, ask, blobs);
    ask_release(ask);
}

static void on_greeted(Ask *ask)
{
    Flight *flight = (Flight *)ask;
    const Service *service = flight->service;
    const Spawn *spawn = &flight->job->spawn;
    if (!ask->fault && !service->cluster->executes)
        ask_fail(ask, FAULT_SERVICE, "%s is only a cache, and executes nothing",
                 service->cluster->server->shown.ptr);
    if (ask->fault) {
        give_up(flight);
        return;
    }
    flight->skips_lookup = spawn->skips_cluster_lookup || spawn->skips_lookup || spawn->no_cache ||
                           spawn->no_remote_cache || !service->options->accepts_cached;
    flight_find_key(flight);
    upload(flight, false);
}

static void start(Strategy *strategy, Job *job)
{
    flight_launch(strategy, job, false, on_greeted);
}

void executor_service_init(Service *service)
{
    service->strategy = (Strategy){"remote", start, service_cancel, NULL, RAN_REMOTELY};
    service->title = "remote execution failed";
}
