#include "remote/flight.h"

static void begin(Errand *errand)
{
    Flight *flight = (Flight *)((char *)errand - offsetof(Flight, errand));
    Store *store = flight->service->store;
    Ask *ask = &flight->ask;
    ask_begin(ask, ask->then);
    if (ask_is_halted(ask))
        ask_fail(ask, FAULT_HALTED, "the build has stopped");
    else if (store->greet)
        store->greet(store, ask);
    GrpcStore *cluster = flight->service->cluster;
    if (cluster && &cluster->store != store && !ask->fault)
        cluster->store.greet(&cluster->store, ask);
    ask_release(ask);
}

void flight_launch(Strategy *strategy, Job *job, bool is_saving, void (*first)(Ask *ask))
{
    Service *service = (Service *)strategy;
    Lane *lane = &service->lanes[service->next_lane++ % service->lane_count];
    Flight *flight = ARENA_NEW(&job->arena, Flight);
    *flight = (Flight){{lane, &job->arena, .mnemonic = job->spawn.mnemonic,
                        .target = job->spawn.target, .is_saving = is_saving, .then = first},
                       {begin},
                       service,
                       job};
    if (!is_saving)
        lane_halt(lane, HALT_NONE); /* a build that starts over has halted it before */
    if (!lane_post(lane, &flight->errand, &job->err))
        job_finish(job, SPAWN_ERROR);
}

/* Jobs are cancelled only all at once. */
void service_cancel(Strategy *strategy, Job *job)
{
    Service *service = (Service *)strategy;
    Halt halt = job->is_saving ? HALT_ALL : HALT_WORK;
    for (size_t i = 0; i < service->lane_count; i++)
        lane_halt(&service->lanes[i], MAX(halt, service->lanes[i].halt));
}

void flight_find_key(Flight *flight)
{
    flight->key = action_key_of(flight->job, flight->service->options->default_properties);
    flight->ask.action_id = digest_hash(flight->ask.arena, &flight->key->for_cluster->digest);
}

void flight_warn(Flight *flight, const char *name, const char *consequence)
{
    unsigned bit = 1U << flight->ask.fault;
    if (flight->ask.fault != FAULT_HALTED &&
        !(atomic_fetch_or(&flight->service->warned, bit) & bit))
        report(SEVERITY_WARNING, name, NO_LOC, "%s: " STR_FMT "; %s", flight->service->title,
               STR_ARG(flight->ask.reason), consequence);
}

void flight_fail(Flight *flight)
{
    Job *job = flight->job;
    Fault fault = flight->ask.fault;
    if (fault == FAULT_LOST) {
        job_finish(job, SPAWN_INPUT_LOST);
        return;
    }
    diag_set(&job->err, "remote-failed", NO_LOC, "%s: " STR_FMT, flight->service->title,
             STR_ARG(flight->ask.reason));
    job->err.exit_code = fault == FAULT_LOCAL ? EXIT_ENVIRONMENT : EXIT_REMOTE_FAILED;
    if (fault != FAULT_LOCAL && flight->service->cluster)
        diag_fix(&job->err, "check the server, or add --remote_local_fallback to build here then");
    job_finish(job, SPAWN_ERROR);
}
