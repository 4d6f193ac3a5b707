/* aquery's --output=jsonproto. Actions are written one by one, so that memory does not grow with
 * their command lines; the tables that they refer to follow. As in any proto3 JSON, a field that
 * has its default value is left out. */
#include "base/map.h"
#include "query/aquery_view.h"

#include <jansson.h>

typedef enum {
    TABLE_ARTIFACTS,
    TABLE_TARGETS,
    TABLE_SETS,
    TABLE_CONFIGS,
    TABLE_ASPECTS,
    TABLE_RULE_CLASSES,
    TABLE_FRAGMENTS,
    TABLE_COUNT,
} TableKind;

static const char *const table_names[TABLE_COUNT] = {
    "artifacts",         "targets",     "depSetOfFiles", "configuration",
    "aspectDescriptors", "ruleClasses", "pathFragments",
};

/* A row's id is its position, from 1. */
typedef struct {
    json_t *rows;
    StrMap by_name;
    IntMap by_plan_id;
} Table;

typedef struct {
    const ActionReport *report;
    const Plan *plan;
    Arena lasting;
    Table tables[TABLE_COUNT];
    U32List unfilled_sets; /* have a row with only an id */
    bool has_section;
    Str bad_text; /* the first that is not UTF-8 */
} Printer;

static json_t *text_value(Printer *p, Str text)
{
    json_t *value = json_stringn(text.len ? text.ptr : "", text.len);
    if (!value && !p->bad_text.len)
        p->bad_text = str_copy(&p->lasting, text);
    return value ? value : json_null();
}

static void set_text(Printer *p, json_t *object, const char *key, Str text)
{
    if (text.len)
        json_object_set_new(object, key, text_value(p, text));
}

static void set_id(json_t *object, const char *key, uint64_t id)
{
    if (id)
        json_object_set_new(object, key, json_integer((json_int_t)id));
}

static void set_flag(json_t *object, const char *key, bool on)
{
    if (on)
        json_object_set_new(object, key, json_true());
}

static void append(json_t *object, const char *key, json_t *item)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), item);
}

static void append_id(json_t *object, const char *key, uint64_t id)
{
    if (id)
        append(object, key, json_integer((json_int_t)id));
}

/* Gives the id in `slot`, and a new row to fill in if there was none. */
static json_t *claim_row(Printer *p, TableKind kind, MapValue *slot, uint64_t *id)
{
    json_t *row = NULL;
    if (!slot->number) {
        row = json_object();
        json_array_append_new(p->tables[kind].rows, row);
        slot->number = json_array_size(p->tables[kind].rows);
        set_id(row, "id", slot->number);
    }
    *id = slot->number;
    return row;
}

static json_t *row_by_name(Printer *p, TableKind kind, Str name, uint64_t *id)
{
    return claim_row(p, kind, str_map_put(&p->lasting, &p->tables[kind].by_name, name, NULL), id);
}

static json_t *row_by_plan_id(Printer *p, TableKind kind, uint32_t plan_id, uint64_t *id)
{
    MapValue *slot = int_map_put(&p->lasting, &p->tables[kind].by_plan_id, plan_id, NULL);
    return claim_row(p, kind, slot, id);
}

static uint64_t fragment_id(Printer *p, Str path)
{
    uint64_t id = 0;
    for (Str rest = path, name; str_next(&rest, '/', &name);) {
        uint64_t parent = id;
        Str so_far = str_prefix(path, (size_t)(name.ptr - path.ptr) + name.len);
        json_t *row = row_by_name(p, TABLE_FRAGMENTS, so_far, &id);
        if (row) {
            set_text(p, row, "label", name);
            set_id(row, "parentId", parent);
        }
    }
    return id;
}

static uint64_t artifact_id(Printer *p, FileId file)
{
    if (plan_file(p->plan, file)->kind == FILE_HOST)
        return 0;
    uint64_t id;
    json_t *row = row_by_plan_id(p, TABLE_ARTIFACTS, file, &id);
    if (row) {
        set_id(row, "pathFragmentId", fragment_id(p, plan_file_path(p->plan, file)));
        set_flag(row, "isTreeArtifact", plan_file(p->plan, file)->kind == FILE_TREE);
    }
    return id;
}

static uint64_t set_row_id(Printer *p, SetId set)
{
    uint64_t id = 0;
    if (set && row_by_plan_id(p, TABLE_SETS, set, &id))
        vec_push(&p->lasting, &p->unfilled_sets, set);
    return id;
}

static void fill_sets(Printer *p)
{
    while (p->unfilled_sets.count) {
        SetId set = vec_pop(&p->unfilled_sets);
        json_t *row = json_array_get(p->tables[TABLE_SETS].rows, set_row_id(p, set) - 1);
        IdSpan children = plan_set_children(p->plan, set), items = plan_set_items(p->plan, set);
        for (size_t i = 0; i < children.count; i++)
            append_id(row, "transitiveDepSetIds", set_row_id(p, children.items[i]));
        for (size_t i = 0; i < items.count; i++)
            append_id(row, "directArtifactIds", artifact_id(p, items.items[i]));
    }
}

static uint64_t named_row_id(Printer *p, TableKind kind, StrId name)
{
    uint64_t id = 0;
    json_t *row = name ? row_by_plan_id(p, kind, name, &id) : NULL;
    if (row)
        set_text(p, row, "name", plan_str(p->plan, name));
    return id;
}

static uint64_t target_id(Printer *p, const PlanTarget *target)
{
    uint64_t id;
    json_t *row = row_by_plan_id(p, TABLE_TARGETS, target->label, &id);
    if (row) {
        set_text(p, row, "label", plan_str(p->plan, target->label));
        set_id(row, "ruleClassId", named_row_id(p, TABLE_RULE_CLASSES, target->kind));
    }
    return id;
}

static uint64_t config_row_id(Printer *p, const PlanTarget *target)
{
    uint64_t id;
    json_t *row = row_by_plan_id(p, TABLE_CONFIGS, target->config, &id);
    if (row) {
        Str name = plan_str(p->plan, target->config), cpu, rest;
        str_cut(name, '-', &cpu, &rest);
        set_text(p, row, "mnemonic", name);
        set_text(p, row, "platformName", cpu);
        set_flag(row, "isTool", target->flags & TARGET_FOR_TOOL);
    }
    return id;
}

static void append_texts(Printer *p, json_t *object, const char *key, StrList texts)
{
    for (size_t i = 0; i < texts.count; i++)
        append(object, key, text_value(p, texts.items[i]));
}

static void append_pair(Printer *p, json_t *object, const char *field, Str key, Str value)
{
    json_t *pair = json_object();
    set_text(p, pair, "key", key);
    set_text(p, pair, "value", value);
    append(object, field, pair);
}

static void append_assignments(Printer *p, json_t *object, const char *field, StrList entries)
{
    for (size_t i = 0; i < entries.count; i++) {
        Str key, value = {0};
        str_cut(entries.items[i], '=', &key, &value);
        append_pair(p, object, field, key, value);
    }
}

static void add_artifacts(Printer *p, json_t *object, const PlanAction *action)
{
    append_id(object, "inputDepSetIds", set_row_id(p, action->inputs));
    append_id(object, "inputDepSetIds", set_row_id(p, action->prunable));
    IdSpan outputs = plan_set_items(p->plan, action->outputs);
    for (size_t i = 0; i < outputs.count; i++)
        append_id(object, "outputIds", artifact_id(p, outputs.items[i]));
    if (outputs.count)
        set_id(object, "primaryOutputId", artifact_id(p, outputs.items[0]));
}

static json_t *action_object(Printer *p, const ActionView *view)
{
    const PlanAction *action = view->action;
    json_t *object = json_object();
    set_id(object, "targetId", target_id(p, view->owner));
    append_id(object, "aspectDescriptorIds", named_row_id(p, TABLE_ASPECTS, view->owner->aspect));
    set_text(p, object, "actionKey", view->key);
    set_text(p, object, "mnemonic", plan_str(p->plan, action->mnemonic));
    set_id(object, "configurationId", config_row_id(p, view->owner));
    append_texts(p, object, "arguments", view->arguments);
    append_assignments(p, object, "environmentVariables", view->env);
    if (p->report->artifacts)
        add_artifacts(p, object, action);
    set_flag(object, "discoversInputs", action_discovers_headers(action));
    append_assignments(p, object, "executionInfo", view->exec_info);
    for (size_t i = 0; i < view->param_files.count; i++) {
        json_t *file = json_object();
        set_text(p, file, "execPath", view->param_files.items[i].path);
        append_texts(p, file, "arguments", view->param_files.items[i].arguments);
        append(object, "paramFiles", file);
    }
    set_text(p, object, "templateContent", view->template_source);
    for (size_t i = 0; i + 1 < view->substitutions.count; i += 2)
        append_pair(p, object, "substitutions", view->substitutions.items[i],
                    view->substitutions.items[i + 1]);
    set_text(p, object, "fileContents", view->content);
    set_flag(object, "isExecutable",
             action->kind == ACTION_WRITE && action->flags & ACTION_EXECUTABLE);
    return object;
}

/* Rows lie one level inside the whole answer. */
static int add_indented(const char *bytes, size_t size, void *out)
{
    buf_add_bytes(out, bytes, size);
    if (size == 1 && bytes[0] == '\n')
        buf_add(out, STR("  "));
    return 0;
}

static void add_row(Printer *p, Buf *out, const char *section, size_t position, const json_t *row)
{
    if (position)
        buf_add(out, STR(", "));
    else
        buf_format(out, "%s\n  \"%s\": [", p->has_section ? "]," : "{", section);
    p->has_section = true;
    json_dump_callback(row, add_indented, out, JSON_INDENT(2));
}

static bool check_texts(const Printer *p, Diag *err)
{
    if (!p->bad_text.len)
        return true;
    diag_set(err, "not-utf8", NO_LOC, "JSON cannot hold '" STR_FMT "', which is not UTF-8",
             STR_ARG(p->bad_text));
    return diag_fix(err, "use --output=text");
}

static bool print_actions(Printer *p, Diag *err)
{
    const ActionReport *report = p->report;
    ShapeCache *shapes = shape_cache_new(&p->lasting, p->plan);
    Arena each = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < report->actions.count; i++) {
        ActionView view;
        ok = action_view(&each, report, shapes, report->actions.items[i], &view, err);
        if (ok) {
            Buf text = {.arena = &each};
            json_t *object = action_object(p, &view);
            add_row(p, &text, "actions", i, object);
            json_decref(object);
            report->write(report->context, buf_str(&text));
        }
        arena_reset(&each);
    }
    arena_free(&each);
    return ok;
}

static void print_tables(Printer *p)
{
    Buf text = {0};
    fill_sets(p);
    for (TableKind kind = 0; kind < TABLE_COUNT; kind++) {
        for (size_t i = 0; i < json_array_size(p->tables[kind].rows); i++)
            add_row(p, &text, table_names[kind], i, json_array_get(p->tables[kind].rows, i));
    }
    buf_add(&text, p->has_section ? STR("]\n}\n") : STR("{\n}\n"));
    p->report->write(p->report->context, buf_str(&text));
    buf_free(&text);
}

bool action_print_json(const ActionReport *report, Diag *err)
{
    Printer p = {report, report->plan};
    for (TableKind kind = 0; kind < TABLE_COUNT; kind++)
        p.tables[kind].rows = json_array();
    bool ok = print_actions(&p, err);
    if (ok)
        print_tables(&p);
    ok = ok && check_texts(&p, err);
    for (TableKind kind = 0; kind < TABLE_COUNT; kind++)
        json_decref(p.tables[kind].rows);
    arena_free(&p.lasting);
    return ok;
}
