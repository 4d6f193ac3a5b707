/* Targets as their BUILD files declare them: every branch of a select() is a dependency. */
#include "analysis/suites.h"
#include "load/label_value.h"
#include "load/visibility.h"
#include "query/labels.h"

typedef struct {
    Arena *arena;
    Labels *labels;
} Collector;

static void collect(void *context, Label label)
{
    Collector *collector = context;
    vec_push(collector->arena, collector->labels, label);
}

void labels_of_value(Arena *arena, Value value, Labels *out)
{
    if (value_is_given(value))
        attr_visit_labels(value, collect, &(Collector){arena, out});
}

static void add_conditions(Arena *arena, Value value, Labels *out)
{
    const Select *select = value_as(value, &select_type);
    for (size_t i = 0; select && i < select->count; i++) {
        Value key, branch;
        Label label;
        for (size_t at = 0; dict_next(select->parts[i].branches, &at, &key, &branch);) {
            if (value_as_label(key, &label) && !label_is_default_condition(label))
                vec_push(arena, out, label);
        }
    }
}

bool labels_wanted(const Query *query, const Target *rule, size_t index)
{
    const Attr *attr = &rule->rule_class->attrs[index];
    return (query->options.implicit_deps || rule_attr_is_given(rule, index)) &&
           (query->options.tool_deps || !(attr->flags & ATTR_EXEC)) &&
           (query->options.nodep_deps || !(attr->flags & ATTR_NO_DEP));
}

void labels_of_groups(const Query *query, const Target *target, Labels *out)
{
    if (target->kind == TARGET_RULE &&
        !labels_wanted(query, target, target->rule_class->common[COMMON_VISIBILITY]))
        return;
    Labels named = {0};
    bool is_group = target->kind == TARGET_PACKAGE_GROUP;
    labels_of_value(query->arena, is_group ? target->package_group->includes : target->visibility,
                    &named);
    for (size_t i = 0; i < named.count; i++) {
        Str name = sym_str(label_name(named.items[i]));
        if (!str_is(name, "__pkg__") && !str_is(name, "__subpackages__") &&
            !str_is(sym_str(label_package(named.items[i]).path), "visibility"))
            vec_push(query->arena, out, named.items[i]);
    }
}

static void add_implied(const Query *query, const RuleClass *rule_class, Labels *out)
{
    for (size_t i = 0; i < rule_class->exec_groups.count; i++) {
        const ExecGroup *group = &rule_class->exec_groups.items[i];
        for (size_t j = 0; j < group->toolchains.count; j++)
            vec_push(query->arena, out, group->toolchains.items[j].type);
    }
}

static void add_aspect_labels(const Query *query, AspectList aspects, Labels *out)
{
    for (size_t i = 0; i < aspects.count; i++) {
        for (size_t j = 0; j < aspects.items[i]->attr_count; j++) {
            const Attr *attr = &aspects.items[i]->attrs[j];
            if (query->options.tool_deps || !(attr->flags & ATTR_EXEC))
                labels_of_value(query->arena, attr->default_value, out);
        }
    }
}

static void add_rule_labels(const Query *query, const Target *rule, Labels *out)
{
    const RuleClass *rule_class = rule->rule_class;
    for (size_t i = 0; i < rule_class->attr_count; i++) {
        const Attr *attr = &rule_class->attrs[i];
        add_conditions(query->arena, rule_attr(rule, i), out);
        if (attr->type == ATTR_OUTPUT || attr->type == ATTR_OUTPUT_LIST ||
            i == rule_class->common[COMMON_VISIBILITY] || !labels_wanted(query, rule, i))
            continue;
        size_t before = out->count;
        labels_of_value(query->arena, rule_attr(rule, i), out);
        if (query->options.implicit_deps && out->count > before)
            add_aspect_labels(query, attr->aspects, out);
    }
    if (query->options.implicit_deps)
        add_implied(query, rule_class, out);
}

void labels_of_dependencies(const Query *query, const Target *target, Labels *out)
{
    if (target->kind == TARGET_OUTPUT_FILE)
        vec_push(query->arena, out, target->generator->label);
    if (target->kind == TARGET_RULE)
        add_rule_labels(query, target, out);
    labels_of_groups(query, target, out);
}

bool labels_to_nodes(Query *query, const Target *from, Labels labels, NodeList *out, Diag *err)
{
    for (size_t i = 0; i < labels.count; i++)
        load_prefetch(query->task, label_package(labels.items[i]));
    for (size_t i = 0; i < labels.count; i++) {
        const Target *target = load_target(query->task, labels.items[i], err);
        if (target) {
            vec_push(query->arena, out, query_node(query, target, 0));
            continue;
        }
        diag_locate(err, from->loc);
        diag_note(err, NO_LOC, "Needed by: %s", label_cstr(from->label));
        if (!query_tolerate(query, err))
            return false;
    }
    return true;
}

static bool find(Query *query, const Target *const *targets, size_t count, NodeList *out,
                 UNUSED Diag *err)
{
    for (size_t i = 0; i < count; i++)
        vec_push(query->arena, out, query_node(query, targets[i], 0));
    return true;
}

static bool expand(Query *query, QueryNode *node, NodeList *out, Diag *err)
{
    const Target *target = node->target;
    Labels labels = {0};
    labels_of_dependencies(query, target, &labels);

    /* A suite that lists no tests takes those of its package. */
    TargetList members = {0};
    if (target_is_suite(target) && !suite_members(query->task, query->arena, target, &members, err))
        members.count = 0; /* it does list some, and `labels` has them */
    return find(query, members.items, members.count, out, err) &&
           labels_to_nodes(query, target, labels, out, err);
}

const QueryGraph loaded_graph = {find, expand};
