#include "os/machine.h"

#include <pwd.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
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

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void os_prefer_large_pages(void *memory, size_t size)
{
    size_t into_page = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)memory - into_page, into_page + size, MADV_HUGEPAGE);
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
