#include "os/machine.h"

#include "os/thread.h"
#include "os/traits.h"
#include "os/win32/path.h"

const OsTraits os_traits = {
    .takes_backslashes = true,
    .ignores_case = true,
    .copies_files = true,
    .needs_short_paths = true,
    .command_bytes = 8000, /* cmd.exe takes 8,191 characters */
    .program_suffixes = (const char *const[]){".exe", ".com", ".bat", ".cmd", NULL},
    .temp_variables = (const char *const[]){"TMP", "TEMP", NULL},
    .library_suffix = ".dll",
    .python = "python.exe",
    .default_path = "", /* os_spawn always tries the system's own folders */
    .strict_path =
        "C:\\Windows;C:\\Windows\\System32;C:\\Windows\\System32\\WindowsPowerShell\\v1.0",
};

const char *os_name(void)
{
    return "windows";
}

const char *os_cpu_name(void)
{
#if defined(__x86_64__)
    return "x86_64";
#elif defined(__aarch64__)
    return "aarch64";
#else
#error "add this processor's name in @platforms//cpu"
#endif
}

/* An affinity mask covers one group of at most 64 processors. */
unsigned os_core_count(void)
{
    DWORD_PTR allowed, present;
    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) && allowed != present)
        return (unsigned)__builtin_popcountll(allowed);
    return max(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1);
}

uint64_t os_memory_bytes(void)
{
    MEMORYSTATUSEX status = {sizeof status};
    GlobalMemoryStatusEx(&status);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job;
    bool is_limited = QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job,
                                                sizeof job, NULL) &&
                      job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_JOB_MEMORY;
    return is_limited ? min(job.JobMemoryLimit, status.ullTotalPhys) : status.ullTotalPhys;
}

/* Here they take a privilege. */
void os_prefer_large_pages(void *memory, size_t size)
{
    (void)memory;
    (void)size;
}

int64_t os_steady_ns(void)
{
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return count.QuadPart / rate.QuadPart * 1000000000 +
           count.QuadPart % rate.QuadPart * 1000000000 / rate.QuadPart;
}

int64_t os_wall_ns(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return win_ticks_to_ns(win_ticks(now));
}

static char **variables;

static bool has_name(const char *variable, const char *name)
{
    size_t length = strlen(name);
    return _strnicmp(variable, name, length) == 0 && variable[length] == '=';
}

/* Rules look these up by their exact names, and each shell spells them in its own way. */
static void spell_as_bazel_does(char *variable)
{
    static const char *const names[] = {"PATH", "TMP", "TEMP", "SYSTEMROOT", "SYSTEMDRIVE"};
    for (size_t i = 0; i < ARRAYSIZE(names); i++) {
        if (has_name(variable, names[i]))
            memcpy(variable, names[i], strlen(names[i]));
    }
}

/* Entries such as "=C:=C:\x" are cmd.exe's notes of each drive's folder. */
static void read_variables(void)
{
    wchar_t *block = GetEnvironmentStringsW();
    size_t count = 0;
    for (const wchar_t *entry = block; entry && *entry; entry += wcslen(entry) + 1)
        count++;
    variables = calloc(count + 1, sizeof *variables);
    if (!variables || !block)
        abort();
    count = 0;
    for (const wchar_t *entry = block; *entry; entry += wcslen(entry) + 1) {
        if (*entry != L'=' && (variables[count] = win_narrow(entry)))
            spell_as_bazel_does(variables[count++]);
    }
    FreeEnvironmentStringsW(block);
}

const char *const *os_environment(void)
{
    static OsOnce once;
    os_once(&once, read_variables);
    return (const char *const *)variables;
}

const char *os_getenv(const char *name)
{
    for (const char *const *entry = os_environment(); *entry; entry++) {
        if (has_name(*entry, name))
            return *entry + strlen(name) + 1;
    }
    return NULL;
}

/* The old texts are not freed, since callers may still hold them. */
void os_setenv(const char *name, const char *value)
{
    wchar_t *wide_name = win_widen(name), *wide_value = value ? win_widen(value) : NULL;
    os_environment();
    SetEnvironmentVariableW(wide_name, wide_value);
    free(wide_name);
    free(wide_value);
    read_variables();
}

char os_path_list_separator(void)
{
    return ';';
}

const char *os_user_name(void)
{
    const char *name = os_getenv("USERNAME");
    return name && *name ? name : "unknown";
}

static char home_dir[OS_PATH_MAX], temp_dir[OS_PATH_MAX];

static void find_folders(void)
{
    const char *home = os_getenv("HOME");
    if (!home || !*home)
        home = os_getenv("USERPROFILE");
    WinPath path;
    if (!home || win_path(OS_CWD, home, &path) || win_path_to_utf8(path.text, home_dir))
        home_dir[0] = '\0';

    wchar_t temp[MAX_PATH + 2] = L".";
    DWORD length = GetTempPathW(ARRAYSIZE(temp), temp);
    if (length > 3 && length < ARRAYSIZE(temp))
        temp[length - 1] = 0; /* its backslash */
    win_path_to_utf8(temp, temp_dir);
}

static OsOnce folders_once;

const char *os_home_dir(void)
{
    os_once(&folders_once, find_folders);
    return home_dir[0] ? home_dir : NULL;
}

const char *os_temp_dir(void)
{
    os_once(&folders_once, find_folders);
    return temp_dir;
}

uint32_t os_process_id(void)
{
    return GetCurrentProcessId();
}

OsError os_program_path(char out[OS_PATH_MAX])
{
    wchar_t text[OS_PATH_MAX];
    char started_as[OS_PATH_MAX];
    DWORD length = GetModuleFileNameW(NULL, text, OS_PATH_MAX);
    if (length == 0 || length == OS_PATH_MAX)
        return win_check(false);
    OsError error = win_path_to_utf8(text, started_as);
    return error ? error : os_real_path(started_as, out);
}
