#include "os/machine.h"

#include <pwd.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

const char *os_name(void)
{
    return "linux";
}

const char *os_cpu_name(void)
{
#if defined(__x86_64__)
    return "x86_64";
#elif defined(__aarch64__)
    return "aarch64";
#elif defined(__powerpc64__)
    return "ppc";
#elif defined(__s390x__)
    return "s390x";
#elif defined(__riscv)
    return "riscv64";
#else
#error "add this processor's name in @platforms//cpu"
#endif
}

/* Reads up to two numbers from a control group's file. "max", -1 and absence all give 0. */
static void read_limits(const char *path, long long limits[2])
{
    char text[64] = {0};
    size_t length;
    OsFile file;
    if (os_open(OS_CWD, path, OS_OPEN_READ, &file) == OS_OK) {
        os_read(file, text, sizeof text - 1, &length);
        os_close(file);
    }
    char *next = text;
    for (int i = 0; i < 2; i++) {
        long long limit = strtoll(next, &next, 10);
        limits[i] = limit > 0 ? limit : 0;
    }
}

static long long read_limit(const char *path)
{
    long long limits[2];
    read_limits(path, limits);
    return limits[0];
}

static unsigned count_cores(void)
{
    cpu_set_t allowed;
    long long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                          ? CPU_COUNT(&allowed)
                          : sysconf(_SC_NPROCESSORS_ONLN);

    long long quota[2]; /* CPU time for each period, and the period */
    read_limits("/sys/fs/cgroup/cpu.max", quota);
    if (!quota[0] && (quota[0] = read_limit("/sys/fs/cgroup/cpu/cpu.cfs_quota_us")))
        quota[1] = read_limit("/sys/fs/cgroup/cpu/cpu.cfs_period_us");
    if (quota[0] && quota[1] && quota[0] < cores * quota[1])
        cores = (quota[0] + quota[1] - 1) / quota[1];
    return cores > 0 ? (unsigned)cores : 1;
}

unsigned os_core_count(void)
{
    static atomic_uint cores;
    if (!cores)
        cores = count_cores();
    return cores;
}

uint64_t os_memory_bytes(void)
{
    long long bytes = (long long)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    long long limit = read_limit("/sys/fs/cgroup/memory.max");
    if (!limit)
        limit = read_limit("/sys/fs/cgroup/memory/memory.limit_in_bytes");
    return (uint64_t)(limit && limit < bytes ? limit : bytes);
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t os_steady_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t os_wall_ns(void)
{
    return read_clock(CLOCK_REALTIME);
}

const char *os_getenv(const char *name)
{
    return getenv(name);
}

const char *const *os_environment(void)
{
    return (const char *const *)environ;
}

void os_setenv(const char *name, const char *value)
{
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

char os_path_list_separator(void)
{
    return ':';
}

const char *os_user_name(void)
{
    const char *name = getenv("USER");
    if (name && *name)
        return name;
    const struct passwd *user = getpwuid(getuid());
    return user ? user->pw_name : "unknown";
}

const char *os_home_dir(void)
{
    const char *home = getenv("HOME");
    if (home && *home)
        return home;
    const struct passwd *user = getpwuid(getuid());
    return user ? user->pw_dir : NULL;
}

uint32_t os_process_id(void)
{
    return (uint32_t)getpid();
}

OsError os_program_path(char out[OS_PATH_MAX])
{
    return os_read_link(OS_CWD, "/proc/self/exe", out);
}

unsigned os_terminal_columns(OsFile file)
{
    struct winsize size;
    if (ioctl((int)file.handle, TIOCGWINSZ, &size) < 0)
        return 0;
    return size.ws_col ? size.ws_col : 80;
}
