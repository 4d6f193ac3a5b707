#include "remote/remote.h"

#include "net/plugin.h"
#include "os/machine.h"
#include "remote/address.h"
#include "remote/disk_store.h"
#include "remote/flight.h"
#include "remote/http_store.h"

/* Reading a disk cache is copying and hashing, which each core can do its share of. */
enum { MOST_DISK_LANES = 16 };

/* The two servers may be one. */
enum { SERVER_CACHE, SERVER_EXECUTOR, SERVER_COUNT };

struct Remote {
    RemoteOptions options;
    DiskStore disk;
    Lane disk_lanes[MOST_DISK_LANES], network_lane;
    Server servers[SERVER_COUNT];
    Service disk_cache, remote_cache, executor, fetcher;
};

static int tend_servers(void *context)
{
    Remote *remote = context;
    server_tend(&remote->servers[SERVER_CACHE]);
    int wait_ms = server_tend(&remote->servers[SERVER_EXECUTOR]);

    /* What has ended on the second may have queued calls on the first. */
    int other_ms = server_tend(&remote->servers[SERVER_CACHE]);
    return MIN(wait_ms, other_ms);
}

static Service service_of(Remote *remote, Store *store)
{
    return (Service){.options = &remote->options,
                     .store = store,
                     .lanes = &remote->network_lane,
                     .lane_count = 1};
}

static bool add_executor(Remote *remote, Store *store, Diag *err)
{
    const RemoteOptions *options = &remote->options;
    Server *server = &remote->servers[SERVER_EXECUTOR];
    if (!server_configure(server, "remote_executor", options->executor, options->executor_headers,
                          options, err))
        return false;
    if (!server->endpoint.is_grpc || !remote->servers[SERVER_CACHE].endpoint.is_grpc) {
        diag_usage(err, "bad-flag-value", NO_LOC,
                   "--remote_executor works only over gRPC, "
                   "and so must a --remote_cache beside it");
        return diag_fix(err, "use an address that starts with grpc:// or grpcs://");
    }
    if (str_is(str_from(os_name()), "windows")) {
        diag_usage(err, "unsupported-flag", NO_LOC,
                   "--remote_executor does not work on Windows yet");
        return diag_fix(err, "pass the address as --remote_cache, to share results");
    }
    remote->executor = service_of(remote, store);
    remote->executor.cluster = grpc_store_new(server);
    executor_service_init(&remote->executor);
    return true;
}

static bool add_servers(Remote *remote, Diag *err)
{
    const RemoteOptions *options = &remote->options;
    Server *server = &remote->servers[SERVER_CACHE];
    remote->network_lane = (Lane){rpc_plugin, tend_servers, remote};
    for (size_t i = 0; i < SERVER_COUNT; i++)
        remote->servers[i].lane = &remote->network_lane;
    if (!server_configure(server, options->cache.len ? "remote_cache" : "remote_executor",
                          options->cache.len ? options->cache : options->executor,
                          options->cache_headers, options, err))
        return false;
    Store *store =
        server->endpoint.is_grpc ? &grpc_store_new(server)->store : http_store_new(server);
    remote->remote_cache = service_of(remote, store);
    cache_service_init(&remote->remote_cache, true);
    remote->fetcher = service_of(remote, store);
    fetcher_service_init(&remote->fetcher);
    return !options->executor.len || add_executor(remote, store, err);
}

Remote *remote_new(const RemoteOptions *options, Diag *err)
{
    Remote *remote = mem_alloc(sizeof *remote);
    remote->options = *options;
    if (options->disk_cache.len) {
        disk_store_init(&remote->disk, options->disk_cache);
        remote->disk_cache = service_of(remote, &remote->disk.store);
        remote->disk_cache.lanes = remote->disk_lanes;
        remote->disk_cache.lane_count = MIN(os_core_count(), MOST_DISK_LANES);
        cache_service_init(&remote->disk_cache, false);
    }
    if ((options->cache.len || options->executor.len) && !add_servers(remote, err)) {
        remote_free(remote);
        return NULL;
    }
    return remote;
}

static Strategy *if_used(Service *service)
{
    return service->store ? &service->strategy : NULL;
}

SharedStrategies remote_strategies(Remote *remote)
{
    return (SharedStrategies){{if_used(&remote->disk_cache), if_used(&remote->remote_cache)},
                              if_used(&remote->executor),
                              if_used(&remote->fetcher),
                              remote->options.falls_back};
}

void remote_free(Remote *remote)
{
    if (!remote)
        return;
    for (size_t i = 0; i < MOST_DISK_LANES; i++)
        lane_close(&remote->disk_lanes[i]);
    lane_close(&remote->network_lane);
    Diag err;
    if (!disk_store_trim(&remote->disk, remote->options.disk_most_bytes,
                         remote->options.disk_most_age_s, &err))
        report_diag(SEVERITY_WARNING, &err);
    for (size_t i = 0; i < SERVER_COUNT; i++)
        arena_free(&remote->servers[i].arena);
    mem_free(remote);
}
