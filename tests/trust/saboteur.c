/* saboteur kill|fill|fail N COMMAND...
 *
 * Runs a command, and numbers from 1 the calls by which it and its children change files.
 *
 *     kill   sends the command SIGKILL in place of call N
 *     fill   fails call N and all later ones that need room, as on a full disk
 *     fail   fails call N alone, as on a faulty disk
 *
 * It waits for all children, prints the number of calls, and exits as a shell would report the
 * command. A seccomp filter hands it the calls, so the command is the program as it is shipped. */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_TROUBLE = 125, NO_ARG = -1 };

typedef struct {
    unsigned number;
    bool needs_room;
    int file_arg;  /* counts only if this is a plain file */
    int flags_arg; /* counts only if these have O_CREAT */
} Call;

static const Call calls[] = {
    {SYS_write, true, 0, NO_ARG},          {SYS_writev, true, 0, NO_ARG},
    {SYS_pwrite64, true, 0, NO_ARG},       {SYS_copy_file_range, true, 2, NO_ARG},
    {SYS_ftruncate, false, 0, NO_ARG},     {SYS_fchmod, false, 0, NO_ARG},
    {SYS_openat, true, NO_ARG, 2},         {SYS_mkdirat, true, NO_ARG, NO_ARG},
    {SYS_symlinkat, true, NO_ARG, NO_ARG}, {SYS_linkat, true, NO_ARG, NO_ARG},
    {SYS_renameat, true, NO_ARG, NO_ARG},  {SYS_renameat2, true, NO_ARG, NO_ARG},
    {SYS_unlinkat, false, NO_ARG, NO_ARG}, {SYS_fchmodat, false, NO_ARG, NO_ARG},
#ifdef SYS_open /* the older forms, which arm64 lacks */
    {SYS_open, true, NO_ARG, 1},           {SYS_mkdir, true, NO_ARG, NO_ARG},
    {SYS_symlink, true, NO_ARG, NO_ARG},   {SYS_link, true, NO_ARG, NO_ARG},
    {SYS_rename, true, NO_ARG, NO_ARG},    {SYS_unlink, false, NO_ARG, NO_ARG},
    {SYS_rmdir, false, NO_ARG, NO_ARG},    {SYS_chmod, false, NO_ARG, NO_ARG},
#endif
};

enum { CALL_COUNT = sizeof calls / sizeof *calls };

static const char *verb;
static long chosen;
static atomic_long count;
static atomic_int listener = -1, command;

/* The filter holds for the calling thread and its children. */
static int watch_calls(void)
{
    struct sock_filter code[CALL_COUNT * 5 + 2], *at = code;
    *at++ = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0);
    for (const Call *call = calls; call < calls + CALL_COUNT; call++) {
        bool has_flags = call->flags_arg != NO_ARG;
        *at++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, call->number, 0, has_flags ? 4 : 1);
        if (has_flags) {
            unsigned flags = offsetof(struct seccomp_data, args) + 8 * (unsigned)call->flags_arg;
            *at++ = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, flags);
            *at++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JSET, O_CREAT, 1, 0);
            *at++ = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
        }
        *at++ = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_USER_NOTIF);
    }
    *at++ = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
    struct sock_fprog filter = {(unsigned short)(at - code), code};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    long file =
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter);
    if (file < 0)
        err(EXIT_TROUBLE, "seccomp");
    return (int)file;
}

/* Pipes and sockets are left alone, and so are the files of /proc. */
static bool is_plain_file(unsigned thread, unsigned long long file)
{
    char path[64], target[8] = "";
    struct stat info;
    snprintf(path, sizeof path, "/proc/%u/fd/%d", thread, (int)file);
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) &&
           readlink(path, target, sizeof target) > 0 && strncmp(target, "/proc/", 6) != 0;
}

/* Returns 0 to let the call go on, or else its errno. */
static int judge(const struct seccomp_notif *event)
{
    const Call *call = calls;
    while (call->number != (unsigned)event->data.nr)
        call++;
    if (call->file_arg != NO_ARG && !is_plain_file(event->pid, event->data.args[call->file_arg]))
        return 0;
    long number = ++count;
    if (strcmp(verb, "fill") == 0)
        return chosen && number >= chosen && call->needs_room ? ENOSPC : 0;
    if (number != chosen)
        return 0;
    if (strcmp(verb, "kill") == 0) {
        while (!command)
            sched_yield();
        kill(command, SIGKILL);
    }
    return EIO;
}

static void *serve(void *unused)
{
    while (listener < 0)
        sched_yield();
    for (;;) {
        struct seccomp_notif event = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &event) != 0)
            continue; /* the caller has died */
        int error = judge(&event);
        struct seccomp_notif_resp answer = {
            .id = event.id, .error = -error, .flags = error ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
    return unused;
}

int main(int argc, char **argv)
{
    if (argc < 4)
        errx(EXIT_TROUBLE, "usage: saboteur kill|fill|fail N COMMAND...");
    verb = argv[1];
    chosen = atol(argv[2]);
    pthread_t server;
    pid_t child;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pthread_create(&server, NULL, serve, NULL);
    listener = watch_calls();
    if ((errno = posix_spawn(&child, argv[3], NULL, NULL, argv + 3, environ)))
        err(EXIT_TROUBLE, "%s", argv[3]);
    command = child;

    int code = EXIT_TROUBLE, status;
    for (pid_t ended; (ended = wait(&status)) > 0;)
        if (ended == child)
            code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    printf("\nsaboteur: %ld calls\n", (long)count);
    return code;
}
