/* --output=streamed_jsonproto: one Target message of Bazel's build.proto a line. */
#include "base/json.h"
#include "load/label_value.h"
#include "load/visibility.h"
#include "query/describe.h"
#include "query/labels.h"
#include "query/print.h"

#include <stdlib.h>

static const struct {
    const char *type, *field;
} attr_forms[] = {
    [ATTR_BOOL] = {"BOOLEAN", "booleanValue"},
    [ATTR_INT] = {"INTEGER", "intValue"},
    [ATTR_INT_LIST] = {"INTEGER_LIST", "intListValue"},
    [ATTR_STRING] = {"STRING", "stringValue"},
    [ATTR_STRING_LIST] = {"STRING_LIST", "stringListValue"},
    [ATTR_STRING_DICT] = {"STRING_DICT", "stringDictValue"},
    [ATTR_STRING_LIST_DICT] = {"STRING_LIST_DICT", "stringListDictValue"},
    [ATTR_LABEL] = {"LABEL", "stringValue"},
    [ATTR_LABEL_LIST] = {"LABEL_LIST", "stringListValue"},
    [ATTR_LABEL_KEYED_STRING_DICT] = {"LABEL_KEYED_STRING_DICT", "labelKeyedStringDictValue"},
    [ATTR_STRING_KEYED_LABEL_DICT] = {"LABEL_DICT_UNARY", "labelDictUnaryValue"},
    [ATTR_OUTPUT] = {"OUTPUT", "stringValue"},
    [ATTR_OUTPUT_LIST] = {"OUTPUT_LIST", "stringListValue"},
};

static json_t *value_json(const Query *query, Value value)
{
    Label label;
    int64_t number;
    if (value_as_label(value, &label))
        return json_text(describe_label(query, label));
    if (value_is_string(value))
        return json_text(string_str(value));
    if (value_has_type(value, T_BOOL))
        return json_boolean(value_truth(value));
    if (value_as_int(value, &number))
        return json_integer(number);

    json_t *array = json_array();
    Value key, item;
    bool is_dict = value_has_type(value, T_DICT);
    for (size_t at = 0; is_dict && dict_next(value, &at, &key, &item);)
        json_array_append_new(array, json_pack("{soso}", "key", value_json(query, key), "value",
                                               value_json(query, item)));
    for (size_t i = 0; !is_dict && i < sequence_items(value).count; i++)
        json_array_append_new(array, value_json(query, sequence_items(value).items[i]));
    return array;
}

/* As protocol buffers print it, an empty repeated field is left out. */
static void set_field(json_t *object, const char *name, json_t *value)
{
    if (json_is_array(value) && json_array_size(value) == 0)
        json_decref(value);
    else
        json_object_set_new(object, name, value);
}

static void gather(const Query *query, Value value, json_t *all)
{
    if (!value_has_type(value, T_SEQUENCE | T_DICT))
        return;
    json_t *items = value_json(query, value);
    json_array_extend(all, items);
    json_decref(items);
}

/* A list or dict under select() has the members of all its branches; anything else has no value. */
static json_t *select_json(const Query *query, const Select *select)
{
    json_t *all = json_array();
    for (size_t i = 0; i < select->count; i++) {
        Value key, branch;
        if (value_is_set(select->parts[i].plain))
            gather(query, select->parts[i].plain, all);
        for (size_t at = 0; dict_next(select->parts[i].branches, &at, &key, &branch);)
            gather(query, branch, all);
    }
    return all;
}

static json_t *attr_json(const Query *query, const QueryNode *rule, Str name, size_t index)
{
    const Attr *attr = &rule->target->rule_class->attrs[index];
    json_t *object =
        json_pack("{soss}", "name", json_text(name), "type", attr_forms[attr->type].type);
    Value value = node_attr(rule, index);
    const Select *select = value_as(value, &select_type);
    if (value_is_given(value))
        set_field(object, attr_forms[attr->type].field,
                  select ? select_json(query, select) : value_json(query, value));
    if (value_has_type(value, T_BOOL)) {
        set_field(object, "intValue", json_integer(value_truth(value)));
        set_field(object, "stringValue", json_string(value_truth(value) ? "true" : "false"));
    }
    set_field(object, "explicitlySpecified", json_boolean(attr_is_specified(rule->target, index)));
    return object;
}

typedef struct {
    Str name; /* first, so that these sort as strings do */
    size_t index;
} NamedAttr;

static int compare_names(const void *a, const void *b)
{
    return str_compare(*(const Str *)a, *(const Str *)b);
}

static json_t *attrs_json(const Query *query, const QueryNode *rule)
{
    const RuleClass *rule_class = rule->target->rule_class;
    NamedAttr *attrs = ARENA_ARRAY(query->arena, NamedAttr, rule_class->attr_count);
    for (size_t i = 0; i < rule_class->attr_count; i++) {
        Str name = sym_str(rule_class->attrs[i].name);
        bool is_private = str_drop_prefix(&name, STR("_"));
        attrs[i] = (NamedAttr){is_private ? str_concat(query->arena, STR("$"), name) : name, i};
    }
    qsort(attrs, rule_class->attr_count, sizeof *attrs, compare_names);
    json_t *array = json_array();
    for (size_t i = 0; i < rule_class->attr_count; i++)
        json_array_append_new(array, attr_json(query, rule, attrs[i].name, attrs[i].index));
    return array;
}

static int compare_labels(const void *a, const void *b)
{
    return label_compare(*(const Label *)a, *(const Label *)b);
}

static json_t *inputs_json(const Query *query, const Target *rule)
{
    Query without_groups = *query;
    without_groups.options.nodep_deps = false;
    Labels labels = {0};
    labels_of_dependencies(&without_groups, rule, &labels);
    if (labels.count > 1)
        qsort(labels.items, labels.count, sizeof *labels.items, compare_labels);
    json_t *array = json_array();
    for (size_t i = 0; i < labels.count; i++) {
        if (i == 0 || !label_equal(labels.items[i], labels.items[i - 1]))
            json_array_append_new(array, value_json(query, label_value(labels.items[i])));
    }
    return array;
}

static void fill_rule(const Query *query, const QueryNode *node, json_t *object)
{
    const Target *rule = node->target;
    json_t *outputs = json_array();
    for (size_t i = 0; i < rule->outputs.count; i++)
        json_array_append_new(outputs,
                              value_json(query, label_value(rule->outputs.items[i].file->label)));
    set_field(object, "ruleClass", json_text(sym_str(rule->rule_class->name)));
    set_field(object, "attribute", attrs_json(query, node));
    set_field(object, "ruleInput", inputs_json(query, rule));
    set_field(object, "ruleOutput", outputs);
}

static void fill_source_file(const Query *query, const QueryNode *node, json_t *object)
{
    set_field(object, "visibilityLabel", value_json(query, node->target->visibility));
}

static void fill_output_file(const Query *query, const QueryNode *node, json_t *object)
{
    set_field(object, "generatingRule",
              value_json(query, label_value(node->target->generator->label)));
}

static Str spec_text(const Query *query, PackageSpec spec)
{
    if (spec.form == SPEC_NONE || spec.form == SPEC_ALL)
        return spec.form == SPEC_ALL ? STR("public") : STR("private");
    Str package, name;
    str_cut(describe_label(query, label_make(spec.package, SYM("all"))), ':', &package, &name);
    const char *tail = spec.form == SPEC_PACKAGE ? "" : spec.package.path.id ? "/..." : "...";
    return str_format(query->arena, "%s" STR_FMT "%s", spec.is_negative ? "-" : "",
                      STR_ARG(package), tail);
}

static void fill_package_group(const Query *query, const QueryNode *node, json_t *object)
{
    const PackageGroup *group = node->target->package_group;
    json_t *packages = json_array();
    for (size_t i = 0; i < group->specs.count; i++)
        json_array_append_new(packages, json_text(spec_text(query, group->specs.items[i])));
    set_field(object, "containedPackage", packages);
    if (value_is_given(group->includes))
        set_field(object, "includedPackageGroup", value_json(query, group->includes));
}

bool print_json_lines(Query *query, NodeList nodes, Buf *out, Diag *err)
{
    static const struct {
        const char *type, *field;
        void (*fill)(const Query *query, const QueryNode *node, json_t *object);
    } forms[] = {
        [TARGET_RULE] = {"RULE", "rule", fill_rule},
        [TARGET_SOURCE_FILE] = {"SOURCE_FILE", "sourceFile", fill_source_file},
        [TARGET_OUTPUT_FILE] = {"GENERATED_FILE", "generatedFile", fill_output_file},
        [TARGET_PACKAGE_GROUP] = {"PACKAGE_GROUP", "packageGroup", fill_package_group},
    };
    for (size_t i = 0; i < nodes.count; i++) {
        const Target *target = nodes.items[i]->target;
        json_t *object = json_pack("{so}", "name", value_json(query, label_value(target->label)));
        if (target->kind != TARGET_PACKAGE_GROUP)
            set_field(object, "location", json_text(describe_location(query->arena, target)));
        forms[target->kind].fill(query, nodes.items[i], object);
        json_t *line = json_pack("{ssso}", "type", forms[target->kind].type,
                                 forms[target->kind].field, object);
        if (!json_append(out, line, JSON_COMPACT, err))
            return diag_note(err, target->loc, "in %s", label_cstr(target->label));
    }
    return true;
}
