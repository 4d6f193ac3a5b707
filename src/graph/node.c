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

static Node **bucket_of(NodeShard *shard, uint64_t hash)
{
    return &shard->buckets[hash / NODE_SHARDS & (shard->capacity - 1)];
}

static void grow(NodeShard *shard)
{
    Node **old = shard->buckets;
    size_t old_capacity = shard->capacity;
    shard->capacity = old_capacity ? old_capacity * 2 : 32;
    shard->buckets = ARENA_ARRAY(arena_forever(), Node *, shard->capacity);
    for (size_t i = 0; i < old_capacity; i++) {
        for (Node *node = old[i], *next; node; node = next) {
            next = node->next_in_bucket;
            Node **bucket = bucket_of(shard, key_hash(node->key));
            node->next_in_bucket = *bucket;
            *bucket = node;
        }
    }
}

Node *node_for_key(Graph *graph, NodeKey key)
{
    uint64_t hash = key_hash(key);
    NodeShard *shard = &graph->shards[hash % NODE_SHARDS];
    os_mutex_lock(&shard->lock);
    if (shard->count == shard->capacity)
        grow(shard);

    Node **bucket = bucket_of(shard, hash);
    Node *node = *bucket;
    while (node && !key_equal(node->key, key))
        node = node->next_in_bucket;
    if (!node) {
        node = ARENA_NEW(arena_forever(), Node);
        node->key = key;
        node->next_in_bucket = *bucket;
        *bucket = node;
        shard->count++;
    }
    os_mutex_unlock(&shard->lock);
    return node;
}

void node_visit_all(Graph *graph, void (*visit)(Node *node))
{
    for (const NodeShard *shard = graph->shards; shard < graph->shards + NODE_SHARDS; shard++) {
        for (size_t i = 0; i < shard->capacity; i++) {
            for (Node *node = shard->buckets[i]; node; node = node->next_in_bucket)
                visit(node);
        }
    }
}
