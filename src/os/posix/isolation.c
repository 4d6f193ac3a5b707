#include "os/posix/isolation.h"

#include "os/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* mount_setattr came with Linux 5.12, and C libraries that are still in use lack it. */
enum { CALL_MOUNT_SETATTR = 442, WITH_SUBMOUNTS = 0x8000, READ_ONLY = 1 };

static bool set_writable(const char *path, bool is_writable)
{
    struct {
        uint64_t set, clear, propagation, user_namespace;
    } change = {is_writable ? 0 : READ_ONLY, is_writable ? READ_ONLY : 0};
    return syscall(CALL_MOUNT_SETATTR, AT_FDCWD, path, is_writable ? 0 : WITH_SUBMOUNTS, &change,
                   sizeof change) == 0;
}

static bool write_setting(const char *path, const char *text)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool ok = write(file, text, strlen(text)) >= 0;
    close(file);
    return ok;
}

static bool keep_identity(unsigned user, unsigned group)
{
    char users[32], groups[32];
    snprintf(users, sizeof users, "%u %u 1", user, user);
    snprintf(groups, sizeof groups, "%u %u 1", group, group);
    return write_setting("/proc/self/setgroups", "deny") &&
           write_setting("/proc/self/uid_map", users) &&
           write_setting("/proc/self/gid_map", groups);
}

static bool raise_loopback(void)
{
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};
    int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (control < 0)
        return false;
    bool ok = ioctl(control, SIOCSIFFLAGS, &request) == 0;
    close(control);
    return ok;
}

/* What was read-only on the machine cannot be made writable, and stays so. */
static bool set_access(const struct OsFolderAccess *folder)
{
    if (mount(folder->path, folder->path, NULL, MS_BIND | MS_REC, NULL) != 0)
        return errno == ENOENT;
    return set_writable(folder->path, folder->is_writable) ||
           (folder->is_writable && errno == EPERM);
}

bool isolation_enter(const OsIsolation *isolation)
{
    unsigned user = geteuid(), group = getegid();
    int kinds =
        CLONE_NEWNS | (user ? CLONE_NEWUSER : 0) | (isolation->blocks_network ? CLONE_NEWNET : 0);
    bool ok = unshare(kinds) == 0 && (!user || keep_identity(user, group)) &&
              (!isolation->blocks_network || raise_loopback()) &&
              mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 && set_writable("/", false);

    /* It is no part of the build, and a mount of its own, unless it is absent. */
    if (ok)
        set_writable("/proc", true);
    for (size_t i = 0; ok && i < isolation->folder_count; i++)
        ok = set_access(&isolation->folders[i]);
    return ok;
}

static OsOnce once;
static bool can_isolate;

static void try_isolation(void)
{
    static const struct OsFolderAccess folder = {"/tmp", true};
    pid_t child = vfork(); /* NOLINT(bugprone-unsafe-functions) */
    if (child == 0)
        _exit(!isolation_enter(&(OsIsolation){&folder, 1}));
    int status = 1;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    can_isolate = status == 0;
}

bool os_can_isolate(void)
{
    os_once(&once, try_isolation);
    return can_isolate;
}
