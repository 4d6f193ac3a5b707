/* Before a command runs on this machine, the inputs that were left in the store come here. */
#include "base/fs.h"
#include "remote/flight.h"

/* Whatever keeps an input from coming, it can be made again. */
static void on_fetched(Ask *ask)
{
    Flight *flight = (Flight *)ask;
    if (ask->fault && ask->fault < FAULT_LOCAL)
        ask->fault = FAULT_LOST;
    if (ask->fault)
        flight_fail(flight);
    else
        job_finish(flight->job, SPAWN_DECLINED);
}

static void on_greeted(Ask *ask)
{
    Flight *flight = (Flight *)ask;
    const StagedFiles *staged = &flight->job->spawn.staged;
    Store *store = flight->service->store;
    if (ask->fault) {
        on_fetched(ask);
        return;
    }
    Blobs blobs = {0};
    for (size_t i = 0; i < staged->count; i++) {
        const StagedFile *file = &staged->items[i];
        if (!file->is_remote || fs_kind(file->source) == OS_KIND_FILE)
            continue;
        Blob *blob = ARENA_NEW(ask->arena, Blob);
        *blob = (Blob){file->digest, file->source, .keeps_file = true};
        vec_push(ask->arena, &blobs, blob);
    }
    ask_begin(ask, on_fetched);
    store->get_blobs(store, ask, blobs);
    ask_release(ask);
}

static void start(Strategy *strategy, Job *job)
{
    flight_launch(strategy, job, false, on_greeted);
}

void fetcher_service_init(Service *service)
{
    service->strategy = (Strategy){"fetching", start, service_cancel};
    service->title = "an input cannot be fetched";
}
