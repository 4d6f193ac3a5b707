#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "os/posix/keeper.h"

#include "os/posix/isolation.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEPER_NAME "thyme-process-keeper"

enum { CHANNEL = STDIN_FILENO };

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(KeeperFiles))];
} FileParcel;

bool keeper_send(int channel, const void *bytes, size_t size, const KeeperFiles *files)
{
    FileParcel parcel;
    struct iovec rest = {(void *)bytes, size};
    while (rest.iov_len) {
        struct msghdr message = {.msg_iov = &rest, .msg_iovlen = 1};
        if (files && rest.iov_len == size) {
            size_t files_size = files->lock < 0 ? offsetof(KeeperFiles, lock) : sizeof *files;
            memset(&parcel, 0, sizeof parcel);
            parcel.header.cmsg_len = CMSG_LEN(files_size);
            parcel.header.cmsg_level = SOL_SOCKET;
            parcel.header.cmsg_type = SCM_RIGHTS;
            memcpy(CMSG_DATA(&parcel.header), files, files_size);
            message.msg_control = &parcel;
            message.msg_controllen = CMSG_SPACE(files_size);
        }
        ssize_t sent = sendmsg(channel, &message, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        if (sent > 0)
            rest = (struct iovec){(char *)rest.iov_base + sent, rest.iov_len - (size_t)sent};
    }
    return true;
}

bool keeper_receive(int channel, void *into, size_t size, KeeperFiles *files)
{
    FileParcel parcel;
    struct iovec rest = {into, size};
    while (rest.iov_len) {
        struct msghdr message = {.msg_iov = &rest,
                                 .msg_iovlen = 1,
                                 .msg_control = &parcel,
                                 .msg_controllen = sizeof parcel};
        ssize_t got = recvmsg(channel, &message, MSG_CMSG_CLOEXEC);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return false;
        if (files && message.msg_controllen) {
            *files = (KeeperFiles){-1, -1, -1};
            memcpy(files, CMSG_DATA(&parcel.header),
                   MIN(parcel.header.cmsg_len - CMSG_LEN(0), sizeof *files));
        }
        rest = (struct iovec){(char *)rest.iov_base + got, rest.iov_len - (size_t)got};
    }
    return true;
}

/* The keeper gets a process group of its own, so that a signal to its owner's spares it. It stays
 * in the session, as Linux shares the cores out by sessions before it heeds `nice`. */
static int spawn_self(int channel, pid_t *pid)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, channel, CHANNEL);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);

    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t settings;
    posix_spawnattr_init(&settings);
    posix_spawnattr_setsigdefault(&settings, &all);
    posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

    char *argv[] = {KEEPER_NAME, NULL};
    int error = posix_spawn(pid, "/proc/self/exe", &files, &settings, argv, environ);
    posix_spawnattr_destroy(&settings);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

int keeper_start(pid_t *pid, int *channel)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    int error = spawn_self(ends[1], pid);
    close(ends[1]);
    if (error)
        close(ends[0]);
    *channel = ends[0];
    return error;
}

/* All that follows runs in the keeper. */

static pid_t parent_of(const char *pid)
{
    char path[300], text[128];
    snprintf(path, sizeof path, "/proc/%s/stat", pid);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t got = read(file, text, sizeof text - 1);
    close(file);
    text[got > 0 ? got : 0] = '\0';

    /* "PID (NAME) S PARENT ...", where NAME may hold anything. */
    const char *name_end = strrchr(text, ')');
    return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

/* Returns whether any child could be signalled. */
static bool kill_children(void)
{
    DIR *all = opendir("/proc");
    if (!all)
        return false;
    bool any = false;
    for (const struct dirent *entry; (entry = readdir(all));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && parent_of(entry->d_name) == getpid())
            any |= kill(pid, SIGKILL) == 0;
    }
    closedir(all);
    return any;
}

/* Each death makes the keeper the parent of the next generation. */
static void end_orphans(void)
{
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (ended > 0)
            continue;
        if (!kill_children())
            return;
        waitpid(-1, NULL, 0);
    }
}

/* Before Linux 5.9 the files stay open. */
static void forget_the_caller(void)
{
    umask(022);
#ifdef SYS_close_range
    syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
#endif
}

/* Returns 0 or an errno. execvp searches the PATH of `environ`, and gives a script with no #! line
 * to the shell. */
static int start_command(const OsCommand *command, const KeeperFiles *files, pid_t *pid)
{
    static volatile int error;
    char **own_env = environ;
    sigset_t none;
    sigemptyset(&none);
    error = 0;
    environ = (char **)command->env;
    pid_t child = vfork(); /* NOLINT(bugprone-unsafe-functions) */
    if (child == 0) {
        setpgid(0, 0);
        sigprocmask(SIG_SETMASK, &none, NULL);
        if (dup2(open(command->input, O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0 &&
            dup2(files->out, STDOUT_FILENO) >= 0 && dup2(files->err, STDERR_FILENO) >= 0 &&
            (!command->isolation || isolation_enter(command->isolation)) &&
            chdir(command->dir) == 0) {
            if (command->starts_afresh)
                forget_the_caller();
            execvp(command->argv[0], (char *const *)command->argv);
        }
        error = errno;
        _exit(127);
    }
    environ = own_env;
    if (child < 0)
        return errno;
    if (error)
        waitpid(child, NULL, 0);
    *pid = child;
    return error;
}

/* Reaps the orphans that have ended, but not the command: its id must stay its own until its
 * group has been killed. */
static bool has_ended(pid_t command)
{
    for (;;) {
        siginfo_t info = {0};
        if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == command)
            return true;
        if (info.si_pid == 0)
            return false;
        waitpid(info.si_pid, NULL, 0);
    }
}

/* SIGCHLD is blocked except within ppoll, so none is lost. */
static void wait_for_end_or_kill(pid_t command)
{
    sigset_t none;
    sigemptyset(&none);
    while (!has_ended(command)) {
        struct pollfd channel = {.fd = CHANNEL, .events = POLLIN};
        if (ppoll(&channel, 1, NULL, &none) <= 0)
            continue;
        KeeperOrder order;
        if (!keeper_receive(CHANNEL, &order, sizeof order, NULL) || order.verb == KEEPER_KILL)
            return;
        kill(-command, SIGTERM);
    }
}

static OsExit see_through(pid_t command)
{
    wait_for_end_or_kill(command);
    kill(-command, SIGKILL);
    kill(command, SIGKILL);

    int status = 0;
    struct rusage usage = {0};
    wait4(command, &status, 0, &usage);
    end_orphans();

    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return (OsExit){.code = signal ? 128 + signal : WEXITSTATUS(status),
                    .signal = signal,
                    .peak_memory = (uint64_t)usage.ru_maxrss * 1024};
}

/* Fills `list` and ends it with NULL. Returns the first string that it did not take. */
static char *take_strings(char *next, uint32_t count, char **list)
{
    for (uint32_t i = 0; i < count; i++, next += strlen(next) + 1)
        list[i] = next;
    list[count] = NULL;
    return next;
}

static int start_order(const KeeperOrder *order, const KeeperFiles *files, pid_t *pid)
{
    char **argv = calloc((size_t)order->arg_count + order->env_count + 2, sizeof *argv);
    struct OsFolderAccess *folders = calloc(order->folder_count + 1, sizeof *folders);
    char *dir = malloc(order->size);
    if (!argv || !folders || !dir || !keeper_receive(CHANNEL, dir, order->size, NULL))
        _exit(1);
    char **env = argv + order->arg_count + 1, *input = dir + strlen(dir) + 1;
    char *next = take_strings(take_strings(input + strlen(input) + 1, order->arg_count, argv),
                              order->env_count, env);
    for (uint32_t i = 0; i < order->folder_count; i++, next += strlen(next) + 1)
        folders[i] = (struct OsFolderAccess){next + 1, next[0] == 'w'};

    OsIsolation isolation = {folders, order->folder_count, order->blocks_network};
    OsCommand command = {(const char *const *)argv,
                         (const char *const *)env,
                         dir,
                         .input = input,
                         .isolation = order->is_isolated ? &isolation : NULL,
                         .starts_afresh = order->starts_afresh};
    int error = start_command(&command, files, pid);
    free((void *)argv);
    free(folders);
    free(dir);
    return error;
}

static bool run_command(const KeeperOrder *order, const KeeperFiles *files)
{
    pid_t command = 0;
    int error = start_order(order, files, &command);
    close(files->out);
    close(files->err);
    if (error) {
        close(files->lock);
        return keeper_send(CHANNEL, &error, sizeof error, NULL);
    }
    keeper_send(CHANNEL, &error, sizeof error, NULL);
    OsExit end = see_through(command);
    close(files->lock);
    return keeper_send(CHANNEL, &end, sizeof end, NULL);
}

static void wake(int signal)
{
    (void)signal;
}

/* A command that asks for a password then fails, where it would be stopped for good. */
static void leave_terminal(void)
{
    int terminal = open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (terminal < 0)
        return;
    ioctl(terminal, TIOCNOTTY);
    close(terminal);
}

static void serve(void)
{
    leave_terminal();
    prctl(PR_SET_NAME, "thyme-keeper");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = wake}, NULL);

    /* A keeper ends with its socket, and not before its command, whoever asks. */
    sigset_t blocked;
    sigfillset(&blocked);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = wake}, NULL);

    KeeperOrder order;
    KeeperFiles files = {-1, -1, -1};
    while (keeper_receive(CHANNEL, &order, sizeof order, &files))
        if (order.verb == KEEPER_RUN && !run_command(&order, &files))
            return;
}

/* Runs before main, so that any program that can spawn can also be its own keeper. */
__attribute__((constructor)) static void serve_if_keeper(void)
{
    if (strcmp(program_invocation_name, KEEPER_NAME) != 0)
        return;
    serve();
    _exit(0);
}
