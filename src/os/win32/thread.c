#include "os/thread.h"

#include "os/win32/win.h"

#include <process.h>
#include <stdatomic.h>

/* The static initialisers of all three are zeros. */
_Static_assert(sizeof(OsMutex) >= sizeof(SRWLOCK), "OsMutex is too small");
_Static_assert(sizeof(OsCond) >= sizeof(CONDITION_VARIABLE), "OsCond is too small");
_Static_assert(sizeof(OsOnce) >= sizeof(INIT_ONCE), "OsOnce is too small");

typedef struct {
    void (*run)(void *argument);
    void *argument;
} Start;

static void (*_Atomic exit_hook)(void);

static unsigned __stdcall thread_main(void *pointer)
{
    Start start = *(Start *)pointer;
    free(pointer);
    start.run(start.argument);
    void (*hook)(void) = exit_hook;
    if (hook)
        hook();
    return 0;
}

OsError os_thread_start(void (*run)(void *argument), void *argument, OsThread *out)
{
    Start *start = malloc(sizeof *start);
    if (!start)
        return OS_NO_MEMORY;
    *start = (Start){run, argument};
    out->handle = _beginthreadex(NULL, OS_THREAD_STACK, thread_main, start,
                                 STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!out->handle)
        free(start);
    return out->handle ? OS_OK : OS_NO_MEMORY;
}

void os_thread_join(OsThread thread)
{
    HANDLE handle = (HANDLE)thread.handle; /* NOLINT(performance-no-int-to-ptr) */
    WaitForSingleObject(handle, INFINITE);
    CloseHandle(handle);
}

void os_at_thread_exit(void (*run)(void))
{
    exit_hook = run;
}

void os_mutex_lock(OsMutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void os_mutex_unlock(OsMutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void os_cond_wait(OsCond *cond, OsMutex *mutex)
{
    os_cond_wait_for(cond, mutex, INFINITE);
}

bool os_cond_wait_for(OsCond *cond, OsMutex *mutex, uint32_t ms)
{
    return SleepConditionVariableSRW((CONDITION_VARIABLE *)cond, (SRWLOCK *)mutex, ms, 0);
}

void os_cond_signal(OsCond *cond)
{
    WakeConditionVariable((CONDITION_VARIABLE *)cond);
}

void os_cond_broadcast(OsCond *cond)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)cond);
}

void os_once(OsOnce *once, void (*run)(void))
{
    BOOL is_first;
    InitOnceBeginInitialize((INIT_ONCE *)once, 0, &is_first, NULL);
    if (!is_first)
        return;
    run();
    InitOnceComplete((INIT_ONCE *)once, 0, NULL);
}

void os_sleep_ms(uint32_t ms)
{
    Sleep(ms);
}
