/* Tasks that wait to start, the most urgent first. A zeroed queue is empty. */
#ifndef THYME_EXEC_TASK_QUEUE_H
#define THYME_EXEC_TASK_QUEUE_H

#include "base/vec.h"

typedef struct {
    uint64_t urgency;
    void *task;
} QueuedTask;

typedef VEC(QueuedTask) TaskQueue; /* a binary heap; the first item is the most urgent */

void task_queue_push(TaskQueue *queue, QueuedTask item); /* on the C heap */
void *task_queue_pop(TaskQueue *queue);

#endif
