#include "remote/trial.h"

#include "base/fs.h"
#include "exec/strategy.h"
#include "os/machine.h"
#include "probe/run.h"
#include "remote/remote.h"

enum { PATIENCE_S = 120, POLL_MS = 100 };

/* A cluster with no worker for it keeps an action in its queue for ever. */
static bool wait_for(Strategy *cluster, Job *job, Diag *err)
{
    int64_t deadline_ns = os_steady_ns() + PATIENCE_S * INT64_C(1000000000);
    bool is_late = false;
    cluster->start(cluster, job);
    while (!job_inbox_take(job->inbox, POLL_MS))
        if ((is_late = os_steady_ns() > deadline_ns))
            cluster->cancel(cluster, job);
    if (job->status == SPAWN_DONE)
        return true;
    if (!is_late)
        return diag_set(err, job->err.name, NO_LOC, STR_FMT, STR_ARG(job->err.message));
    diag_set(err, "remote-failed", NO_LOC, "no worker took the action within %d s", PATIENCE_S);
    return diag_fix(err, "check --remote_instance_name and --remote_default_exec_properties");
}

static bool run_in(Arena *arena, Strategy *cluster, Str dir, Str *system, Diag *err)
{
    Site site = {.root = dir};
    JobInbox inbox = {0};
    SpawnWord argv[] = {{STR("/bin/sh")}, {STR("-c")}, {STR("uname -sm >system")}};
    SpawnWord path = {STR("PATH=/bin:/usr/bin")};
    SpawnOutput output = {STR("system")};
    Job job = {&site,
               {.mnemonic = STR("Trial"),
                .argv = {argv, ARRAY_LEN(argv)},
                .env = {&path, 1},
                .outputs = {&output, 1},
                .no_cache = true},
               .inbox = &inbox};
    bool ok =
        wait_for(cluster, &job, err) &&
        (job.result.exit_code == 0 ||
         diag_set(err, "remote-failed", NO_LOC, "a worker cannot run 'uname' by /bin/sh: " STR_FMT,
                  STR_ARG(job.result.output))) &&
        fs_read(arena, site_path(arena, &site, output.path), system, err);
    arena_free(&job.arena);
    return ok;
}

bool remote_try_cluster(Arena *arena, const RemoteOptions *options, Str *system, Diag *err)
{
    RemoteOptions strict = *options;
    strict.falls_back = false;
    Str dir;
    if (!probe_temp_dir(arena, &dir, err))
        return false;
    strict.helpers.scratch = dir;
    Remote *remote = remote_new(&strict, err);
    bool ok = remote && run_in(arena, remote_strategies(remote).cluster, dir, system, err);
    remote_free(remote);
    Diag ignored;
    (void)!fs_remove(dir, &ignored);
    if (ok)
        *system = str_trim(*system);
    return ok;
}
