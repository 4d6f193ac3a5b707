#include "graph/graph.h"
#include "os/thread.h"
#include "support/fixture.h"

#include <stdatomic.h>

enum { MOST_NODES = 6000, MOST_EDGES = 4 };

/* Node i is worth 1 plus the worth of those it needs, modulo 2^64. */
typedef struct {
    uint32_t needs[MOST_EDGES];
    size_t need_count;
    bool awaits, fails;
    atomic_int starts;
    uint64_t worth;
} Vertex;

static Vertex vertices[MOST_NODES];
static const unsigned thread_counts[] = {1, 2, 8};

static const void *compute(Task *task, NodeKey key, Diag *err);

static void describe(NodeKey key, Buf *out)
{
    buf_format(out, "v%u", key.extra);
}

static const NodeKind kind = {compute, describe};

static NodeKey key_of(uint32_t index)
{
    return (NodeKey){&kind, NO_LABEL, 0, index};
}

static const void *sum(Task *task, UNUSED NodeKey key, void *state, Diag *err)
{
    Vertex *vertex = state;
    vertex->worth = 1;
    for (size_t i = 0; i < vertex->need_count; i++) {
        const uint64_t *worth = graph_get(task, key_of(vertex->needs[i]), err);
        if (!worth)
            return NULL;
        vertex->worth += *worth;
    }
    return &vertex->worth;
}

static const void *compute(Task *task, NodeKey key, Diag *err)
{
    Vertex *vertex = &vertices[key.extra];
    vertex->starts++;
    if (vertex->fails) {
        diag_set(err, "broken", NO_LOC, "v%u is broken", key.extra);
        return NULL;
    }
    for (size_t i = 0; i < vertex->need_count; i++)
        (vertex->awaits ? graph_await : graph_request)(task, key_of(vertex->needs[i]));
    return vertex->awaits ? graph_continue(task, sum, vertex) : sum(task, key, vertex, err);
}

static void add_need(uint32_t from, uint32_t to)
{
    vertices[from].needs[vertices[from].need_count++] = to;
}

static void make_chain(uint32_t length, bool awaits)
{
    memset(vertices, 0, sizeof vertices);
    for (uint32_t i = 0; i < length; i++) {
        vertices[i].awaits = awaits;
        if (i + 1 < length)
            add_need(i, i + 1);
    }
}

static const uint64_t *evaluate(unsigned threads, Diag *err)
{
    static const Layout layout;
    Graph *graph = graph_new(&layout, threads);
    const uint64_t *worth = graph_get(graph_root_task(graph), key_of(0), err);
    graph_finish(graph);
    return worth;
}

static uint32_t next_random(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 8;
}

static void make_random(uint32_t count, uint32_t *seed)
{
    make_chain(count, false);
    for (uint32_t i = 0; i + 1 < count; i++) {
        vertices[i].awaits = next_random(seed) % 2;
        for (uint32_t more = next_random(seed) % (MOST_EDGES - 1); more > 0; more--)
            add_need(i, i + 1 + next_random(seed) % (count - i - 1));
    }
}

static void each_node_of_a_random_graph_runs_once_and_sees_its_needs(void **state)
{
    enum { COUNT = 300 };
    Fixture *fx = *state;
    for (uint32_t round = 0, seed = 1; round < 30; round++) {
        make_random(COUNT, &seed);
        uint64_t expected[COUNT];
        for (size_t i = COUNT; i-- > 0;) {
            expected[i] = 1;
            for (size_t j = 0; j < vertices[i].need_count; j++)
                expected[i] += expected[vertices[i].needs[j]];
        }
        const uint64_t *worth = evaluate(thread_counts[round % 3], &fx->err);
        assert_ok(worth, &fx->err);
        assert_int_equal(*worth, expected[0]);
        for (size_t i = 0; i < COUNT; i++)
            assert_int_equal(vertices[i].starts, 1);
    }
}

static void a_random_graph_with_edges_back_ends_in_a_cycle(void **state)
{
    enum { COUNT = 100 };
    Fixture *fx = *state;
    for (uint32_t round = 0, seed = 2; round < 60; round++) {
        make_random(COUNT, &seed);
        for (uint32_t i = round % 10; i < COUNT; i += 10)
            add_need(i, next_random(&seed) % (i + 1));
        assert_null(evaluate(thread_counts[round % 3], &fx->err));
        assert_string_equal(fx->err.name, DIAG_CYCLE);
    }
}

static void a_chain_of_5000_finishes_whether_it_awaits_or_nests(void **state)
{
    Fixture *fx = *state;
    for (size_t i = 0; i < 4; i++) {
        make_chain(5000, i % 2);
        const uint64_t *worth = evaluate(thread_counts[i / 2], &fx->err);
        assert_ok(worth, &fx->err);
        assert_int_equal(*worth, 5000);
    }
}

static void a_cycle_prints_its_links_and_not_the_way_there(void **state)
{
    Fixture *fx = *state;
    for (size_t i = 0; i < 6; i++) {
        make_chain(4, i % 2);
        add_need(3, 1);
        assert_null(evaluate(thread_counts[i / 2], &fx->err));
        assert_str_is(fx->err.notes->text,
                      "Each needs the next:\n  .-> v1\n  |   v2\n  |   v3\n  `-- v1");
    }
}

static void a_cycle_of_5000_prints_its_two_ends(void **state)
{
    Fixture *fx = *state;
    for (size_t i = 0; i < 2; i++) {
        make_chain(5000, i);
        add_need(4999, 0);
        assert_null(evaluate(2, &fx->err));
        assert_str_has(fx->err.notes->text, "v11\n  |   (4976 more)\n  |   v4988");
        assert_str_has(fx->err.notes->text, "v4999\n  `-- v0");
    }
}

static void a_failure_reaches_all_dependents_as_one_cause(void **state)
{
    static const Layout layout;
    Fixture *fx = *state;
    make_chain(3, true);
    vertices[2].fails = true;
    Graph *graph = graph_new(&layout, 2);
    Diag other = {0};
    assert_null(graph_get(graph_root_task(graph), key_of(0), &fx->err));
    assert_null(graph_get(graph_root_task(graph), key_of(2), &other));
    graph_finish(graph);
    assert_str_is(fx->err.message, "v2 is broken");
    assert_true(diag_same_cause(&fx->err, &other));
    assert_int_equal(graph_node_count(graph), 3);
}

static void finishing_ends_threads_that_wait_in_a_cycle_nobody_needs(UNUSED void **state)
{
    static const Layout layout;
    make_chain(50, false);
    add_need(49, 0);
    Graph *graph = graph_new(&layout, 4);
    graph_request(graph_root_task(graph), key_of(0));
    while (vertices[49].starts == 0)
        os_sleep_ms(1);
    graph_finish(graph);
    assert_int_equal(graph_node_count(graph), 50);
}

static atomic_int arrivals;

static const void *meet(Task *task, UNUSED NodeKey key, UNUSED Diag *err)
{
    task_wait_begin(task);
    for (arrivals++; arrivals < 3;)
        os_sleep_ms(1);
    task_wait_end(task);
    return &arrivals;
}

static void waits_for_the_outside_overlap_on_one_core(void **state)
{
    static const NodeKind meeting = {meet, describe};
    static const Layout layout;
    Fixture *fx = *state;
    Graph *graph = graph_new(&layout, 1);
    for (uint32_t i = 0; i < 3; i++)
        graph_request(graph_root_task(graph), (NodeKey){&meeting, .extra = i});
    assert_non_null(graph_get(graph_root_task(graph), (NodeKey){&meeting}, &fx->err));
    graph_finish(graph);
    assert_int_equal(arrivals, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(each_node_of_a_random_graph_runs_once_and_sees_its_needs),
        FIXTURE_TEST(a_random_graph_with_edges_back_ends_in_a_cycle),
        FIXTURE_TEST(a_chain_of_5000_finishes_whether_it_awaits_or_nests),
        FIXTURE_TEST(a_cycle_prints_its_links_and_not_the_way_there),
        FIXTURE_TEST(a_cycle_of_5000_prints_its_two_ends),
        FIXTURE_TEST(a_failure_reaches_all_dependents_as_one_cause),
        FIXTURE_TEST(finishing_ends_threads_that_wait_in_a_cycle_nobody_needs),
        FIXTURE_TEST(waits_for_the_outside_overlap_on_one_core),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
