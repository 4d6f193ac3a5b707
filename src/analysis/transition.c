#include "analysis/transition.h"

#include "analysis/config_edit.h"
#include "analysis/cpu.h"
#include "analysis/setting.h"
#include "analysis/state.h"
#include "load/label_value.h"
#include "load/load.h"

#define OPTION_PREFIX "//command_line_option:"

/* An entry of `inputs` or `outputs`. */
typedef struct {
    bool is_setting;
    FlagId flag;
    Setting setting;
} Option;

typedef struct {
    HostBase host;
    const Transition *transition;
    const Config *config;
    Eval *ev;
    Arena *arena;
    Diag *err;
} Run;

static const char transition_host = 0;

/* ---- The `attr` argument: a struct that notes whether it was read ---- */

typedef struct {
    Object header;
    const RuleClass *rule_class;
    const ResolvedAttr *attrs;
    bool was_read;
} AttrView;

static const Type attr_view_type;

static bool attr_view_get(UNUSED Eval *ev, Value self, Sym name, Value *result)
{
    AttrView *view = value_as(self, &attr_view_type);
    view->was_read = true;
    size_t index = rule_class_find_attr(view->rule_class, name);
    *result = index == NO_ATTR ? VALUE_UNSET : view->attrs[index].value;
    return true;
}

static void attr_view_names(Value self, Arena *arena, StrList *names)
{
    AttrView *view = value_as(self, &attr_view_type);
    view->was_read = true;
    for (size_t i = 0; i < view->rule_class->attr_count; i++) {
        if (value_is_set(view->attrs[i].value))
            vec_push(arena, names, sym_str(view->rule_class->attrs[i].name));
    }
}

static const Type attr_view_type = {
    .name = "struct",
    .get_attr = attr_view_get,
    .attr_names = attr_view_names,
};

/* ---- From a configuration to Starlark ---- */

static bool find_option(Run *run, Str text, Option *out)
{
    out->is_setting = !str_drop_prefix(&text, STR(OPTION_PREFIX));
    if (!out->is_setting)
        return config_flag_find(text, &out->flag, run->err);
    Label label;
    return load_parse_label(run->host.task, text, label_package(run->transition->file), &label,
                            run->err) &&
           setting_load(run->host.task, label, &out->setting, run->err);
}

static Value flag_item_value(Heap *heap, FlagId id, Str item)
{
    int64_t number;
    if (flag_info(id)->type == F_BOOL)
        return value_bool(str_is(item, "true"));
    if (flag_info(id)->type == F_INT && str_to_int(item, &number))
        return value_int64(heap, number);
    if (flag_holds_labels(id))
        return item.len ? label_value(label_from_literal(item.ptr)) : VALUE_NONE;
    return string_new(heap, item);
}

static Value flag_value(Heap *heap, const Config *config, FlagId id)
{
    StrList items = config_list(config, id);
    if (!flag_is_list(id))
        return items.count ? flag_item_value(heap, id, items.items[0]) : VALUE_NONE;
    Value list = list_new(heap, NULL, 0);
    for (size_t i = 0; i < items.count; i++)
        list_append(heap, list, flag_item_value(heap, id, items.items[i]));
    return list;
}

static bool read_inputs(Run *run, Value *settings)
{
    Heap *heap = eval_heap(run->ev);
    *settings = dict_new(heap);
    for (size_t i = 0; i < run->transition->inputs.count; i++) {
        Str text = run->transition->inputs.items[i];
        Option option;
        if (!find_option(run, text, &option))
            return false;
        dict_set(heap, *settings, string_new(heap, text),
                 option.is_setting ? setting_value(&option.setting, run->config)
                                   : flag_value(heap, run->config, option.flag));
    }
    return true;
}

/* ---- From Starlark to a configuration ---- */

static bool wrong_type(Run *run, Str option, Value value)
{
    Buf text = {.arena = run->arena};
    value_repr(value, &text);
    return diag_set(run->err, "bad-transition", NO_LOC,
                    "the transition sets " STR_FMT " to %s, which is of the wrong type (%s)",
                    STR_ARG(option), buf_str(&text).ptr, value_type_name(value));
}

static bool add_flag_item(Run *run, Str name, FlagId id, Value value, StrList *items)
{
    Label label;
    if (value_as_label(value, &label)) {
        vec_push(run->arena, items, label_str(label));
        return true;
    }
    FlagType type = flag_info(id)->type;
    uint32_t types = T_STRING | (type == F_INT ? T_INT : 0) |
                     (type == F_BOOL || type == F_TRISTATE ? T_BOOL : 0);
    if (!value_has_type(value, types))
        return wrong_type(run, name, value);
    Buf text = {.arena = run->arena};
    if (value_has_type(value, T_BOOL))
        buf_add(&text, value_truth(value) ? STR("true") : STR("false"));
    else
        value_str(value, &text);
    return config_flag_parse(run->host.task, run->arena, id, buf_str(&text),
                             label_package(run->transition->file), items, run->err);
}

static bool write_flag(Run *run, ConfigDraft *draft, Str name, FlagId id, Value value)
{
    bool is_list = value_has_type(value, T_SEQUENCE);
    if ((is_list && !flag_is_list(id)) || (value_is_none(value) && flag_info(id)->default_text))
        return wrong_type(run, name, value);
    ValueSpan values = is_list ? sequence_items(value) : (ValueSpan){&value, !value_is_none(value)};
    StrList items = {0};
    for (size_t i = 0; i < values.count; i++) {
        if (!add_flag_item(run, name, id, values.items[i], &items))
            return false;
    }
    draft->flags[id] = items;
    return true;
}

static bool is_string_list(Value value)
{
    if (!value_has_type(value, T_SEQUENCE))
        return false;
    ValueSpan items = sequence_items(value);
    for (size_t i = 0; i < items.count; i++) {
        if (!value_is_string(items.items[i]))
            return false;
    }
    return true;
}

static bool fits_setting(const Setting *setting, Value value)
{
    Label label;
    switch (setting->kind.type) {
    case ATTR_BOOL:
        return value_has_type(value, T_BOOL);
    case ATTR_INT:
        return value_has_type(value, T_INT);
    case ATTR_LABEL:
        return value_as_label(value, &label);
    case ATTR_STRING:
        return setting->kind.allow_multiple ? is_string_list(value) : value_is_string(value);
    default:
        return is_string_list(value);
    }
}

static bool write_setting(Run *run, ConfigDraft *draft, Str name, const Setting *setting,
                          Value value)
{
    int64_t number;
    if (setting->kind.type == ATTR_LABEL && value_is_string(value) &&
        !setting_parse(run->host.task, setting, string_str(value),
                       label_package(run->transition->file), &value, run->err))
        return false;
    if (setting->kind.type == ATTR_BOOL && value_as_int(value, &number) && (number & ~1) == 0)
        value = value_bool(number);
    if (!fits_setting(setting, value))
        return wrong_type(run, name, value);
    if (value_has_type(value, T_TUPLE)) {
        ValueSpan items = sequence_items(value);
        value = list_new(eval_heap(run->ev), items.items, items.count);
    }
    bool is_default = value_equal(value, setting->default_value);
    draft_set_setting(draft, setting->label, is_default ? VALUE_UNSET : heap_snapshot(value));
    return true;
}

static bool check_keys(Run *run, Value changes)
{
    StrList outputs = run->transition->outputs;
    Value key, value;
    for (size_t at = 0; dict_next(changes, &at, &key, &value);) {
        if (value_is_string(key) && str_list_has(outputs, string_str(key)))
            continue;
        Buf text = {.arena = run->arena};
        value_str(key, &text);
        diag_set(run->err, "bad-transition", NO_LOC,
                 "the transition returns '%s', which is not among its outputs", buf_str(&text).ptr);
        return diag_suggest_nearest(run->err, buf_str(&text), outputs);
    }
    return true;
}

static bool write_outputs(Run *run, ConfigDraft *draft, Value changes)
{
    StrList outputs = run->transition->outputs;
    for (size_t i = 0; i < outputs.count; i++) {
        Str name = outputs.items[i];
        Value value = dict_get_str(changes, name);
        if (!value_is_set(value))
            return diag_set(run->err, "bad-transition", NO_LOC,
                            "the transition does not return its output '" STR_FMT "'",
                            STR_ARG(name));
        Option option;
        if (!find_option(run, name, &option))
            return false;
        if (option.is_setting ? !write_setting(run, draft, name, &option.setting, value)
                              : !write_flag(run, draft, name, option.flag, value))
            return false;
    }
    /* A new --cpu leaves the old platform behind, unless the transition names one too. */
    if (!str_list_has(outputs, STR(OPTION_PREFIX "platforms")) &&
        !str_list_has(draft->flags[FLAG_CPU], config_string(run->config, FLAG_CPU)))
        draft->flags[FLAG_PLATFORMS] = (StrList){0};
    return str_list_has(outputs, STR(OPTION_PREFIX "cpu")) ||
           cpu_follow_transition(run->host.task, run->config, draft, run->err);
}

static bool add_branch(Run *run, Branches *branches, Value changes)
{
    if (!value_has_type(changes, T_DICT))
        return diag_set(run->err, "bad-transition", NO_LOC,
                        "a transition must return a dict, or a list or dict of those, not %s",
                        value_type_name(changes));
    const Config *config = run->config;
    if (dict_count(changes)) {
        ConfigDraft *draft = draft_from_config(run->arena, config);
        if (!check_keys(run, changes) || !write_outputs(run, draft, changes))
            return false;
        config = config_intern(run->host.task, draft, run->err);
    }
    vec_push(arena_forever(), &branches->configs, config);
    return config != NULL;
}

static bool read_result(Run *run, Value result, Branches *branches)
{
    if (!value_truth(result))
        return add_branch(run, branches, dict_empty());

    Arena *forever = arena_forever();
    if (value_has_type(result, T_SEQUENCE)) {
        ValueSpan items = sequence_items(result);
        for (size_t i = 0; i < items.count; i++) {
            vec_push(forever, &branches->keys, str_format(forever, "%zu", i));
            if (!add_branch(run, branches, items.items[i]))
                return false;
        }
        return true;
    }

    Value key, value;
    size_t at = 0;
    bool is_split = value_has_type(result, T_DICT) && dict_next(result, &at, &key, &value) &&
                    value_has_type(value, T_DICT);
    if (!is_split)
        return add_branch(run, branches, result);
    for (at = 0; dict_next(result, &at, &key, &value);) {
        if (!value_is_string(key))
            return diag_set(run->err, "bad-transition", NO_LOC,
                            "the branches of a transition are named by strings, not by %s",
                            value_type_name(key));
        vec_push(forever, &branches->keys, str_copy(forever, string_str(key)));
        if (!add_branch(run, branches, value))
            return false;
    }
    return true;
}

static const Branches *evaluate(Run *run, AttrView *view)
{
    Value args[2] = {VALUE_UNSET, value_object(view)};
    Value result;
    if (!read_inputs(run, &args[0]))
        return NULL;
    if (!eval_call_with(run->ev, run->transition->implementation, args, ARRAY_LEN(args), &result)) {
        *run->err = *eval_diag(run->ev);
        return NULL;
    }
    Branches *branches = ARENA_NEW(arena_forever(), Branches);
    return read_result(run, result, branches) ? branches : NULL;
}

/* ---- Memoising ---- */

static uint32_t memo_key(const Transition *transition, const Config *config)
{
    const void *pair[] = {transition, config};
    return key_intern((const void *)pair, sizeof pair);
}

/* Keeps `branches` if it is not NULL, and gives what is kept. */
static const Branches *memo_exchange(Analysis *analysis, uint32_t key, const Branches *branches)
{
    os_mutex_lock(&analysis->lock);
    MapValue *entry = int_map_put(arena_forever(), &analysis->transitions, key, NULL);
    if (branches)
        entry->constant = branches;
    branches = entry->constant;
    os_mutex_unlock(&analysis->lock);
    return branches;
}

const Branches *transition_apply(Task *task, const Transition *transition, const Config *config,
                                 const RuleClass *rule_class, const ResolvedAttr *attrs, Diag *err)
{
    uint32_t key = memo_key(transition, config);
    const Branches *branches = memo_exchange(task_analysis(task), key, NULL);
    if (branches)
        return branches;

    Run run = {.host = {task}, .transition = transition, .config = config, .err = err};
    run.ev = eval_begin((EvalHost){&transition_host, &run.host});
    run.arena = heap_arena(eval_heap(run.ev));
    AttrView *view = heap_new(eval_heap(run.ev), &attr_view_type, sizeof *view);
    view->rule_class = rule_class;
    view->attrs = attrs;

    branches = evaluate(&run, view);
    if (branches && !view->was_read)
        memo_exchange(task_analysis(task), key, branches);
    eval_end(run.ev);
    if (!branches) {
        err->exit_code = EXIT_BUILD_FAILED;
        diag_locate(err, transition->loc);
    }
    return branches;
}
