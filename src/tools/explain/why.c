#include "tools/explain/why.h"

#include "base/path.h"
#include "exec/cause.h"
#include "os/machine.h"
#include "plan/expand.h"

enum { MOST_REASONS_SHOWN = 20, MOST_STEPS_SHOWN = 8 };

/* An action that ran, on the way from a reason to the subject. */
typedef struct Rerun {
    const ActionRecord *record;
    const struct Rerun *user; /* ran because this one made something new; NULL at the subject */
} Rerun;

typedef struct {
    const char *kind;
    Str name, text; /* `name` is that of the file or the variable */
    ActionDiff diff;
    const Rerun *first;
    size_t action_count; /* that ran for this very reason */
} Reason;

struct WhyReport {
    Past *past;
    Arena *arena;
    Str subject;
    int64_t ran_ns;
    VEC(Reason) reasons;
    StrMap reason_by_text;
    VEC(const Rerun *) reruns;
    IntMap visited;
    size_t unlisted; /* changed inputs past the number that a record keeps */
};

static void visit(WhyReport *report, const ActionRecord *record, const Rerun *user)
{
    if (!int_map_add(report->arena, &report->visited, record->output))
        return;
    Rerun *rerun = ARENA_NEW(report->arena, Rerun);
    *rerun = (Rerun){record, user};
    vec_push(report->arena, &report->reruns, rerun);
}

static void add_reason(WhyReport *report, const Rerun *rerun, Reason reason)
{
    bool is_new;
    MapValue *index = str_map_put(report->arena, &report->reason_by_text, reason.text, &is_new);
    if (is_new) {
        index->number = report->reasons.count;
        reason.first = rerun;
        vec_push(report->arena, &report->reasons, reason);
    }
    report->reasons.items[index->number].action_count++;
}

static bool is_test(const Past *past, const ActionRecord *record)
{
    return str_ends_with(past_file(past, record->output)->path, STR("/test.log")) &&
           record->outcome;
}

static void explain_shape(WhyReport *report, const Rerun *rerun)
{
    const ActionRecord *record = rerun->record;
    Reason reason = {"command"};
    ActionOfPlan before = past_action(report->past, record, record->cause.earlier_shape);
    ActionOfPlan after = past_action(report->past, record, record->shape);
    if (is_test(report->past, record)) {
        reason.text = STR("the test's arguments or variables changed");
    } else if (!before.id || !after.id) {
        reason.text = STR("the command changed, and its earlier form is no longer kept");
    } else {
        reason.diff = action_diff(report->arena, before, after);
        reason.text = action_diff_text(report->arena, &reason.diff);
        if (!reason.text.len)
            reason.text = STR("the rule now declares the same command and files in another way");
    }
    add_reason(report, rerun, reason);
}

static void explain_input(WhyReport *report, const Rerun *rerun, Str path)
{
    if (str_drop_prefix(&path, STR(CAUSE_VARIABLE_PREFIX))) {
        Str text = str_format(report->arena, "the variable " STR_FMT " changed", STR_ARG(path));
        add_reason(report, rerun, (Reason){"variable", path, text});
        return;
    }
    /* If its maker has run again since, that record tells of another change. */
    const ActionRecord *maker = past_maker_of(report->past, path);
    if (maker && maker->ran_ns <= rerun->record->ran_ns)
        visit(report, maker, rerun);
    else
        add_reason(report, rerun,
                   (Reason){"input", path, str_concat(report->arena, path, STR(" changed"))});
}

/* Names that joined the inputs are part of the change of shape, and need no reason of their own. */
static bool is_gained(const WhyReport *report, Str path)
{
    return report->reasons.count &&
           str_list_has(vec_last(&report->reasons).diff.of[PART_INPUTS].gained, path);
}

static void explain_inputs(WhyReport *report, const Rerun *rerun)
{
    const Cause *cause = &rerun->record->cause;
    bool has_new_shape = !fingerprint_equal(cause->earlier_shape, rerun->record->shape);
    if (has_new_shape)
        explain_shape(report, rerun);
    for (size_t i = 0; i < MIN(cause->file_count, MOST_CAUSES); i++) {
        Str path = past_file(report->past, cause->files[i])->path;
        if (!has_new_shape || !is_gained(report, path))
            explain_input(report, rerun, path);
    }
    report->unlisted += cause->file_count - MIN(cause->file_count, MOST_CAUSES);
}

static void explain(WhyReport *report, const Rerun *rerun)
{
    const Cause *cause = &rerun->record->cause;
    if (cause->kind == CAUSE_INPUTS) {
        explain_inputs(report, rerun);
    } else if (cause->kind == CAUSE_FIRST_RUN) {
        add_reason(report, rerun,
                   (Reason){"first", .text = STR("it had not been built in this configuration")});
    } else if (cause->kind == CAUSE_NO_REUSE) {
        add_reason(report, rerun,
                   (Reason){"not-reused", .text = STR("the test's last result was a failure, or "
                                                      "its tags or flags forbid reusing one")});
    } else {
        uint32_t file = cause->file_count ? cause->files[0] : rerun->record->output;
        Str path = past_file(report->past, file)->path;
        Str text = str_format(report->arena, "the output %s was missing or altered", path.ptr);
        add_reason(report, rerun, (Reason){"output", path, text});
    }
}

/* The path from the execution root of what a path such as bazel-bin/app leads to. Only the folder
 * is resolved, as an output may be a link itself. */
static bool find_output(Past *past, Str typed, Str *path)
{
    Arena *arena = &past->arena;
    Str absolute = path_normalize(arena, path_join(arena, past->layout->working_dir, typed));
    Str roots = path_join(arena, past->layout->output_base, STR("execroot")), name;
    char real[OS_PATH_MAX];
    if (os_real_path(str_cstr(arena, path_dirname(absolute)), real) ||
        !path_is_under(path_join(arena, str_from(real), path_basename(absolute)), roots, path))
        return path_is_under(*path = path_normalize(arena, typed), STR("bazel-out"), NULL);
    return str_cut(*path, '/', &name, path);
}

static bool refuse_unknown(Str subject, StrList labels, Diag *err)
{
    diag_set(err, "never-built", NO_LOC, "no recent build has made '" STR_FMT "'",
             STR_ARG(subject));
    diag_fix(err, "build it first; 'why' takes a label, or an output such as bazel-bin/app");
    return diag_suggest_nearest(err, subject, labels);
}

static bool find_records(Past *past, Str subject, Records *records, Diag *err)
{
    Str path;
    StrList others = {0};
    if (find_output(past, subject, &path)) {
        const ActionRecord *maker = past_maker_of(past, path);
        if (maker)
            vec_push(&past->arena, records, maker);
        return maker || refuse_unknown(subject, others, err);
    }
    LabelParts label;
    if (!label_split(subject, &label, err)) {
        err->exit_code = EXIT_USAGE;
        return false;
    }
    if (!label.has_package)
        path_is_under(past->layout->working_dir, past->layout->workspace, &label.package);
    if (!past_records_of(past, &label, records, &others))
        return refuse_unknown(subject, others, err);
    return records->count ||
           diag_set(err, "never-built", NO_LOC, "no action of '" STR_FMT "' has run to its end",
                    STR_ARG(subject));
}

const WhyReport *why_explain(Past *past, Str subject, Diag *err)
{
    Records records = {0};
    if (!find_records(past, subject, &records, err))
        return NULL;
    WhyReport *report = ARENA_NEW(&past->arena, WhyReport);
    *report = (WhyReport){past, &past->arena, subject};
    for (size_t i = 0; i < records.count; i++)
        report->ran_ns = MAX(report->ran_ns, records.items[i]->ran_ns);

    size_t explained = 0;
    for (size_t i = 0; i < records.count; i++) {
        if (records.items[i]->ran_ns == report->ran_ns)
            visit(report, records.items[i], NULL);
        for (; explained < report->reruns.count; explained++)
            explain(report, report->reruns.items[explained]);
    }
    return report;
}

static Str message_of(const WhyReport *report, const ActionRecord *record)
{
    Str output = past_file(report->past, record->output)->path;
    ActionOfPlan action = past_action(report->past, record, record->shape);
    if (action.id)
        return plan_action_message(report->arena, action.plan, action.id);
    return str_concat(report->arena,
                      is_test(report->past, record) ? STR("Testing, to ") : STR("Making "), output);
}

static void add_age(Buf *out, int64_t ran_ns)
{
    static const struct {
        const char *name;
        int64_t seconds;
    } units[] = {{"days", 86400}, {"hours", 3600}, {"minutes", 60}, {"seconds", 1}};
    int64_t seconds = (os_wall_ns() - ran_ns) / 1000000000;
    for (size_t i = 0; i < ARRAY_LEN(units); i++) {
        if (seconds >= 2 * units[i].seconds) {
            buf_format(out, "%lld %s ago", (long long)(seconds / units[i].seconds), units[i].name);
            return;
        }
    }
    buf_add(out, STR("just now"));
}

static void add_steps(const WhyReport *report, const Reason *reason, Buf *out)
{
    size_t count = 0;
    for (const Rerun *step = reason->first; step; step = step->user, count++) {
        if (count == MOST_STEPS_SHOWN && step->user)
            buf_add(out, STR("      ...\n"));
        if (count >= MOST_STEPS_SHOWN && step->user)
            continue;
        buf_format(out, "      " STR_FMT, STR_ARG(message_of(report, step->record)));
        if (count == 0 && reason->action_count > 1)
            buf_format(out, " (and %zu more)", reason->action_count - 1);
        buf_add_char(out, '\n');
    }
}

void why_report_text(const WhyReport *report, Buf *out)
{
    buf_format(out, STR_FMT " was last built ", STR_ARG(report->subject));
    add_age(out, report->ran_ns);
    buf_add(out, STR(", because\n"));
    size_t shown = MIN(report->reasons.count, MOST_REASONS_SHOWN);
    for (size_t i = 0; i < shown; i++) {
        buf_format(out, "  " STR_FMT "\n", STR_ARG(report->reasons.items[i].text));
        add_steps(report, &report->reasons.items[i], out);
    }
    if (report->reasons.count > shown)
        buf_format(out, "  and for %zu more reasons, which --json lists\n",
                   report->reasons.count - shown);
    if (report->unlisted)
        buf_format(out, "  Changed inputs that were not followed further: %zu\n", report->unlisted);
}

static json_t *reason_json(const WhyReport *report, const Reason *reason)
{
    json_t *steps = json_array();
    for (const Rerun *step = reason->first; step; step = step->user) {
        Str output = past_file(report->past, step->record->output)->path;
        json_array_append_new(steps, json_pack("{soso}", "action",
                                               json_text(message_of(report, step->record)),
                                               "output", json_text(output)));
    }
    return json_pack("{sssosososIso}", "kind", reason->kind, "name",
                     reason->name.len ? json_text(reason->name) : json_null(), "text",
                     json_text(reason->text), "changes", action_diff_json(&reason->diff), "actions",
                     (json_int_t)reason->action_count, "chain", steps);
}

json_t *why_report_json(const WhyReport *report)
{
    json_t *reasons = json_array();
    for (size_t i = 0; i < report->reasons.count; i++)
        json_array_append_new(reasons, reason_json(report, &report->reasons.items[i]));
    return json_pack("{sosIsosI}", "subject", json_text(report->subject), "built_at",
                     (json_int_t)(report->ran_ns / 1000000000), "reasons", reasons,
                     "inputs_not_followed", (json_int_t)report->unlisted);
}
