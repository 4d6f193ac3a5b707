/* Following the root's waits to a cycle. Cycles are looked for only when no thread runs, which
 * costs a healthy build nothing and finds the same chain whatever the timing was. */
#include "graph/node.h"

/* A longer chain shows only its two ends. */
enum { CHAIN_END_LINKS = 12 };

typedef struct {
    Node *node;
    Wait *wait; /* on the next link's node; NULL if this node's thread is computing that itself */
} Link;

/* The first unfinished node that the task waits for. */
static Node *next_needed(const Task *task, Wait **wait)
{
    if (task->needs) {
        *wait = task->blocked;
        return task->needs;
    }
    Wait *first = task->awaits;
    while (first->over)
        first++;
    *wait = first;
    return first->node;
}

static void add_link(Buf *out, const char *margin, const Node *node)
{
    buf_format(out, "\n  %s ", margin);
    node->key.kind->describe(node->key, out);
}

static Diag describe_cycle(Arena *arena, const Link *links, size_t count)
{
    Buf text = {.arena = arena};
    bool shorten = count > 2 * CHAIN_END_LINKS + 1;
    for (size_t i = 0; i < count; i++) {
        if (!shorten || i < CHAIN_END_LINKS || i >= count - CHAIN_END_LINKS)
            add_link(&text, i == 0 ? ".->" : "|  ", links[i].node);
        else if (i == CHAIN_END_LINKS)
            buf_format(&text, "\n  |   (%zu more)", count - 2 * CHAIN_END_LINKS);
    }
    add_link(&text, "`--", links[0].node);

    Diag cycle = {0};
    diag_set(&cycle, DIAG_CYCLE, NO_LOC, "cycle in dependency graph");
    diag_note(&cycle, NO_LOC, "Each needs the next:%s", buf_str(&text).ptr);
    diag_fix(&cycle, "remove one of these links, or move what both sides need to a new place");
    return cycle;
}

Stall stall_explain(Graph *graph)
{
    Arena arena = {0};
    VEC(Link) path = {0};
    IntMap position = {0};
    Stall stall = {0};

    Node *node = next_needed(&graph->root, &stall.wait);
    while (node->state != NODE_QUEUED && !int_map_find(&position, pointer_key(node))) {
        int_map_put(&arena, &position, pointer_key(node), NULL)->number = path.count;
        Link link = {.node = node};
        node = next_needed(node->task, &link.wait);
        vec_push(&arena, &path, link);
        if (link.wait)
            stall.wait = link.wait;
    }

    if (node->state == NODE_QUEUED) {
        stall.queued = node;
    } else {
        size_t first = int_map_find(&position, pointer_key(node))->number;
        stall.cycle = describe_cycle(&arena, path.items + first, path.count - first);
        while (!path.items[first].wait)
            first++;
        stall.wait = path.items[first].wait;
    }
    arena_free(&arena);
    return stall;
}
