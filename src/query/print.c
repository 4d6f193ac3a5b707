#include "query/print.h"

#include "analysis/rule/output_groups.h"
#include "analysis/rule/providers.h"
#include "query/describe.h"
#include "starlark/depset.h"

Str print_node_name(const Query *query, const QueryNode *node)
{
    Str label = describe_label(query, node->target->label);
    if (!node->inspection)
        return label;
    const Config *config = node->inspection->config;
    return str_format(query->arena, "%s (%.7s)", label.ptr,
                      config ? config_checksum(config).ptr : "null");
}

static bool print_lines(Query *query, NodeList nodes, bool with_kind, bool with_location, Buf *out)
{
    for (size_t i = 0; i < nodes.count; i++) {
        const Target *target = nodes.items[i]->target;
        if (with_location)
            buf_format(out, "%s: ", describe_location(query->arena, target).ptr);
        if (with_kind)
            buf_format(out, "%s ", describe_kind(query->arena, target).ptr);
        buf_format(out, "%s\n", print_node_name(query, nodes.items[i]).ptr);
    }
    return true;
}

static bool print_label(Query *query, NodeList nodes, Buf *out, UNUSED Diag *err)
{
    return print_lines(query, nodes, false, false, out);
}

static bool print_label_kind(Query *query, NodeList nodes, Buf *out, UNUSED Diag *err)
{
    return print_lines(query, nodes, true, false, out);
}

static bool print_location(Query *query, NodeList nodes, Buf *out, UNUSED Diag *err)
{
    return print_lines(query, nodes, true, true, out);
}

static void print_unique(Arena *arena, StrList lines, Buf *out)
{
    StrMap seen = {0};
    for (size_t i = 0; i < lines.count; i++) {
        if (str_map_add(arena, &seen, lines.items[i]))
            buf_format(out, STR_FMT "\n", STR_ARG(lines.items[i]));
    }
}

static bool print_package(Query *query, NodeList nodes, Buf *out, UNUSED Diag *err)
{
    StrList names = {0};
    for (size_t i = 0; i < nodes.count; i++) {
        Str name, rest;
        str_cut(describe_label(query, nodes.items[i]->target->label), ':', &name, &rest);
        str_drop_prefix(&name, STR("//"));
        vec_push(query->arena, &names, name);
    }
    str_list_sort(&names);
    print_unique(query->arena, names, out);
    return true;
}

static void add_paths(Arena *arena, Value set, StrList *paths)
{
    ValueList files = value_is_set(set) ? depset_flatten(arena, set) : (ValueList){0};
    for (size_t i = 0; i < files.count; i++)
        vec_push(arena, paths, file_path(value_as_file(files.items[i])));
}

/* As in a build's summary, groups that start with `_` are not shown. */
static bool print_files(Query *query, NodeList nodes, Buf *out, UNUSED Diag *err)
{
    Arena *arena = query->arena;
    StrList paths = {0}, groups = output_groups_choose(arena, query->options.output_groups);
    for (size_t i = 0; i < nodes.count; i++) {
        const Configured *target = nodes.items[i]->inspection->configured;
        for (size_t j = 0; j < groups.count; j++) {
            if (str_is(groups.items[j], "default"))
                add_paths(arena, target->files, &paths);
            if (!str_starts_with(groups.items[j], STR("_")))
                add_paths(arena, configured_output_group(target, sym_intern(groups.items[j])),
                          &paths);
        }
    }
    print_unique(arena, paths, out);
    return true;
}

static void print_attr(const Query *query, const QueryNode *rule, size_t index, Buf *out)
{
    Value value = node_attr(rule, index);
    if (!attr_is_specified(rule->target, index) || value_is_none(value))
        return;
    buf_format(out, "  %s = ", sym_cstr(rule->target->rule_class->attrs[index].name));
    describe_as_starlark(query, value, out);
    buf_add(out, STR(",\n"));
}

/* As in Bazel, the common attributes come first. */
static void print_rule(const Query *query, const QueryNode *rule, Buf *out)
{
    const RuleClass *rule_class = rule->target->rule_class;
    buf_format(out, "# %s\n%s(\n", describe_location(query->arena, rule->target).ptr,
               sym_cstr(rule_class->name));
    for (size_t i = 0; i < rule_class->attr_count; i++)
        print_attr(query, rule, (i + rule_class->own_attr_count) % rule_class->attr_count, out);
    buf_add(out, STR(")\n\n"));
}

static bool print_build(Query *query, NodeList nodes, Buf *out, Diag *err)
{
    NodeSet printed = {.arena = query->arena};
    for (size_t i = 0; i < nodes.count; i++) {
        QueryNode *node = nodes.items[i];
        if (node->target->kind == TARGET_OUTPUT_FILE) {
            if (!query_expand(query, node, err))
                return false;
            node = node->deps.items[0]; /* its rule */
        }
        if (node->target->kind == TARGET_RULE && node_set_add(&printed, node))
            print_rule(query, node, out);
    }
    return true;
}

const QueryFormat *query_format(const Query *query, Str name, Diag *err)
{
    static const QueryFormat formats[] = {
        {"label", print_label},
        {"label_kind", print_label_kind},
        {"build", print_build},
        {"graph", print_graph},
        {"location", print_location, &loaded_graph},
        {"package", print_package, &loaded_graph},
        {"minrank", print_minrank, &loaded_graph},
        {"maxrank", print_maxrank, &loaded_graph},
        {"streamed_jsonproto", print_json_lines, &loaded_graph},
        {"files", print_files, &configured_graph},
        {"starlark", print_with_starlark, &configured_graph},
    };
    StrList names = {0};
    for (size_t i = 0; i < ARRAY_LEN(formats); i++) {
        if (formats[i].only && formats[i].only != query->graph)
            continue;
        if (str_is(name, formats[i].name))
            return &formats[i];
        vec_push(query->arena, &names, str_from(formats[i].name));
    }
    diag_usage(err, "bad-flag-value", NO_LOC,
               "--output=" STR_FMT " is not supported here; the formats are %s", STR_ARG(name),
               str_join(query->arena, names, STR(", ")).ptr);
    diag_suggest_nearest(err, name, names);
    return NULL;
}
