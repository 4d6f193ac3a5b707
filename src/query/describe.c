#include "query/describe.h"

#include "load/label_value.h"
#include "load/load.h"

Str describe_label(const Query *query, Label label)
{
    Sym repo = label_package(label).repo;
    Str name = repo.id ? task_repo_hooks(query->task)->apparent_name(query->task, repo) : STR("");
    if (!name.len)
        return label_str(label);
    if (str_equal(name, sym_str(repo)))
        return str_skip(label_str(label), 1);
    Str rest = str_skip(label_str(label), strlen("@@") + sym_str(repo).len);
    ArenaMark scratch = scratch_begin(NULL);
    Sym shown = sym_intern(str_format(scratch.arena, "@" STR_FMT "%s", STR_ARG(name), rest.ptr));
    arena_release(scratch);
    return sym_str(shown);
}

Str describe_kind(Arena *arena, const Target *target)
{
    static const char *const kinds[] = {
        [TARGET_SOURCE_FILE] = "source file",
        [TARGET_OUTPUT_FILE] = "generated file",
        [TARGET_PACKAGE_GROUP] = "package group",
    };
    if (target->kind != TARGET_RULE)
        return str_from(kinds[target->kind]);
    return str_concat(arena, sym_str(target->rule_class->name), STR(" rule"));
}

Str describe_location(Arena *arena, const Target *target)
{
    if (target->kind == TARGET_SOURCE_FILE)
        return str_format(arena, STR_FMT "/%s:1:1", STR_ARG(target->package->dir),
                          sym_cstr(label_name(target->label)));
    return str_format(arena, "%s:%u:%u", sym_cstr(target->loc.file), target->loc.line,
                      target->loc.column);
}

Value node_attr(const QueryNode *node, size_t index)
{
    Value value =
        node->inspection ? node->inspection->attrs[index] : rule_attr(node->target, index);
    return !value_is_set(value) || value_as(value, &late_bound_type) ? VALUE_NONE : value;
}

bool attr_is_specified(const Target *rule, size_t index)
{
    return rule_attr_is_given(rule, index) ||
           (index >= rule->rule_class->own_attr_count &&
            str_starts_with(sym_str(rule->rule_class->attrs[index].name), STR("generator_")) &&
            value_truth(rule_attr(rule, index)));
}

/* ---- Text of values ---- */

typedef struct {
    const Query *query;
    bool is_starlark; /* or else as Java prints it, which is what attr() matches */
    Buf *out;
} Printer;

static void print_value(const Printer *p, Value value);

/* Leaves out the brackets. `first` says whether anything has been printed inside them. */
static void print_members(const Printer *p, Value value, bool *first)
{
    Value key, item;
    bool is_dict = value_has_type(value, T_DICT);
    ValueSpan items = is_dict ? (ValueSpan){0} : sequence_items(value);
    for (size_t at = 0; is_dict ? dict_next(value, &at, &key, &item) : at < items.count;) {
        buf_add(p->out, *first ? STR("") : STR(", "));
        *first = false;
        if (is_dict) {
            print_value(p, key);
            buf_add(p->out, p->is_starlark ? STR(": ") : STR("="));
        }
        print_value(p, is_dict ? item : items.items[at++]);
    }
}

/* Prints the sum of values of one type. */
static void print_sum(const Printer *p, const Value *parts, size_t count)
{
    const char *brackets = value_has_type(parts[0], T_DICT) ? "{}" : "[]";
    bool first = true, is_collection = value_has_type(parts[0], T_DICT | T_SEQUENCE);
    if (is_collection)
        buf_add_char(p->out, brackets[0]);
    for (size_t i = 0; i < count; i++) {
        if (is_collection)
            print_members(p, parts[i], &first);
        else
            print_value(p, parts[i]);
    }
    if (is_collection)
        buf_add_char(p->out, brackets[1]);
}

static void print_select(const Printer *p, const Select *select)
{
    for (size_t i = 0; i < select->count; i++) {
        const SelectPart *part = &select->parts[i];
        bool is_plain = value_is_set(part->plain);
        buf_format(p->out, "%s%s", i ? " + " : "", is_plain ? "" : "select(");
        print_value(p, is_plain ? part->plain : part->branches);
        buf_add(p->out, is_plain ? STR("") : STR(")"));
    }
}

static void print_value(const Printer *p, Value value)
{
    Label label;
    if (value_has_type(value, T_DICT | T_SEQUENCE))
        print_sum(p, &value, 1);
    else if (value_as(value, &select_type))
        print_select(p, value_as(value, &select_type));
    else if (value_as_label(value, &label) && p->is_starlark)
        buf_format(p->out, "\"%s\"", describe_label(p->query, label).ptr);
    else if (value_as_label(value, &label))
        buf_add(p->out, label_str(label));
    else if (p->is_starlark)
        value_repr(value, p->out);
    else if (value_has_type(value, T_BOOL))
        buf_add_char(p->out, value_truth(value) ? '1' : '0');
    else
        value_str(value, p->out);
}

void describe_as_starlark(const Query *query, Value value, Buf *out)
{
    print_value(&(Printer){query, true, out}, value);
}

/* ---- The values that a select() can take ---- */

/* Selects with the same conditions choose alike, so they share one counter. */
typedef struct {
    ValueList choices;
    size_t counter; /* the index of the part whose `chosen` decides */
    size_t chosen;
} Odometer;

static bool same_conditions(Value a, Value b)
{
    Value key, value;
    bool same = value_is_set(a) && value_is_set(b) && dict_count(a) == dict_count(b);
    for (size_t at = 0; same && dict_next(a, &at, &key, &value);)
        same = value_is_set(dict_get(b, key));
    return same;
}

static Odometer *odometer_new(Arena *arena, const Select *select, Value fallback)
{
    Odometer *wheels = ARENA_ARRAY(arena, Odometer, select->count);
    for (size_t i = 0; i < select->count; i++) {
        const SelectPart *part = &select->parts[i];
        size_t *leader = &wheels[i].counter;
        while (*leader < i && !same_conditions(select->parts[*leader].branches, part->branches))
            ++*leader;
        if (value_is_set(part->plain))
            vec_push(arena, &wheels[i].choices, part->plain);
        Value key, value;
        for (size_t at = 0; dict_next(select->parts[*leader].branches, &at, &key, &value);) {
            value = dict_get(part->branches, key);
            vec_push(arena, &wheels[i].choices, value_is_none(value) ? fallback : value);
        }
    }
    return wheels;
}

static bool odometer_turn(Odometer *wheels, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (wheels[i].counter == i && ++wheels[i].chosen < wheels[i].choices.count)
            return true;
        wheels[i].chosen = 0;
    }
    return false;
}

static void add_sum(const Query *query, Arena *arena, ValueList parts, StrList *out)
{
    Buf text = {.arena = arena};
    if (parts.count == 0)
        return;
    print_sum(&(Printer){query, false, &text}, parts.items, parts.count);
    vec_push(arena, out, buf_str(&text));
}

bool describe_attr_values(const Query *query, Arena *arena, const QueryNode *node, size_t index,
                          StrList *out, Diag *err)
{
    Value value = node_attr(node, index);
    const Select *select = value_as(value, &select_type);
    if (!select) {
        add_sum(query, arena, (ValueList){&value, value_is_given(value)}, out);
        return true;
    }

    const Attr *attr = &node->target->rule_class->attrs[index];
    Odometer *wheels = odometer_new(arena, select, attr->default_value);
    ValueList parts = {0};
    for (size_t tried = 0; tried < QUERY_MAX_ATTR_VALUES; tried++, parts.count = 0) {
        for (size_t i = 0; i < select->count; i++) {
            Value part = wheels[i].choices.items[wheels[wheels[i].counter].chosen];
            if (value_is_given(part))
                vec_push(arena, &parts, part);
        }
        add_sum(query, arena, parts, out);
        if (!odometer_turn(wheels, select->count))
            return true;
    }
    diag_set(err, "query-limit", node->target->loc,
             "the attribute '%s' of %s can take more than %d values", sym_cstr(attr->name),
             label_cstr(node->target->label), QUERY_MAX_ATTR_VALUES);
    return diag_fix(err, "use labels(), or cquery, which resolves select()");
}
