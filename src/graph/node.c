/* The table of nodes. */
#include "graph/node.h"

static uint64_t key_hash(NodeKey key)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = (pointer_key(key.kind) ^ pair_key(key.config, key.label.id)) * odd;
    hash = (hash ^ hash >> 32 ^ key.extra) * odd;
    return hash >> 24;
}

static bool key_equal(NodeKey a, NodeKey b)
{
    return a.kind == b.kind && label_equal(a.label, b.label) && a.config == b.config &&
           a.extra == b.extra;
}

/* Open addressing. A table that has been outgrown stays in memory, since a reader may still be in
 * it; such a reader misses, and looks again under the lock. */
typedef struct NodeTable {
    size_t capacity;
    Node *_Atomic slots[];
} NodeTable;

/* The node with this key; or NULL, and then `at` is the free slot where it belongs. */
static Node *find(NodeTable *table, NodeKey key, uint64_t hash, size_t *at)
{
    size_t mask = table->capacity - 1;
    for (*at = hash / NODE_SHARDS & mask;; *at = (*at + 1) & mask) {
        Node *node = atomic_load_explicit(&table->slots[*at], memory_order_acquire);
        if (!node || key_equal(node->key, key))
            return node;
    }
}

static NodeTable *table_with_room(NodeShard *shard)
{
    NodeTable *old = shard->table;
    if (old && shard->count * 2 < old->capacity)
        return old;
    size_t capacity = old ? old->capacity * 2 : 32, at;
    NodeTable *table = arena_alloc(arena_forever(), sizeof *table + capacity * sizeof(Node *));
    table->capacity = capacity;
    for (size_t i = 0; old && i < old->capacity; i++) {
        Node *node = old->slots[i];
        if (node && !find(table, node->key, key_hash(node->key), &at))
            atomic_store_explicit(&table->slots[at], node, memory_order_relaxed);
    }
    shard->table = table;
    return table;
}

Node *node_for_key(Graph *graph, NodeKey key)
{
    uint64_t hash = key_hash(key);
    NodeShard *shard = &graph->shards[hash % NODE_SHARDS];
    NodeTable *table = shard->table;
    size_t at;
    Node *node = table ? find(table, key, hash, &at) : NULL;
    if (node)
        return node;

    os_mutex_lock(&shard->lock);
    table = table_with_room(shard);
    node = find(table, key, hash, &at);
    if (!node) {
        node = ARENA_NEW(arena_forever(), Node);
        node->key = key;
        atomic_store_explicit(&table->slots[at], node, memory_order_release);
        shard->count++;
    }
    os_mutex_unlock(&shard->lock);
    return node;
}

void node_visit_all(Graph *graph, void (*visit)(Node *node))
{
    for (const NodeShard *shard = graph->shards; shard < graph->shards + NODE_SHARDS; shard++) {
        const NodeTable *table = shard->table;
        for (size_t i = 0; table && i < table->capacity; i++) {
            if (table->slots[i])
                visit(table->slots[i]);
        }
    }
}
