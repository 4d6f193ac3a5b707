#include "os/thread.h"

#include "os/posix/errno_map.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

/* On Linux the static initialisers of all three are zeros. */
_Static_assert(sizeof(OsMutex) >= sizeof(pthread_mutex_t), "OsMutex is too small");
_Static_assert(sizeof(OsCond) >= sizeof(pthread_cond_t), "OsCond is too small");
_Static_assert(sizeof(OsOnce) >= sizeof(pthread_once_t), "OsOnce is too small");

typedef struct {
    void (*run)(void *argument);
    void *argument;
} Start;

static void (*_Atomic exit_hook)(void);

static void *thread_main(void *pointer)
{
    Start start = *(Start *)pointer;
    free(pointer);
    start.run(start.argument);
    void (*hook)(void) = exit_hook;
    if (hook)
        hook();
    return NULL;
}

OsError os_thread_start(void (*run)(void *argument), void *argument, OsThread *out)
{
    Start *start = malloc(sizeof *start);
    if (!start)
        return OS_NO_MEMORY;
    *start = (Start){run, argument};

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, OS_THREAD_STACK);
    pthread_t thread = 0;
    int failure = pthread_create(&thread, &attributes, thread_main, start);
    pthread_attr_destroy(&attributes);
    if (failure)
        free(start);
    out->handle = (uintptr_t)thread;
    return os_error_from_errno(failure);
}

void os_thread_join(OsThread thread)
{
    pthread_join((pthread_t)thread.handle, NULL);
}

void os_at_thread_exit(void (*run)(void))
{
    exit_hook = run;
}

void os_mutex_lock(OsMutex *mutex)
{
    pthread_mutex_lock((pthread_mutex_t *)mutex);
}

void os_mutex_unlock(OsMutex *mutex)
{
    pthread_mutex_unlock((pthread_mutex_t *)mutex);
}

void os_cond_wait(OsCond *cond, OsMutex *mutex)
{
    /* NOLINTNEXTLINE(bugprone-spuriously-wake-up-functions): the caller loops */
    pthread_cond_wait((pthread_cond_t *)cond, (pthread_mutex_t *)mutex);
}

bool os_cond_wait_for(OsCond *cond, OsMutex *mutex, uint32_t ms)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    long nanoseconds = until.tv_nsec + (long)(ms % 1000) * 1000000;
    until.tv_sec += ms / 1000 + nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    return pthread_cond_timedwait((pthread_cond_t *)cond, (pthread_mutex_t *)mutex, &until) !=
           ETIMEDOUT;
}

void os_cond_signal(OsCond *cond)
{
    pthread_cond_signal((pthread_cond_t *)cond);
}

void os_cond_broadcast(OsCond *cond)
{
    pthread_cond_broadcast((pthread_cond_t *)cond);
}

void os_once(OsOnce *once, void (*run)(void))
{
    pthread_once((pthread_once_t *)once, run);
}

void os_sleep_ms(uint32_t ms)
{
    nanosleep(&(struct timespec){ms / 1000, (long)(ms % 1000) * 1000000}, NULL);
}
