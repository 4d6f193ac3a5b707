/* The cores and memory that this process may use, within the limits of its control group and of
 * those above it, in either version of control groups. */
#include "os/machine.h"
#include "os/process.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What does not fit is left out, and a file that is not there is empty. */
static char *read_text(const char *path, char *text, size_t size)
{
    size_t length = 0;
    OsFile file;
    if (os_open(OS_CWD, path, OS_OPEN_READ, &file) == OS_OK) {
        os_read(file, text, size - 1, &length);
        os_close(file);
    }
    text[length] = '\0';
    return text;
}

/* The number at `index` in a group's file. "max", -1 and absence all give 0. */
static long long read_number(const char *group, const char *name, int index)
{
    char path[OS_PATH_MAX + 64], text[64];
    snprintf(path, sizeof path, "%s/%s", group, name);
    char *next = read_text(path, text, sizeof text);
    long long number = 0;
    for (int i = 0; i <= index; i++)
        number = strtoll(next, &next, 10);
    return number > 0 ? number : 0;
}

/* A line of /proc/self/cgroup is "ID:CONTROLLERS:PATH", with no controllers in version 2. */
static void find_group(const char *controller, char group[OS_PATH_MAX])
{
    char text[8192], wanted[32], *lines;
    snprintf(wanted, sizeof wanted, ",%s,", controller);
    snprintf(group, OS_PATH_MAX, "/sys/fs/cgroup");
    for (char *line = strtok_r(read_text("/proc/self/cgroup", text, sizeof text), "\n", &lines);
         line; line = strtok_r(NULL, "\n", &lines)) {
        char *names = strchr(line, ':'), *path = names ? strchr(names + 1, ':') : NULL;
        if (!path)
            continue;
        *names = *path = ',';
        const char *found = strstr(names, wanted);
        if (found && found < path) {
            snprintf(group, OS_PATH_MAX, "/sys/fs/cgroup/%s%s", controller, path + 1);
            return;
        }
        if (path == names + 1)
            snprintf(group, OS_PATH_MAX, "/sys/fs/cgroup%s", path + 1);
    }
}

/* A container may show its own group at the top, and so have none at the path that it is told. */
static long long lowest_limit(const char *controller, long long (*limit_of)(const char *group),
                              long long lowest)
{
    char group[OS_PATH_MAX];
    find_group(controller, group);
    for (; strlen(group) >= strlen("/sys/fs/cgroup"); *strrchr(group, '/') = '\0') {
        long long limit = limit_of(group);
        if (limit && limit < lowest)
            lowest = limit;
    }
    return lowest;
}

static long long cores_of(const char *group)
{
    long long quota = read_number(group, "cpu.max", 0);
    long long period = quota ? read_number(group, "cpu.max", 1) : 0;
    if (!quota && (quota = read_number(group, "cpu.cfs_quota_us", 0)))
        period = read_number(group, "cpu.cfs_period_us", 0);
    return period ? (quota + period - 1) / period : 0;
}

static long long memory_of(const char *group)
{
    long long limit = read_number(group, "memory.max", 0);
    return limit ? limit : read_number(group, "memory.limit_in_bytes", 0);
}

static unsigned count_cores(void)
{
    cpu_set_t allowed;
    long long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                          ? CPU_COUNT(&allowed)
                          : sysconf(_SC_NPROCESSORS_ONLN);
    cores = lowest_limit("cpu", cores_of, cores);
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
    static atomic_llong bytes;
    if (!bytes)
        bytes = lowest_limit("memory", memory_of,
                             (long long)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    return (uint64_t)bytes;
}

uint64_t os_out_of_memory_kills(void)
{
    static const char key[] = "\noom_kill ";
    char text[16384];
    const char *found = strstr(read_text("/proc/vmstat", text, sizeof text), key);
    return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}
