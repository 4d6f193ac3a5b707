#include "tools/explain/past.h"

#include "base/fs.h"
#include "exec/records.h"
#include "plan/expand.h"
#include "plan/history.h"

bool past_open(Past *past, const Layout *layout, Diag *err)
{
    *past = (Past){.layout = layout};
    past->table = (FileTable){.arena = &past->arena, .root = OS_CWD};
    StrList paths = plan_history_paths(&past->arena, layout);
    for (size_t i = 0; i < paths.count; i++)
        vec_push(&past->arena, &past->plans, (PastPlan){paths.items[i]});
    return !paths.count || (past->journal = exec_open_journal(layout, &past->table, err));
}

void past_close(Past *past)
{
    Diag ignored; /* nothing was added */
    if (past->journal)
        (void)!journal_close(past->journal, &ignored);
    for (size_t i = 0; i < past->plans.count; i++)
        plan_close(past->plans.items[i].plan);
    file_table_free(&past->table);
    arena_free(&past->arena);
}

static const Plan *open_plan(Past *past, PastPlan *entry)
{
    if (entry->is_opened)
        return entry->plan;
    entry->is_opened = true;
    Plan *plan = plan_open(entry->path);
    if (!plan || !plan_verify(plan)) {
        plan_close(plan);
        return NULL;
    }
    for (FileId file = 1; file < plan_file_count(plan); file++)
        if (plan_file(plan, file)->producer)
            str_map_put(&past->arena, &entry->files, plan_file_path(plan, file), NULL)->number =
                file;
    entry->shapes = shape_cache_new(&past->arena, plan);
    return entry->plan = plan;
}

static ActionId producer_in(Past *past, PastPlan *entry, Str path)
{
    const MapValue *file = open_plan(past, entry) ? str_map_find(&entry->files, path) : NULL;
    return file ? plan_file(entry->plan, (FileId)file->number)->producer : 0;
}

static const ActionRecord *record_at(const Past *past, Str first_output)
{
    const MapValue *entry = str_map_find(&past->table.by_path, first_output);
    return entry ? ((const FileEntry *)entry->constant)->record : NULL;
}

static const ActionRecord *record_of(const Past *past, const Plan *plan, ActionId action)
{
    IdSpan outputs = plan_set_items(plan, plan_action(plan, action)->outputs);
    return outputs.count ? record_at(past, plan_file_path(plan, outputs.items[0])) : NULL;
}

const ActionRecord *past_maker_of(Past *past, Str path)
{
    const ActionRecord *record = record_at(past, path);
    for (size_t i = 0; !record && i < past->plans.count; i++) {
        ActionId action = producer_in(past, &past->plans.items[i], path);
        if (action)
            return record_of(past, past->plans.items[i].plan, action);
    }
    return record;
}

ActionOfPlan past_action(Past *past, const ActionRecord *record, Fingerprint shape)
{
    for (size_t i = 0; i < past->plans.count; i++) {
        PastPlan *entry = &past->plans.items[i];
        ActionId action = producer_in(past, entry, past_file(past, record->output)->path);
        if (action && fingerprint_equal(shape_of_action(entry->shapes, action), shape))
            return (ActionOfPlan){entry->plan, action};
    }
    return (ActionOfPlan){0};
}

/* No mapping of names is at hand, but a canonical name starts or ends with the usual one. */
static bool is_repository(Str canonical, Str typed)
{
    Str own = canonical;
    while (own.len && strchr("~+", own.ptr[own.len - 1]))
        own.len--;
    size_t start = own.len;
    while (start && !strchr("~+", own.ptr[start - 1]))
        start--;
    return str_equal(canonical, typed) || str_equal(str_skip(own, start), typed);
}

static bool has_label(const Plan *plan, TargetId target, const LabelParts *wanted)
{
    LabelParts parts;
    Diag ignored;
    return label_split(plan_str(plan, plan_target(plan, target)->label), &parts, &ignored) &&
           str_equal(parts.name, wanted->name) && str_equal(parts.package, wanted->package) &&
           is_repository(parts.repo, wanted->repo);
}

static void add_record(Past *past, const ActionRecord *record, Records *records)
{
    if (record)
        vec_push(&past->arena, records, record);
}

/* A shard or one of several runs has a folder of its own. */
static void add_test_runs(Past *past, Str log_dir, Records *records)
{
    for (size_t i = 0; i < past->table.entries.count; i++) {
        const FileEntry *entry = past->table.entries.items[i];
        Str rest;
        if (entry->record && path_is_under(path_dirname(entry->path), log_dir, &rest) &&
            (!rest.len || str_starts_with(rest, STR("shard_")) ||
             str_starts_with(rest, STR("run_"))))
            add_record(past, entry->record, records);
    }
}

static void add_target(Past *past, const Plan *plan, TargetId id, Records *records)
{
    const PlanTarget *target = plan_target(plan, id);
    if (target->log_dir)
        add_test_runs(past, plan_str(plan, target->log_dir), records);
    U32List files = {0};
    plan_flatten(&past->arena, plan, target->files, &files);
    for (size_t i = 0; i < files.count; i++) {
        ActionId producer = plan_file(plan, files.items[i])->producer;
        if (producer)
            add_record(past, record_of(past, plan, producer), records);
    }
    for (ActionId action = plan_action_count(plan); --action;)
        if (plan_action(plan, action)->owner == id)
            add_record(past, record_of(past, plan, action), records);
}

/* A declared output has a label too. */
static bool add_output(Past *past, const Plan *plan, const LabelParts *label, Records *records)
{
    Str wanted = path_join(&past->arena, label->package, label->name);
    bool found = false;
    for (FileId id = 1; !label->repo.len && id < plan_file_count(plan); id++) {
        const PlanFile *file = plan_file(plan, id);
        if (file->producer &&
            str_equal(str_skip(plan_file_path(plan, id), file->root_len), wanted)) {
            add_record(past, record_of(past, plan, file->producer), records);
            found = true;
        }
    }
    return found;
}

bool past_records_of(Past *past, const LabelParts *label, Records *records, StrList *others)
{
    bool found = false;
    for (size_t i = 0; i < past->plans.count; i++) {
        const Plan *plan = open_plan(past, &past->plans.items[i]);
        bool is_rule = false;
        for (TargetId id = 1; plan && id < plan_target_count(plan); id++) {
            if (has_label(plan, id, label)) {
                add_target(past, plan, id, records);
                is_rule = true;
            } else if (!found) {
                vec_push(&past->arena, others, plan_str(plan, plan_target(plan, id)->label));
            }
        }
        found |= is_rule || (plan && add_output(past, plan, label, records));
    }
    return found;
}
