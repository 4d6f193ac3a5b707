/* The chain of commands, each of which needed the one before, that took longest in all. It is found
 * after the build, so that a build with no profile pays nothing for it. */
#include "base/map.h"
#include "exec/work_graph.h"
#include "tools/logs/build_log.h"

typedef struct {
    WorkGraph graph;
    IntMap runs; /* NodeId to its LoggedRun */
} Search;

static const LoggedRun *run_at(const Search *search, NodeId node)
{
    const MapValue *found = int_map_find(&search->runs, node);
    return found ? found->constant : NULL;
}

/* Rounded up, so that a path takes in the quickest command too. */
static uint32_t cost_ms(void *context, NodeId node)
{
    const LoggedRun *run = run_at(context, node);
    return run ? (uint32_t)((run->end_ns - run->start_ns) / 1000000) + 1 : 0;
}

/* 0 if nothing that ran lies beyond these. */
static NodeId longest_of(const WorkGraph *graph, const NodeId *nodes, size_t count)
{
    NodeId best = 0;
    for (size_t i = 0; i < count; i++)
        if (graph->nodes[nodes[i]].remaining_ms > graph->nodes[best].remaining_ms)
            best = nodes[i];
    return best;
}

LoggedRuns critical_path(Arena *arena, const BuildLog *log)
{
    U32List tests = {0};
    for (size_t i = 0; i < log->runs.count; i++)
        if (log->runs.items[i].is_test)
            vec_push(arena, &tests, log->runs.items[i].owner);
    Search search = {0};
    WorkGraph *graph = &search.graph;
    work_graph_build(arena, log->plan, tests, graph);
    NodeId next_test = graph->first_test;
    for (size_t i = 0; i < log->runs.count; i++) {
        const LoggedRun *run = &log->runs.items[i];
        NodeId node = run->is_test ? next_test++ : graph->first_action + run->action;
        int_map_put(arena, &search.runs, node, NULL)->constant = run;
    }

    LoggedRuns path = {0};
    Diag cycle; /* with one, nothing has run */
    if (!work_graph_rank(graph, cost_ms, &search, &cycle))
        return path;
    for (NodeId node = longest_of(graph, graph->ready.items, graph->ready.count); node;) {
        if (run_at(&search, node))
            vec_push(arena, &path, *run_at(&search, node));
        Span next = graph->nodes[node].dependents;
        node = longest_of(graph, graph->dependents + next.first, next.count);
    }
    return path;
}
