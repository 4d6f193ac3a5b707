/* Each child starts inside a job of its own, which holds all that it starts in turn. The system
 * ends a job when its last handle closes, and so also when this process is killed. */
#include "os/process.h"

#include "os/win32/command.h"

#include <psapi.h>
#include <stdatomic.h>

/* What a killed child reports, as it would on POSIX. */
enum { KILL_SIGNAL = 9, KILLED = 128 + KILL_SIGNAL };

enum { STREAM_COUNT = 3 };

struct OsProcess {
    HANDLE job, process;
    DWORD id;
    atomic_bool killed;
};

static atomic_bool interrupted;

static HANDLE make_job(DWORD limits)
{
    HANDLE job = CreateJobObjectW(NULL, NULL);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION info = {0};
    info.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | limits;
    if (job)
        SetInformationJobObject(job, JobObjectExtendedLimitInformation, &info, sizeof info);
    return job;
}

/* Other threads start children at the same time, so each is told which handles are its own. */
static OsError create(WinCommand *command, const HANDLE streams[STREAM_COUNT], DWORD flags,
                      OsProcess *out)
{
    HANDLE self = GetCurrentProcess(), lent[STREAM_COUNT], given[STREAM_COUNT] = {0};
    size_t count = 0;
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        if (streams[i] != INVALID_HANDLE_VALUE &&
            DuplicateHandle(self, streams[i], self, &given[i], 0, TRUE, DUPLICATE_SAME_ACCESS))
            lent[count++] = given[i];
    }
    _Alignas(8) char room[256];
    SIZE_T size = sizeof room;
    STARTUPINFOEXW start = {.StartupInfo = {.cb = sizeof start,
                                            .dwFlags = STARTF_USESTDHANDLES,
                                            .hStdInput = given[0],
                                            .hStdOutput = given[1],
                                            .hStdError = given[2]},
                            .lpAttributeList = (LPPROC_THREAD_ATTRIBUTE_LIST)room};
    PROCESS_INFORMATION made = {0};
    OsError error = win_check(
        InitializeProcThreadAttributeList(start.lpAttributeList, 2, 0, &size) &&
        UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_JOB_LIST,
                                  &out->job, sizeof out->job, NULL, NULL) &&
        (count == 0 ||
         UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                   lent, count * sizeof *lent, NULL, NULL)) &&
        CreateProcessW(command->program, command->line, NULL, NULL, count > 0,
                       flags | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
                       command->variables, command->dir, &start.StartupInfo, &made));
    DeleteProcThreadAttributeList(start.lpAttributeList);
    while (count > 0)
        CloseHandle(lent[--count]);
    if (made.hThread)
        CloseHandle(made.hThread);
    out->process = made.hProcess;
    out->id = made.dwProcessId;
    /* Wine hands what is no Windows program to its host, and cannot wait for that. */
    return error || made.hProcess ? error : OS_BAD_PROGRAM;
}

static OsError start(const OsCommand *command, const HANDLE streams[STREAM_COUNT], DWORD limits,
                     DWORD flags, OsProcess **out)
{
    OsProcess *process = calloc(1, sizeof *process);
    if (!process)
        return OS_NO_MEMORY;
    WinCommand made;
    OsError error = win_command_make(command, &made);
    if (!error)
        error = win_check((process->job = make_job(limits)) != NULL);
    if (!error)
        error = create(&made, streams, flags, process);
    win_command_free(&made);
    if (error)
        os_process_free(process);
    *out = error ? NULL : process;
    return error;
}

/* A process group of its own keeps Ctrl-C from the child, and lets os_ask_to_stop reach it. */
OsError os_spawn(const OsCommand *command, OsProcess **out)
{
    OsFile input;
    OsError error =
        os_open(OS_CWD, command->input ? command->input : "/dev/null", OS_OPEN_READ, &input);
    const HANDLE streams[] = {win_handle(input), win_handle(command->out),
                              win_handle(command->err)};
    if (!error)
        error = start(command, streams, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
                      CREATE_NEW_PROCESS_GROUP, out);
    os_close(input);
    return error;
}

bool os_can_isolate(void)
{
    return false;
}

uint64_t os_out_of_memory_kills(void)
{
    return 0;
}

void os_survive_broken_connections(void)
{
}

static uint64_t peak_memory(const OsProcess *process)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job = {0};
    PROCESS_MEMORY_COUNTERS own = {0};
    QueryInformationJobObject(process->job, JobObjectExtendedLimitInformation, &job, sizeof job,
                              NULL);
    GetProcessMemoryInfo(process->process, &own, sizeof own);
    return max(job.PeakJobMemoryUsed, own.PeakWorkingSetSize);
}

/* Until they are gone they may hold outputs open. One that is stuck in a driver is given up on. */
static void end_descendants(const OsProcess *process)
{
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION job;
    TerminateJobObject(process->job, KILLED);
    for (DWORD waited_ms = 0;
         QueryInformationJobObject(process->job, JobObjectBasicAccountingInformation, &job,
                                   sizeof job, NULL) &&
         job.ActiveProcesses > 0 && win_wait_for_holder(&waited_ms);)
        ;
}

OsError os_wait(OsProcess *process, uint32_t timeout_ms, OsExit *out)
{
    _Static_assert(OS_FOREVER == INFINITE, "a timeout is passed as it is");
    DWORD code = 0, outcome = WaitForSingleObject(process->process, timeout_ms);
    if (outcome == WAIT_TIMEOUT)
        return OS_TIMEOUT;
    if (outcome != WAIT_OBJECT_0 || !GetExitCodeProcess(process->process, &code))
        return win_check(false);
    *out = (OsExit){.code = (int)code,
                    .signal = process->killed && code == KILLED ? KILL_SIGNAL : 0,
                    .peak_memory = peak_memory(process)};
    end_descendants(process);
    return OS_OK;
}

/* Without a console there is no way to ask. */
void os_ask_to_stop(OsProcess *process)
{
    if (WaitForSingleObject(process->process, 0) == WAIT_TIMEOUT &&
        !GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, process->id))
        os_kill_tree(process);
}

void os_kill_tree(OsProcess *process)
{
    process->killed = true;
    TerminateJobObject(process->job, KILLED);
}

/* A lock here belongs to one process. The system ends the jobs as it releases that. */
void os_share_lock(const OsFile *lock)
{
    (void)lock;
}

void os_process_free(OsProcess *process)
{
    if (process->process)
        CloseHandle(process->process);
    if (process->job)
        CloseHandle(process->job);
    free(process);
}

/* No process can become another, so this one waits and passes the exit code on. The console gives
 * Ctrl-C to both. What the command starts may outlive it, as it would on POSIX. */
OsError os_exec(const OsCommand *command)
{
    const HANDLE streams[] = {GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE),
                              GetStdHandle(STD_ERROR_HANDLE)};
    OsProcess *process;
    os_catch_interrupts();
    OsError error = start(command, streams, JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK, 0, &process);
    if (error)
        return error;
    DWORD code = 1;
    WaitForSingleObject(process->process, INFINITE);
    GetExitCodeProcess(process->process, &code);
    ExitProcess(code);
}

/* When the window closes, the process ends as soon as this returns. Until then the build has some
 * seconds to store its journal and end by itself. */
static BOOL WINAPI note_interrupt(DWORD event)
{
    interrupted = true;
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
        Sleep(INFINITE);
    return TRUE;
}

void os_catch_interrupts(void)
{
    static atomic_flag caught = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&caught))
        SetConsoleCtrlHandler(note_interrupt, TRUE);
}

bool os_interrupted(void)
{
    return interrupted;
}
