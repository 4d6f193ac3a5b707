/* What a macro can ask of its package: its name, and the rules declared so far. */
#include "load/attr_value.h"
#include "load/builder.h"
#include "load/definition.h"
#include "load/label_value.h"
#include "load/loader.h"
#include "load/macro.h"
#include "load/select.h"
#include "load/visibility.h"

/* An attribute's value as a BUILD file could write it: labels as strings, lists as tuples. */
static Value as_written(Heap *heap, PackageId package, Value value)
{
    Label label;
    const Select *select = value_as(value, &select_type);
    if (!value_is_set(value))
        return value;
    if (value_as_label(value, &label)) {
        if (!package_id_equal(label_package(label), package))
            return string_new(heap, label_str(label));
        return string_new(heap, str_concat(heap_arena(heap), STR(":"), sym_str(label_name(label))));
    }
    if (select) {
        Select *copy = select_new(heap, select->count);
        for (size_t i = 0; i < select->count; i++)
            copy->parts[i] = (SelectPart){as_written(heap, package, select->parts[i].plain),
                                          as_written(heap, package, select->parts[i].branches),
                                          select->parts[i].no_match_error};
        return value_object(copy);
    }
    if (value_has_type(value, T_LIST)) {
        ValueSpan items = sequence_items(value);
        Value *copies = ARENA_ARRAY(heap_arena(heap), Value, items.count);
        for (size_t i = 0; i < items.count; i++)
            copies[i] = as_written(heap, package, items.items[i]);
        return tuple_new(heap, copies, items.count);
    }
    if (!value_has_type(value, T_DICT))
        return value;
    Value dict = dict_new(heap), key, item;
    for (size_t at = 0; dict_next(value, &at, &key, &item);)
        dict_set(heap, dict, as_written(heap, package, key), as_written(heap, package, item));
    return dict;
}

static Value describe_rule(Heap *heap, const Target *rule)
{
    const RuleClass *rule_class = rule->rule_class;
    Value dict = dict_new(heap);
    dict_set(heap, dict, string_of_sym(SYM("name")), string_of_sym(label_name(rule->label)));
    dict_set(heap, dict, string_of_sym(SYM("kind")), string_of_sym(rule_class->name));
    for (size_t i = 0; i < rule_class->attr_count; i++) {
        const Attr *attr = &rule_class->attrs[i];
        Value value = rule_attr(rule, i);
        if (!attr_is_private(attr) && !value_is_none(value) && !value_as(value, &late_bound_type) &&
            !value_as(value, &computed_default_type) && !str_is(sym_str(attr->name), "kind"))
            dict_set(heap, dict, string_of_sym(attr->name),
                     as_written(heap, rule->package->id, value));
    }
    return dict;
}

/* The rules among a package's first targets. existing_rules() gives this view, since a macro that
 * copied all rules in each call would make loading quadratic. */
typedef struct {
    Object header;
    const Builder *builder;
    size_t target_count;
} View;

static const View *view_of(Value self)
{
    return (const View *)value_to_object(self);
}

static const Target *find_rule(const View *view, Value name)
{
    if (!value_is_string(name))
        return NULL;
    MapValue *index = int_map_find(&view->builder->by_name, sym_intern(string_str(name)).id);
    if (!index || index->number >= view->target_count)
        return NULL;
    const Target *target = view->builder->targets.items[index->number];
    return target->kind == TARGET_RULE ? target : NULL;
}

static bool view_get(Eval *ev, Value self, const Value *args, Value *result)
{
    const Target *rule = find_rule(view_of(self), args[0]);
    Value otherwise = value_is_set(args[1]) ? args[1] : VALUE_NONE;
    *result = rule ? describe_rule(eval_heap(ev), rule) : otherwise;
    return true;
}

static bool view_index(Eval *ev, Value self, Value key, Value *result)
{
    const Target *rule = find_rule(view_of(self), key);
    if (!rule)
        return eval_fail(ev, "the package has no rule of that name yet");
    *result = describe_rule(eval_heap(ev), rule);
    return true;
}

static bool view_contains(UNUSED Eval *ev, Value self, Value item, bool *result)
{
    *result = find_rule(view_of(self), item) != NULL;
    return true;
}

static bool view_truth(Value self)
{
    const View *view = view_of(self);
    for (size_t i = 0; i < view->target_count; i++) {
        if (view->builder->targets.items[i]->kind == TARGET_RULE)
            return true;
    }
    return false;
}

static Value list_rules(Heap *heap, const View *view, bool with_names, bool with_rules)
{
    Value list = list_new(heap, NULL, 0);
    for (size_t i = 0; i < view->target_count; i++) {
        const Target *rule = view->builder->targets.items[i];
        if (rule->kind != TARGET_RULE)
            continue;
        Value pair[] = {string_of_sym(label_name(rule->label)),
                        with_rules ? describe_rule(heap, rule) : VALUE_NONE};
        list_append(heap, list,
                    with_names && with_rules ? tuple_new(heap, pair, 2) : pair[with_rules]);
    }
    return list;
}

static bool view_iterate(Eval *ev, Value self, Value *list)
{
    *list = list_rules(eval_heap(ev), view_of(self), true, false);
    return true;
}

static bool view_keys(Eval *ev, Value self, UNUSED const Value *args, Value *result)
{
    return view_iterate(ev, self, result);
}

static bool view_values(Eval *ev, Value self, UNUSED const Value *args, Value *result)
{
    *result = list_rules(eval_heap(ev), view_of(self), false, true);
    return true;
}

static bool view_pairs(Eval *ev, Value self, Value *list)
{
    *list = list_rules(eval_heap(ev), view_of(self), true, true);
    return true;
}

static bool view_items(Eval *ev, Value self, UNUSED const Value *args, Value *result)
{
    return view_pairs(ev, self, result);
}

static const Type view_type = {
    .name = "Map",
    .methods =
        (const Builtin[]){
            {"get", view_get, (const Param[]){{"key", 0, P_REQUIRED}, {"default"}, {0}}},
            {"items", view_items},
            {"keys", view_keys},
            {"values", view_values},
            {0},
        },
    .truth = view_truth,
    .unhashable = true,
    .index = view_index,
    .contains = view_contains,
    .iterate = view_iterate,
    .as_pairs = view_pairs,
};

/* Of symbolic macros, only finalizers may look, and they do not see each other's rules. */
static bool make_view(Eval *ev, const char *function, View *view)
{
    const Builder *builder = view->builder = builder_for(ev, function);
    if (!builder)
        return false;
    bool is_finalizer = builder->macro && builder->macro->is_finalizer;
    view->target_count = is_finalizer ? builder->finalized_count : builder->targets.count;
    return is_finalizer || macro_check_outside(ev, builder, function);
}

static bool existing_rules(Eval *ev, UNUSED Value self, UNUSED const Value *args, Value *result)
{
    View *view = heap_new(eval_heap(ev), &view_type, sizeof *view);
    *result = value_object(view);
    return make_view(ev, "existing_rules", view);
}

static bool existing_rule(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    View view = {0};
    if (!make_view(ev, "existing_rule", &view))
        return false;
    const Target *rule = find_rule(&view, args[0]);
    *result = rule ? describe_rule(eval_heap(ev), rule) : VALUE_NONE;
    return true;
}

static bool package_name(Eval *ev, UNUSED Value self, UNUSED const Value *args, Value *result)
{
    Builder *builder = builder_for(ev, "package_name");
    if (builder)
        *result = string_of_sym(builder->package->id.path);
    return builder != NULL;
}

static bool repo_name(Eval *ev, UNUSED Value self, UNUSED const Value *args, Value *result)
{
    Builder *builder = builder_for(ev, "repo_name");
    if (builder)
        *result = string_of_sym(builder->package->id.repo);
    return builder != NULL;
}

static bool repository_name(Eval *ev, UNUSED Value self, UNUSED const Value *args, Value *result)
{
    Builder *builder = builder_for(ev, "repository_name");
    Heap *heap = eval_heap(ev);
    if (builder)
        *result = string_new(
            heap, str_concat(heap_arena(heap), STR("@"), sym_str(builder->package->id.repo)));
    return builder != NULL;
}

static bool package_relative_label(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Builder *builder = builder_for(ev, "package_relative_label");
    if (!builder)
        return false;
    Label label;
    if (!value_as_label(args[0], &label) && !label_read(builder->base.task, &builder->reader,
                                                        string_str(args[0]), &label, eval_diag(ev)))
        return false;
    *result = label_value(label);
    return true;
}

static bool package_default_visibility(Eval *ev, UNUSED Value self, UNUSED const Value *args,
                                       Value *result)
{
    Builder *builder = builder_for(ev, "package_default_visibility");
    if (builder)
        *result =
            visibility_with(builder->package->defaults[COMMON_VISIBILITY], builder->package->id);
    return builder != NULL;
}

static bool module_fact(Eval *ev, const char *function, bool wants_version, Value *result)
{
    Builder *builder = builder_for(ev, function);
    if (!builder)
        return false;
    Task *task = builder->base.task;
    const RepoHooks *hooks = task_repo_hooks(task);
    Str name = {0}, version = {0};
    if (hooks->module_of &&
        !hooks->module_of(task, builder->package->id.repo, &name, &version, eval_diag(ev)))
        return false;
    *result = name.len ? string_new(eval_heap(ev), wants_version ? version : name) : VALUE_NONE;
    return true;
}

static bool module_name(Eval *ev, UNUSED Value self, UNUSED const Value *args, Value *result)
{
    return module_fact(ev, "module_name", false, result);
}

static bool module_version(Eval *ev, UNUSED Value self, UNUSED const Value *args, Value *result)
{
    return module_fact(ev, "module_version", true, result);
}

static const Builtin builtins[] = {
    {"existing_rule", existing_rule, (const Param[]){{"name", T_STRING, P_REQUIRED}, {0}}},
    {"existing_rules", existing_rules},
    {"package_default_visibility", package_default_visibility, NULL, ERA_SYMBOLIC_MACROS},
    {"package_name", package_name},
    {"repo_name", repo_name},
    {"repository_name", repository_name},
    {"package_relative_label", package_relative_label,
     (const Param[]){{"input", T_STRING, P_REQUIRED, &label_type}, {0}}},
    {"module_name", module_name},
    {"module_version", module_version},
    {0},
};

void inquiries_install(Loader *loader)
{
    loader_add_package_functions(loader, builtins);
}
