#include "tools/logs/profile_summary.h"

#include "base/fs.h"
#include "base/json.h"
#include "base/map.h"

#include <stdlib.h>

enum { SLOWEST_SHOWN = 10 };

typedef struct {
    Str name, detail;
    double start, seconds;
    size_t count;
} Row;

typedef VEC(Row) Rows;

typedef struct {
    Rows phases, path, actions, kinds;
    StrMap kind_index;
    double end;
} Trace;

static Str text_at(const json_t *object, const char *key)
{
    return str_from(json_string_value(json_object_get(object, key)));
}

static void add_action(Arena *arena, Trace *trace, const json_t *event, Row row)
{
    const json_t *args = json_object_get(event, "args");
    row.detail = text_at(args, "runner");
    vec_push(arena, &trace->actions, row);

    bool is_new;
    Str kind = text_at(args, "mnemonic").len ? text_at(args, "mnemonic") : STR("others");
    MapValue *index = str_map_put(arena, &trace->kind_index, kind, &is_new);
    if (is_new) {
        index->number = trace->kinds.count;
        vec_push(arena, &trace->kinds, (Row){kind});
    }
    trace->kinds.items[index->number].seconds += row.seconds;
    trace->kinds.items[index->number].count++;
}

static void add_event(Arena *arena, Trace *trace, const json_t *event)
{
    Str category = text_at(event, "cat");
    Row row = {text_at(event, "name"),
               .start = json_number_value(json_object_get(event, "ts")) / 1e6,
               .seconds = json_number_value(json_object_get(event, "dur")) / 1e6};
    trace->end = MAX(trace->end, row.start + row.seconds);
    if (str_drop_prefix(&row.name, STR("action '")))
        str_drop_suffix(&row.name, STR("'"));
    if (str_is(category, "build phase marker"))
        vec_push(arena, &trace->phases, row);
    else if (str_is(category, "critical path component"))
        vec_push(arena, &trace->path, row);
    else if (str_is(category, "action processing"))
        add_action(arena, trace, event, row);
}

static int by_start(const void *first, const void *second)
{
    const Row *a = first, *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

static int by_time(const void *first, const void *second)
{
    const Row *a = first, *b = second;
    int order = (a->seconds < b->seconds) - (a->seconds > b->seconds);
    return order ? order : str_compare(a->name, b->name);
}

static void sort(Rows *rows, int (*compare)(const void *, const void *))
{
    if (rows->count)
        qsort(rows->items, rows->count, sizeof *rows->items, compare);
}

/* Bazel marks only where each phase starts. */
static void measure_phases(Trace *trace)
{
    for (size_t i = 0; i < trace->phases.count; i++) {
        Row *phase = &trace->phases.items[i];
        if (phase->seconds == 0)
            phase->seconds =
                (i + 1 < trace->phases.count ? phase[1].start : trace->end) - phase->start;
    }
}

/* Shares are of all the rows, also those that are not shown. */
static void add_table(Buf *out, const char *title, Rows rows, size_t most)
{
    double total = 0;
    for (size_t i = 0; i < rows.count; i++)
        total += rows.items[i].seconds;
    if (rows.count)
        buf_format(out, "\n%s (%.3f s in all):\n", title, total);
    for (size_t i = 0; i < MIN(rows.count, most); i++) {
        const Row *row = &rows.items[i];
        buf_format(out, "%10.3f s %5.1f%%  " STR_FMT, row->seconds,
                   total > 0 ? 100 * row->seconds / total : 0, STR_ARG(row->name));
        if (row->count)
            buf_format(out, " (%zu)", row->count);
        if (row->detail.len)
            buf_format(out, " (" STR_FMT ")", STR_ARG(row->detail));
        buf_add_char(out, '\n');
    }
}

static void add_summary(Buf *out, Trace *trace)
{
    sort(&trace->phases, by_start);
    sort(&trace->path, by_start);
    sort(&trace->actions, by_time);
    sort(&trace->kinds, by_time);
    measure_phases(trace);
    add_table(out, "Phases", trace->phases, SIZE_MAX);
    add_table(out, "Critical path", trace->path, SIZE_MAX);
    add_table(out, "Slowest actions", trace->actions, SLOWEST_SHOWN);
    add_table(out, "Kinds of action", trace->kinds, SIZE_MAX);
    if (!trace->actions.count)
        buf_add(out, STR("\nNo action ran.\n"));
}

static json_t *read_json(Arena *arena, Str path, Diag *err)
{
    Str text;
    if (!fs_read(arena, path, &text, err)) {
        err->exit_code = EXIT_USAGE;
        return NULL;
    }
    if (str_starts_with(text, STR("\x1f\x8b"))) {
        diag_usage(err, "bad-profile", NO_LOC, "%s is compressed", path.ptr);
        diag_fix(err, "unpack it with gunzip");
        return NULL;
    }
    text = str_skip_bom(text);
    json_error_t fault;
    json_t *root = json_loadb(text.ptr, text.len, 0, &fault);
    if (!root) {
        /* A profile is one long line, which is not worth showing. */
        diag_usage(err, "bad-profile", NO_LOC, "%s is not JSON: line %d, column %d: %s", path.ptr,
                   fault.line, fault.column, fault.text);
        diag_fix(err, "name the file that --profile wrote, once that build has ended");
    }
    return root;
}

bool profile_summarize(Str path, Buf *out, Diag *err)
{
    Arena arena = {0};
    json_t *root = read_json(&arena, path, err);
    const json_t *events = json_object_get(root, "traceEvents");
    Trace trace = {0};
    for (size_t i = 0; i < json_array_size(events); i++)
        add_event(&arena, &trace, json_array_get(events, i));
    bool ok = trace.phases.count > 0;
    if (ok) {
        buf_format(out, "Profile %s\n", path.ptr);
        add_summary(out, &trace);
    } else if (root) {
        diag_usage(err, "bad-profile", NO_LOC, "%s has no phases of a build", path.ptr);
        diag_fix(err, "name the file that --profile wrote");
    }
    json_decref(root);
    arena_free(&arena);
    return ok;
}
