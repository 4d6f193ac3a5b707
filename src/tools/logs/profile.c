/* --profile: Chrome's trace format, with the phases on the first row, the commands below, and
 * the critical path on the last. */
#include "tools/logs/build_log.h"

#include <stdlib.h>

static json_t *span_json(const BuildLog *log, const char *category, Str name, size_t row,
                         int64_t start_ns, int64_t end_ns)
{
    return json_pack("{sssosssIsIsisI}", "cat", category, "name", json_text(name), "ph", "X", "ts",
                     (json_int_t)((start_ns - log->started_ns) / 1000), "dur",
                     (json_int_t)((end_ns - start_ns) / 1000), "pid", 1, "tid", (json_int_t)row);
}

static void add_row_name(json_t *events, size_t row, json_t *name)
{
    json_array_append_new(events,
                          json_pack("{sssssisIs{so}}", "name", "thread_name", "ph", "M", "pid", 1,
                                    "tid", (json_int_t)row, "args", "name", name));
}

static int compare_starts(const void *first, const void *second)
{
    const LoggedRun *a = first, *b = second;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static void add_critical_path(const BuildLog *log, Arena *arena, json_t *events, size_t row)
{
    LoggedRuns path = critical_path(arena, log);
    add_row_name(events, row, json_string("Critical Path"));
    for (size_t i = 0; i < path.count; i++) {
        const LoggedRun *run = &path.items[i];
        Str name = str_format(arena, "action '" STR_FMT "'", STR_ARG(run->message));
        json_array_append_new(events, span_json(log, "critical path component", name, row,
                                                run->start_ns, run->end_ns));
    }
}

/* A command takes the first row that is free. */
static void add_runs(const BuildLog *log, Arena *arena, json_t *events)
{
    LoggedRun *runs = arena_copy(arena, log->runs.items, log->runs.count * sizeof *runs);
    qsort(runs, log->runs.count, sizeof *runs, compare_starts);
    VEC(int64_t) busy_until = {0};
    for (const LoggedRun *run = runs; run < runs + log->runs.count; run++) {
        size_t row = 0;
        while (row < busy_until.count && busy_until.items[row] > run->start_ns)
            row++;
        if (row == busy_until.count) {
            vec_push(arena, &busy_until, 0);
            add_row_name(events, row + 1, json_sprintf("job %d", (int)row + 1));
        }
        busy_until.items[row] = run->end_ns;
        json_t *span =
            span_json(log, "action processing", run->message, row + 1, run->start_ns, run->end_ns);
        json_object_update_new(span, json_pack("{sos{sososs}}", "out", json_text(run->output),
                                               "args", "target", json_text(run->target), "mnemonic",
                                               json_text(run->mnemonic), "runner",
                                               runner_name(run->runner)));
        json_array_append_new(events, span);
    }
    add_critical_path(log, arena, events, busy_until.count + 1);
}

json_t *profile_json(const BuildLog *log)
{
    json_t *events = json_array();
    add_row_name(events, 0, json_string("Main Thread"));
    json_array_append_new(events,
                          span_json(log, "build phase marker", STR("Load and analyze dependencies"),
                                    0, log->started_ns, log->analysed_ns));
    if (log->result)
        json_array_append_new(events, span_json(log, "build phase marker", STR("Build artifacts"),
                                                0, log->analysed_ns, log->executed_ns));
    ArenaMark scratch = scratch_begin(NULL);
    if (log->runs.count)
        add_runs(log, scratch.arena, events);
    arena_release(scratch);
    return json_pack("{s{sososI}so}", "otherData", "build_id", json_text(log->uuid), "output_base",
                     json_text(log->layout->output_base), "critical_path_ms",
                     (json_int_t)(log->result ? log->result->critical_path_ms : 0), "traceEvents",
                     events);
}
