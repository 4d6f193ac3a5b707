/* The values of a job's attributes in its configuration: select() and late-bound defaults. */
#include "analysis/job.h"

#include "analysis/alias.h"
#include "analysis/condition.h"
#include "analysis/setting.h"
#include "load/label_value.h"
#include "load/load.h"

typedef struct {
    Label label;
    const Condition *condition;
    Value value;
} Branch;

typedef VEC(Branch) BranchList;

/* Steps through the branches of a part that have a condition. */
static bool next_branch(const SelectPart *part, size_t *at, Label *label, Value *value)
{
    for (Value key; dict_next(part->branches, at, &key, value);) {
        if (value_as_label(key, label) && !label_is_default_condition(*label))
            return true;
    }
    return false;
}

static Value default_branch(const SelectPart *part)
{
    Value key, value;
    Label label;
    for (size_t at = 0; dict_next(part->branches, &at, &key, &value);) {
        if (value_as_label(key, &label) && label_is_default_condition(label))
            return value;
    }
    return VALUE_UNSET;
}

LabelList attribute_conditions(Arena *arena, Value written)
{
    LabelList labels = {0};
    const Select *select = value_as(written, &select_type);
    for (size_t p = 0; select && p < select->count; p++) {
        Label label;
        Value value;
        for (size_t at = 0; next_branch(&select->parts[p], &at, &label, &value);)
            vec_push(arena, &labels, label);
    }
    return labels;
}

bool attributes_await_conditions(Job *job, UNUSED Diag *err)
{
    for (size_t i = 0; i < job->own.attr_count; i++) {
        LabelList labels = attribute_conditions(job->arena, job->written[i]);
        for (size_t j = 0; j < labels.count; j++)
            job_await(job, condition_key(labels.items[j], job->config));
    }
    return true;
}

/* ---- Choosing a branch ---- */

static const Condition *get_condition(Job *job, size_t attr, Label label, Diag *err)
{
    const Condition *condition = job_get(job, condition_key(label, job->config), &job->own, attr);
    if (!condition) {
        *err = job->failure;
        return NULL;
    }
    /* While config_setting is public by default, Bazel looks past an alias's visibility. */
    Edge edge = {.target = condition->target->target, .side = &job->own, .attr = attr};
    if (options_bool(task_options(job->task), FLAG_CONFIG_SETTING_PRIVATE_DEFAULT))
        edge.target = load_target(job->task, label, err);
    return edge.target && check_visible(job, &edge, err) ? condition : NULL;
}

/* Keeps only the matches that no other match refines. */
static void add_match(Arena *arena, BranchList *best, Branch match)
{
    size_t kept = 0;
    for (size_t i = 0; i < best->count; i++) {
        if (condition_refines(best->items[i].condition, match.condition))
            return;
    }
    for (size_t i = 0; i < best->count; i++) {
        if (!condition_refines(match.condition, best->items[i].condition))
            best->items[kept++] = best->items[i];
    }
    best->count = kept;
    vec_push(arena, best, match);
}

static bool fail_ambiguous(Job *job, size_t attr, BranchList best, Diag *err)
{
    job_fail(job, &job->own, attr, best.items[1].label, err, "select-ambiguous",
             "several conditions of a select() match, and their values differ");
    for (size_t i = 0; i < best.count; i++)
        diag_note(err, NO_LOC, "%s matches", label_cstr(best.items[i].label));
    return diag_fix(err, "add a config_setting that demands all that these do, or give them the "
                         "same value");
}

static bool fail_unmatched(Job *job, size_t attr, const SelectPart *part, Diag *err)
{
    Str custom = value_is_given(part->no_match_error) ? string_str(part->no_match_error) : STR("");
    job_fail(job, &job->own, attr, NO_LABEL, err, "select-no-match",
             "no condition of a select() matches the configuration " STR_FMT "%s" STR_FMT,
             STR_ARG(config_name(job->config)), custom.len ? ": " : "", STR_ARG(custom));
    Label label;
    Value value;
    for (size_t at = 0; next_branch(part, &at, &label, &value);) {
        const Condition *condition =
            job_get(job, condition_key(label, job->config), &job->own, attr);
        diag_note(err, NO_LOC, "%s: " STR_FMT, label_cstr(label), STR_ARG(condition->mismatch));
    }
    if (!custom.len)
        diag_fix(err, "pass flags that meet one of them, or add a \"//conditions:default\" branch");
    return false;
}

static bool choose_branch(Job *job, size_t attr, const SelectPart *part, Value *out, Diag *err)
{
    BranchList best = {0};
    Branch branch;
    for (size_t at = 0; next_branch(part, &at, &branch.label, &branch.value);) {
        branch.condition = get_condition(job, attr, branch.label, err);
        if (!branch.condition)
            return false;
        if (!branch.condition->mismatch.len)
            add_match(job->arena, &best, branch);
    }
    for (size_t i = 1; i < best.count; i++) {
        if (!value_equal(best.items[i].value, best.items[0].value))
            return fail_ambiguous(job, attr, best, err);
    }
    *out = best.count ? best.items[0].value : default_branch(part);
    return value_is_set(*out) || fail_unmatched(job, attr, part, err);
}

/* ---- Joining the parts ---- */

static Value join_lists(Arena *arena, ValueList parts)
{
    ValueList all = {0};
    for (size_t i = 0; i < parts.count; i++) {
        ValueSpan items = sequence_items(parts.items[i]);
        for (size_t j = 0; j < items.count; j++)
            vec_push(arena, &all, items.items[j]);
    }
    return list_new(heap_frozen(), all.items, all.count);
}

static Value join_strings(Arena *arena, ValueList parts)
{
    Buf text = {.arena = arena};
    for (size_t i = 0; i < parts.count; i++)
        buf_add(&text, string_str(parts.items[i]));
    return string_new(heap_frozen(), buf_str(&text));
}

static Value join_dicts(ValueList parts)
{
    Value dict = dict_new(heap_frozen());
    for (size_t i = 0; i < parts.count; i++) {
        Value key, value;
        for (size_t at = 0; dict_next(parts.items[i], &at, &key, &value);)
            dict_set(heap_frozen(), dict, key, value);
    }
    return dict;
}

static Value join_ints(ValueList parts)
{
    int64_t sum = 0;
    for (size_t i = 0; i < parts.count; i++) {
        int64_t number = 0;
        value_as_int(parts.items[i], &number);
        sum += number;
    }
    return value_int64(heap_frozen(), sum);
}

/* `parts` holds those that add something. */
static bool join_parts(Job *job, size_t attr, ValueList parts, Value *out, Diag *err)
{
    if (parts.count == 1)
        *out = parts.items[0];
    else if (value_has_type(parts.items[0], T_SEQUENCE))
        *out = join_lists(job->arena, parts);
    else if (value_is_string(parts.items[0]))
        *out = join_strings(job->arena, parts);
    else if (value_has_type(parts.items[0], T_DICT))
        *out = join_dicts(parts);
    else if (value_has_type(parts.items[0], T_INT))
        *out = join_ints(parts);
    else
        return job_fail(job, &job->own, attr, NO_LABEL, err, "bad-attribute",
                        "values of type %s cannot be added", value_type_name(parts.items[0]));
    return true;
}

/* ---- What loading could not check ---- */

static bool check_labels_differ(Job *job, size_t attr, Value list, Diag *err)
{
    ValueSpan items = sequence_items(list);
    IntMap seen = {0};
    for (size_t i = 0; i < items.count; i++) {
        Label label;
        if (value_as_label(items.items[i], &label) && !int_map_add(job->arena, &seen, label.id))
            return job_fail(job, &job->own, attr, label, err, "duplicate-label",
                            "%s is listed twice in this configuration", label_cstr(label));
    }
    return true;
}

static bool check_allowed(Job *job, size_t attr, Value value, Diag *err)
{
    Value allowed = job->own.attrs[attr].allowed_values;
    ValueSpan items = sequence_items(allowed);
    for (size_t i = 0; i < items.count; i++) {
        if (value_equal(items.items[i], value))
            return true;
    }
    if (!items.count)
        return true;
    Buf text = {.arena = job->arena};
    value_repr(value, &text);
    buf_add(&text, STR(" is not one of "));
    value_repr(allowed, &text);
    return job_fail(job, &job->own, attr, NO_LABEL, err, "bad-attribute", "%s", buf_str(&text).ptr);
}

static bool resolve_select(Job *job, size_t index, const Select *select, Value *out, Diag *err)
{
    const Attr *attr = &job->own.attrs[index];
    ValueList parts = {0};
    *out = VALUE_UNSET;
    for (size_t i = 0; i < select->count; i++) {
        Value value = select->parts[i].plain;
        if (!value_is_set(value) && !choose_branch(job, index, &select->parts[i], &value, err))
            return false;
        if (value_is_none(value) && (select->count > 1 || !(attr->flags & ATTR_MANDATORY)))
            value = value_has_type(attr->default_value, T_CALLABLE) ? value : attr->default_value;
        if (value_is_none(value))
            continue;
        *out = value;
        if (value_truth(value))
            vec_push(job->arena, &parts, value);
    }
    if (!value_is_set(*out)) {
        *out = VALUE_NONE;
        return (attr->type == ATTR_LABEL && !(attr->flags & ATTR_MANDATORY)) ||
               job_fail(job, &job->own, index, NO_LABEL, err, "missing-attribute",
                        "select() gives None, but the attribute needs a value");
    }
    if (parts.count && !join_parts(job, index, parts, out, err))
        return false;
    return check_allowed(job, index, *out, err) &&
           (attr->type != ATTR_LABEL_LIST || (attr->flags & ATTR_NO_DEP) ||
            check_labels_differ(job, index, *out, err));
}

/* A configuration field is the flag of the same name. */
static bool resolve_late_bound(Job *job, const Side *side, size_t attr, Value *value, Diag *err)
{
    const LateBound *field = value_as(*value, &late_bound_type);
    if (!field)
        return true;
    FlagId id;
    if (flag_find(sym_str(field->name), &id) && flag_info(id)->effect == AFFECTS_CONFIG &&
        flag_holds_labels(id)) {
        Label label = config_label(job->config, id);
        *value = label.id ? label_value(label) : VALUE_NONE;
        return true;
    }
    /* These name Bazel's tools for coverage, whose work Thyme does itself. */
    *value = VALUE_NONE;
    return str_is(sym_str(field->fragment), "coverage") ||
           job_fail(job, side, attr, NO_LABEL, err, "unsupported-attribute",
                    "configuration_field(\"%s\", \"%s\") is not supported",
                    sym_cstr(field->fragment), sym_cstr(field->name));
}

static bool resolve_own(Job *job, size_t index, Diag *err)
{
    Value value = job->written[index];
    const Select *select = value_as(value, &select_type);
    if (select && !resolve_select(job, index, select, &value, err))
        return false;
    if (!resolve_late_bound(job, &job->own, index, &value, err))
        return false;
    job->own.values[index].value = value;
    return true;
}

bool attributes_resolve(Job *job, Diag *err)
{
    for (size_t i = 0; i < job->own.attr_count; i++) {
        if (!resolve_own(job, i, err))
            return false;
        if ((job->own.attrs[i].flags & ATTR_NON_EMPTY) && !value_truth(job->own.values[i].value))
            return job_fail(job, &job->own, i, NO_LABEL, err, "bad-attribute",
                            "it must not be empty");
    }
    Setting setting;
    if (rule_class_is_alias(job->rule->rule_class) && setting_of_target(job->rule, &setting))
        job->own.values[ALIAS_ACTUAL].value = setting_value(&setting, job->config);

    for (size_t i = 0; i < job->of_aspect.attr_count; i++) {
        Value *value = &job->of_aspect.values[i].value;
        *value = aspect_attr_value(vec_last(&job->aspects), i);
        if (!resolve_late_bound(job, &job->of_aspect, i, value, err))
            return false;
    }
    return true;
}

bool attributes_resolve_for_transition(Job *job, UNUSED Diag *err)
{
    for (size_t i = 0; i < job->own.attr_count; i++) {
        Diag ignored = {0};
        resolve_own(job, i, &ignored);
    }
    return true;
}
