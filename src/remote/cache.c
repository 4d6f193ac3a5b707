/* A cache as a strategy. Whatever goes wrong with one, the action just runs. */
#include "remote/capture.h"
#include "remote/delivery.h"
#include "remote/flight.h"

static void look_up(Flight *flight);

static bool is_remote(const Service *service)
{
    return service->strategy.kind == RAN_FROM_REMOTE_CACHE;
}

static void miss(Flight *flight)
{
    Job *job = flight->job;
    Fault fault = flight->ask.fault;
    if (fault == FAULT_LOST) {
        flight_fail(flight);
        return;
    }
    if (fault == FAULT_DAMAGED)
        flight_warn(flight, "cache-entry-damaged", "the action runs again");
    else if (fault > FAULT_DAMAGED)
        flight_warn(flight, "cache-unusable", "the build goes on without it");

    /* A cluster would otherwise answer with the very entry that was of no use. */
    job->spawn.skips_cluster_lookup |= flight->result && is_remote(flight->service);
    if (fault <= FAULT_DAMAGED && !flight->is_of_cluster) {
        flight->is_of_cluster = true;
        look_up(flight);
    } else {
        job_finish(job, SPAWN_DECLINED);
    }
}

static bool read_host_files(const PbActionResult *result, Digest *out)
{
    Str worker = result->metadata ? pb_str(result->metadata->worker) : STR("");
    return str_drop_prefix(&worker, STR(CAPTURE_WORKER_PREFIX)) &&
           pb_digest_read(&(PbDigest){.hash = pb_text(worker)}, out);
}

static void on_delivered(Ask *ask)
{
    Flight *flight = (Flight *)ask;
    SpawnResult *result = &flight->job->result;
    if (ask->fault) {
        miss(flight);
        return;
    }
    result->is_cached = true;
    result->is_of_cluster = flight->is_of_cluster;
    read_host_files(flight->result, &result->host_files);
    job_finish(flight->job, SPAWN_DONE);
}

static void on_looked_up(Ask *ask)
{
    Flight *flight = (Flight *)ask;
    if (ask->fault || flight->result->exit_code != 0) {
        miss(flight);
        return;
    }
    ask_begin(ask, on_delivered);
    deliver(flight->service->store, ask, flight->job, flight->result,
            (DeliveryTerms){.from_cache = true, .may_leave = is_remote(flight->service)});
    ask_release(ask);
}

static void look_up(Flight *flight)
{
    Store *store = flight->service->store;
    const Blob *action = flight->is_of_cluster ? flight->key->for_cluster : flight->key->for_host;
    flight->result = NULL;
    ask_begin(&flight->ask, on_looked_up);
    store->get_result(store, &flight->ask, &action->digest, &flight->result);
    ask_release(&flight->ask);
}

/* What is bound for the cluster is looked for only among the cluster's results. */
static void on_greeted(Ask *ask)
{
    Flight *flight = (Flight *)ask;
    flight->is_of_cluster = ask->fault || flight->job->spawn.is_for_cluster;
    if (ask->fault) {
        miss(flight);
        return;
    }
    flight_find_key(flight);
    look_up(flight);
}

static void start(Strategy *strategy, Job *job)
{
    const Service *service = (Service *)strategy;
    if (is_remote(service) && (job->spawn.no_remote_cache || !service->options->accepts_cached))
        job_finish(job, SPAWN_DECLINED);
    else
        flight_launch(strategy, job, false, on_greeted);
}

static void on_saved(Ask *ask)
{
    Flight *flight = (Flight *)ask;
    if (ask->fault)
        flight_warn(flight, "cache-unusable", "results are not saved");
    job_finish(flight->job, SPAWN_DONE);
}

static Blob *action_saved(const Flight *flight)
{
    return flight->job->result.is_of_cluster ? flight->key->for_cluster : flight->key->for_host;
}

/* The result goes last, so that none names a blob which never came. */
static void on_blobs_saved(Ask *ask)
{
    Flight *flight = (Flight *)ask;
    Store *store = flight->service->store;
    if (ask->fault) {
        on_saved(ask);
        return;
    }
    ask_begin(ask, on_saved);
    store->put_result(store, ask, &action_saved(flight)->digest, flight->result);
    ask_release(ask);
}

static void begin_saving(Ask *ask)
{
    Flight *flight = (Flight *)ask;
    Store *store = flight->service->store;
    Blobs blobs = {0};
    if (!ask->fault && store->is_read_only)
        ask_fail(ask, FAULT_SERVICE, "it takes no results from this client");
    if (ask->fault || !(flight->result = capture_result(flight->job, &blobs))) {
        on_saved(ask);
        return;
    }
    flight_find_key(flight);
    if (store->greet) { /* the API lets a server demand these two */
        vec_push(ask->arena, &blobs, flight->key->command);
        vec_push(ask->arena, &blobs, action_saved(flight));
    }
    ask_begin(ask, on_blobs_saved);
    store->put_blobs(store, ask, blobs);
    ask_release(ask);
}

static void save(Strategy *strategy, Job *job)
{
    const Service *service = (Service *)strategy;
    const Spawn *spawn = &job->spawn;
    if (is_remote(service) && (job->result.is_of_cluster || spawn->no_remote_cache ||
                               spawn->no_remote_upload || !service->options->uploads_results))
        job_finish(job, SPAWN_DONE);
    else
        flight_launch(strategy, job, true, begin_saving);
}

void cache_service_init(Service *service, bool is_on_server)
{
    service->strategy =
        (Strategy){is_on_server ? "remote-cache" : "disk-cache", start, service_cancel, save,
                   is_on_server ? RAN_FROM_REMOTE_CACHE : RAN_FROM_DISK_CACHE};
    service->title = is_on_server ? "the remote cache" : "the disk cache";
}
