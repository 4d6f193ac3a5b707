#include "exec/task_queue.h"

void task_queue_push(TaskQueue *queue, QueuedTask item)
{
    size_t at = queue->count;
    vec_push(NULL, queue, item);
    for (; at > 0 && queue->items[(at - 1) / 2].urgency < item.urgency; at = (at - 1) / 2)
        queue->items[at] = queue->items[(at - 1) / 2];
    queue->items[at] = item;
}

void *task_queue_pop(TaskQueue *queue)
{
    void *first = queue->items[0].task;
    QueuedTask last = vec_pop(queue);
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < queue->count; at = child) {
        if (child + 1 < queue->count &&
            queue->items[child + 1].urgency > queue->items[child].urgency)
            child++;
        if (queue->items[child].urgency <= last.urgency)
            break;
        queue->items[at] = queue->items[child];
    }
    queue->items[at] = last;
    return first;
}
