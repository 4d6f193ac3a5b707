#include "tools/explain/whatif.h"

#include "base/map.h"
#include "base/path.h"
#include "exec/work_graph.h"
#include "plan/expand.h"
#include "plan/shape.h"
#include "tools/explain/action_diff.h"

#include <stdlib.h>

enum { MOST_OUTPUTS_SHOWN = 25 };

/* Lower ranks are listed first, and steps on the way only counted. */
typedef enum { RANK_SHARED_LIBRARY, RANK_PROGRAM, RANK_PRODUCT, RANK_STEP } Rank;

typedef struct {
    Str path; /* with no configuration's folder before it, so it compares across configurations */
    Str owner;
    Rank rank;
    bool for_tool;
} Output;

typedef VEC(Output) Outputs;

/* What a build of one plan needs. */
typedef struct {
    const Plan *plan;
    WorkGraph graph;
    ShapeCache *shapes;
    Outputs outputs;
    StrMap output_names[2]; /* by Output.for_tool */
    StrMap actions;         /* the path of the first output to the ActionId */
} Side;

/* The commands of one mnemonic that would run. */
typedef struct {
    Str mnemonic;
    size_t fresh, changed, downstream;
    Str example; /* the message of one that changed, and how */
    ActionDiff diff;
} Work;

struct WhatifReport {
    Arena *arena;
    StrList flags;
    Side before, after;
    Outputs lost, gained;
    VEC(Work) work;
    size_t command_count, run_count;
};

static bool is_shared_library(Str path)
{
    Str name = path_basename(path), extension = path_extension(name);
    return str_is(extension, "so") || str_is(extension, "dll") || str_is(extension, "pyd") ||
           str_is(extension, "dylib") || str_find(name, STR(".so.")) != STR_NPOS;
}

/* A product is a default output of some target. Sets are shared, so each is read once. */
static Rank *rank_files(Arena *arena, const Plan *plan)
{
    Rank *ranks = ARENA_ARRAY(arena, Rank, plan_file_count(plan));
    for (FileId file = 0; file < plan_file_count(plan); file++)
        ranks[file] = RANK_STEP;
    bool *is_seen = ARENA_ARRAY(arena, bool, plan_set_count(plan));
    U32List sets = {0};
    for (TargetId id = 1; id < plan_target_count(plan); id++)
        vec_push(arena, &sets, plan_target(plan, id)->files);
    while (sets.count) {
        SetId set = vec_pop(&sets);
        if (is_seen[set])
            continue;
        is_seen[set] = true;
        IdSpan items = plan_set_items(plan, set), children = plan_set_children(plan, set);
        for (size_t i = 0; i < items.count; i++)
            ranks[items.items[i]] = is_shared_library(plan_file_path(plan, items.items[i]))
                                        ? RANK_SHARED_LIBRARY
                                        : RANK_PRODUCT;
        for (size_t i = 0; i < children.count; i++)
            vec_push(arena, &sets, children.items[i]);
    }
    for (TargetId id = 1; id < plan_target_count(plan); id++) {
        FileId program = plan_target(plan, id)->executable;
        ranks[program] = MIN(ranks[program], RANK_PROGRAM);
    }
    return ranks;
}

static void read_side(Arena *arena, const Plan *plan, Side *side)
{
    *side = (Side){plan, .shapes = shape_cache_new(arena, plan)};
    work_graph_build(arena, plan, (U32List){0}, &side->graph);
    const Rank *ranks = rank_files(arena, plan);
    for (size_t i = 0; i < side->graph.files.count; i++) {
        FileId id = side->graph.files.items[i];
        const PlanFile *file = plan_file(plan, id);
        if (!file->producer)
            continue;
        const PlanAction *action = plan_action(plan, file->producer);
        Str path = plan_file_path(plan, id);
        if (plan_set_items(plan, action->outputs).items[0] == id)
            str_map_put(arena, &side->actions, path, NULL)->number = file->producer;
        Output output = {str_skip(path, file->root_len),
                         plan_str(plan, plan_target(plan, action->owner)->label), ranks[id],
                         (action->flags & ACTION_FOR_TOOL) != 0};
        if (str_map_add(arena, &side->output_names[output.for_tool], output.path))
            vec_push(arena, &side->outputs, output);
    }
}

static int compare_outputs(const void *first, const void *second)
{
    const Output *a = first, *b = second;
    if (a->for_tool != b->for_tool)
        return a->for_tool ? 1 : -1;
    return a->rank != b->rank ? (int)a->rank - (int)b->rank : str_compare(a->path, b->path);
}

static Outputs outputs_not_in(Arena *arena, const Side *side, const Side *other)
{
    Outputs extra = {0};
    for (size_t i = 0; i < side->outputs.count; i++) {
        Output output = side->outputs.items[i];
        if (!str_map_find(&other->output_names[output.for_tool], output.path))
            vec_push(arena, &extra, output);
    }
    if (extra.count)
        qsort(extra.items, extra.count, sizeof *extra.items, compare_outputs);
    return extra;
}

static Work *work_of(WhatifReport *report, Str mnemonic)
{
    size_t at = 0;
    while (at < report->work.count && !str_equal(report->work.items[at].mnemonic, mnemonic))
        at++;
    if (at == report->work.count)
        vec_push(report->arena, &report->work, (Work){mnemonic});
    return &report->work.items[at];
}

/* Returns whether the action would run. */
static bool compare_action(WhatifReport *report, ActionId id, bool has_new_inputs)
{
    const Side *before = &report->before, *after = &report->after;
    const PlanAction *action = plan_action(after->plan, id);
    FileId output = plan_set_items(after->plan, action->outputs).items[0];
    const MapValue *found = str_map_find(&before->actions, plan_file_path(after->plan, output));
    ActionId earlier = found ? (ActionId)found->number : 0;
    bool is_changed = earlier && !fingerprint_equal(shape_of_action(before->shapes, earlier),
                                                    shape_of_action(after->shapes, id));
    bool runs = !earlier || is_changed || has_new_inputs;
    report->command_count += action->kind == ACTION_SPAWN;
    if (!runs || action->kind != ACTION_SPAWN)
        return runs;

    report->run_count++;
    Work *work = work_of(report, plan_str(after->plan, action->mnemonic));
    work->fresh += !earlier;
    work->downstream += earlier && !is_changed;
    if (is_changed && work->changed++ == 0) {
        work->example = plan_action_message(report->arena, after->plan, id);
        work->diff = action_diff(report->arena, (ActionOfPlan){before->plan, earlier},
                                 (ActionOfPlan){after->plan, id});
    }
    return true;
}

/* Goes through the graph as a build would, which passes NODE_STIRRED on to what needs a node. */
static void compare_actions(WhatifReport *report)
{
    WorkGraph *graph = &report->after.graph;
    while (graph->ready.count) {
        NodeId id = vec_pop(&graph->ready);
        WorkNode *node = &graph->nodes[id];
        if (id >= graph->first_action &&
            compare_action(report, id - graph->first_action, node->flags & NODE_STIRRED))
            node->flags |= NODE_STIRRED;
        work_graph_finish(graph, id);
    }
}

static int compare_work(const void *a, const void *b)
{
    return str_compare(((const Work *)a)->mnemonic, ((const Work *)b)->mnemonic);
}

const WhatifReport *whatif_compare(Arena *arena, const Plan *before, const Plan *after,
                                   StrList flags)
{
    WhatifReport *report = ARENA_NEW(arena, WhatifReport);
    *report = (WhatifReport){arena, flags};
    read_side(arena, before, &report->before);
    read_side(arena, after, &report->after);
    report->lost = outputs_not_in(arena, &report->before, &report->after);
    report->gained = outputs_not_in(arena, &report->after, &report->before);
    compare_actions(report);
    if (report->work.count)
        qsort(report->work.items, report->work.count, sizeof(Work), compare_work);
    return report;
}

static void add_outputs(Buf *out, const char *title, Outputs outputs)
{
    buf_format(out, "Outputs %s: %zu\n", title, outputs.count);
    size_t shown = 0;
    for (size_t i = 0; i < outputs.count && shown < MOST_OUTPUTS_SHOWN; i++) {
        const Output *output = &outputs.items[i];
        if (output->rank == RANK_STEP)
            continue;
        buf_format(out, "  " STR_FMT "  (" STR_FMT "%s)\n", STR_ARG(output->path),
                   STR_ARG(output->owner), output->for_tool ? ", as a tool" : "");
        shown++;
    }
    if (outputs.count > shown)
        buf_format(out, "  %s%zu %s, which --json lists\n", shown ? "and " : "",
                   outputs.count - shown,
                   shown == MOST_OUTPUTS_SHOWN ? "more" : "that only other actions need");
}

static void add_work(Buf *out, const Work *work)
{
    const struct {
        size_t count;
        const char *text;
    } parts[] = {{work->fresh, "new"},
                 {work->changed, "changed"},
                 {work->downstream, "with inputs that are made again"}};
    buf_format(out, "  " STR_FMT, STR_ARG(work->mnemonic));
    const char *separator = ": ";
    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        if (parts[i].count) {
            buf_format(out, "%s%zu %s", separator, parts[i].count, parts[i].text);
            separator = ", ";
        }
    }
    buf_add_char(out, '\n');
    Str how = action_diff_text(out->arena, &work->diff);
    if (how.len)
        buf_format(out, "      in '" STR_FMT "', " STR_FMT "\n", STR_ARG(work->example),
                   STR_ARG(how));
}

static Str config_of(const Side *side)
{
    return plan_str(side->plan, plan_info(side->plan)->config);
}

void whatif_report_text(const WhatifReport *report, Buf *out)
{
    buf_add(out, STR("With"));
    for (size_t i = 0; i < report->flags.count; i++) {
        buf_add_char(out, ' ');
        explain_add_word(out, report->flags.items[i]);
    }
    buf_add(out, STR(":\n"));
    if (!str_equal(config_of(&report->before), config_of(&report->after)))
        buf_format(out, "Outputs go to bazel-out/%s, and those in bazel-out/%s stay.\n",
                   config_of(&report->after).ptr, config_of(&report->before).ptr);
    add_outputs(out, "lost", report->lost);
    add_outputs(out, "gained", report->gained);
    buf_format(out, "Commands to run: %zu of %zu\n", report->run_count, report->command_count);
    for (size_t i = 0; i < report->work.count; i++)
        add_work(out, &report->work.items[i]);
}

static json_t *outputs_json(Outputs outputs)
{
    json_t *list = json_array();
    for (size_t i = 0; i < outputs.count; i++) {
        const Output *output = &outputs.items[i];
        json_array_append_new(list,
                              json_pack("{sososbsb}", "path", json_text(output->path), "target",
                                        json_text(output->owner), "intermediate",
                                        output->rank == RANK_STEP, "for_tool", output->for_tool));
    }
    return list;
}

static json_t *work_json(const Work *work)
{
    json_t *example = work->changed ? json_pack("{soso}", "action", json_text(work->example),
                                                "changes", action_diff_json(&work->diff))
                                    : json_null();
    return json_pack("{sosIsIsIso}", "mnemonic", json_text(work->mnemonic), "new",
                     (json_int_t)work->fresh, "changed", (json_int_t)work->changed, "downstream",
                     (json_int_t)work->downstream, "example", example);
}

json_t *whatif_report_json(const WhatifReport *report)
{
    json_t *work = json_array();
    for (size_t i = 0; i < report->work.count; i++)
        json_array_append_new(work, work_json(&report->work.items[i]));
    return json_pack("{sosososIsIso}", "flags", json_texts(report->flags), "lost",
                     outputs_json(report->lost), "gained", outputs_json(report->gained), "commands",
                     (json_int_t)report->command_count, "to_run", (json_int_t)report->run_count,
                     "work", work);
}
