/* Threads and their locks. A zeroed OsMutex, OsCond or OsOnce is ready for use and needs no
 * clean-up. */
#ifndef THYME_OS_THREAD_H
#define THYME_OS_THREAD_H

#include "os/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    _Alignas(8) unsigned char opaque[48];
} OsMutex;

typedef struct {
    _Alignas(8) unsigned char opaque[48];
} OsCond;

typedef struct {
    _Alignas(8) unsigned char opaque[8];
} OsOnce;

typedef struct {
    uintptr_t handle;
} OsThread;

/* Every thread has a stack of at least this size, reserved but not touched. */
enum { OS_THREAD_STACK = 64 << 20 };

OsError os_thread_start(void (*run)(void *argument), void *argument, OsThread *out);
void os_thread_join(OsThread thread);

/* Runs `run` when the calling thread ends; not for the main thread. One function per process. */
void os_at_thread_exit(void (*run)(void));

void os_mutex_lock(OsMutex *mutex);
void os_mutex_unlock(OsMutex *mutex);

void os_cond_wait(OsCond *cond, OsMutex *mutex);
bool os_cond_wait_for(OsCond *cond, OsMutex *mutex, uint32_t ms); /* false on a timeout */
void os_cond_signal(OsCond *cond);
void os_cond_broadcast(OsCond *cond);

void os_once(OsOnce *once, void (*run)(void));
void os_sleep_ms(uint32_t ms);

#endif
