/* Each running command has a keeper (keeper.h); idle keepers wait here for the next one. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "os/process.h"

#include "os/machine.h"
#include "os/posix/errno_map.h"
#include "os/posix/keeper.h"
#include "os/thread.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct OsProcess {
    pid_t keeper;
    int channel;
    bool ended; /* the keeper has reported `exit`, and is ready for more */
    OsExit exit;
    OsProcess *next_idle;
};

static OsMutex idle_lock;
static OsProcess *idle;
static atomic_bool interrupted;
static atomic_int shared_lock = -1;

static OsProcess *take_idle(void)
{
    os_mutex_lock(&idle_lock);
    OsProcess *process = idle;
    if (process)
        idle = process->next_idle;
    os_mutex_unlock(&idle_lock);
    return process;
}

static OsError hire_keeper(OsProcess **out)
{
    *out = take_idle();
    if (*out)
        return OS_OK;
    OsProcess *process = calloc(1, sizeof *process);
    if (!process)
        return OS_NO_MEMORY;
    int error = keeper_start(&process->keeper, &process->channel);
    if (error) {
        free(process);
        return os_error_from_errno(error);
    }
    *out = process;
    return OS_OK;
}

static void dismiss_keeper(OsProcess *process)
{
    close(process->channel);
    while (waitpid(process->keeper, NULL, 0) < 0 && errno == EINTR)
        ;
    free(process);
}

static size_t measure(const char *const *list, uint32_t *count)
{
    size_t size = 0;
    for (*count = 0; list[*count]; ++*count)
        size += strlen(list[*count]) + 1;
    return size;
}

static char *pack(char *next, const char *const *list)
{
    for (; *list; list++)
        next = stpcpy(next, *list) + 1;
    return next;
}

static OsError send_command(OsProcess *process, const OsCommand *command, const char *dir)
{
    const OsIsolation *isolation = command->isolation ? command->isolation : &(OsIsolation){0};
    const char *input = command->input ? command->input : "/dev/null";
    KeeperOrder order = {KEEPER_RUN, .folder_count = (uint32_t)isolation->folder_count,
                         .is_isolated = command->isolation != NULL,
                         .blocks_network = isolation->blocks_network,
                         .starts_afresh = command->starts_afresh};
    size_t size = strlen(dir) + strlen(input) + 2 + measure(command->argv, &order.arg_count) +
                  measure(command->env, &order.env_count);
    for (size_t i = 0; i < isolation->folder_count; i++)
        size += strlen(isolation->folders[i].path) + 2;
    if (size > INT_MAX)
        return OS_TOO_LONG;
    order.size = (uint32_t)size;
    char *message = malloc(sizeof order + size);
    if (!message)
        return OS_NO_MEMORY;
    memcpy(message, &order, sizeof order);
    char *next = pack(message + sizeof order, (const char *[]){dir, input, NULL});
    next = pack(pack(next, command->argv), command->env);
    for (size_t i = 0; i < isolation->folder_count; i++) {
        *next = isolation->folders[i].is_writable ? 'w' : 'r';
        next = stpcpy(next + 1, isolation->folders[i].path) + 1;
    }

    KeeperFiles files = {(int)command->out.handle, (int)command->err.handle, shared_lock};
    int error = 0;
    bool heard = keeper_send(process->channel, message, sizeof order + size, &files) &&
                 keeper_receive(process->channel, &error, sizeof error, NULL);
    free(message);
    process->ended = heard && error;
    return !heard ? OS_IO : error ? os_error_from_errno(error) : OS_OK;
}

OsError os_spawn(const OsCommand *command, OsProcess **out)
{
    /* A keeper's own folder is the one that was current when it was hired. */
    char dir[2 * OS_PATH_MAX + 1] = "";
    const char *asked = command->dir ? command->dir : "";
    if (strlen(asked) >= OS_PATH_MAX)
        return OS_TOO_LONG;
    OsError error = asked[0] == '/' ? OS_OK : os_get_cwd(dir);
    if (error)
        return error;
    stpcpy(dir[0] ? stpcpy(dir + strlen(dir), "/") : dir, asked);

    OsProcess *process;
    error = hire_keeper(&process);
    if (error)
        return error;
    error = send_command(process, command, dir);
    if (error)
        os_process_free(process);
    *out = error ? NULL : process;
    return error;
}

/* A lock of flock lasts while any process has the file open, or has it on its way in a socket. */
void os_share_lock(const OsFile *lock)
{
    shared_lock = lock ? (int)lock->handle : -1;
}

static bool wait_readable(int channel, uint32_t timeout_ms)
{
    int64_t deadline_ms = os_steady_ns() / 1000000 + timeout_ms;
    for (int64_t left = timeout_ms; left >= 0; left = deadline_ms - os_steady_ns() / 1000000) {
        struct pollfd wanted = {.fd = channel, .events = POLLIN};
        int ready = poll(&wanted, 1, left > INT_MAX ? INT_MAX : (int)left);
        if (ready > 0 || (ready == 0 && left <= INT_MAX))
            return ready > 0;
    }
    return false;
}

OsError os_wait(OsProcess *process, uint32_t timeout_ms, OsExit *out)
{
    if (!process->ended) {
        if (timeout_ms != OS_FOREVER && !wait_readable(process->channel, timeout_ms))
            return OS_TIMEOUT;
        if (!keeper_receive(process->channel, &process->exit, sizeof process->exit, NULL))
            return OS_IO;
        process->ended = true;
    }
    *out = process->exit;
    return OS_OK;
}

/* If the keeper is gone, os_wait says so. */
static void send_order(OsProcess *process, KeeperVerb verb)
{
    KeeperOrder order = {.verb = verb};
    keeper_send(process->channel, &order, sizeof order, NULL);
}

void os_ask_to_stop(OsProcess *process)
{
    send_order(process, KEEPER_STOP);
}

void os_kill_tree(OsProcess *process)
{
    send_order(process, KEEPER_KILL);
}

void os_process_free(OsProcess *process)
{
    if (!process->ended) {
        dismiss_keeper(process);
        return;
    }
    os_mutex_lock(&idle_lock);
    process->next_idle = idle;
    idle = process;
    os_mutex_unlock(&idle_lock);
}

OsError os_exec(const OsCommand *command)
{
    /* The command would otherwise inherit children that it never started. */
    for (OsProcess *process; (process = take_idle());)
        dismiss_keeper(process);
    if (command->dir && chdir(command->dir) != 0)
        return os_error_from_errno(errno);

    char **own_env = environ;
    environ = (char **)command->env;
    execvp(command->argv[0], (char *const *)command->argv);
    environ = own_env;
    return os_error_from_errno(errno);
}

void os_survive_broken_connections(void)
{
    sigset_t broken;
    sigemptyset(&broken);
    sigaddset(&broken, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken, NULL);
}

static void note_interrupt(int signal)
{
    (void)signal;
    interrupted = true;
}

void os_catch_interrupts(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        /* One that is ignored, as under nohup, stays so. */
        struct sigaction before;
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i],
                      &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESTART},
                      NULL);
    }
}

bool os_interrupted(void)
{
    return interrupted;
}
