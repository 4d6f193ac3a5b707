/* The functions that look at targets one by one. */
#include "analysis/analysis.h"
#include "analysis/suites.h"
#include "load/load.h"
#include "query/describe.h"
#include "query/functions.h"
#include "query/labels.h"

/* Sets `keep` if the node belongs in the result. What it puts in `scratch` is then dropped. */
typedef bool (*Test)(Query *query, const QueryArgs *args, const QueryNode *node, Arena *scratch,
                     bool *keep, Diag *err);

static bool keep_where(Query *query, const QueryArgs *args, NodeList nodes, Test test, NodeSet *out,
                       Diag *err)
{
    Arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < nodes.count; i++) {
        bool keep = false;
        ok = test(query, args, nodes.items[i], &scratch, &keep, err);
        if (keep)
            node_set_add(out, nodes.items[i]);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return ok;
}

static bool kind(Query *query, const QueryArgs *args, NodeSet *out, UNUSED Diag *err)
{
    for (size_t i = 0; i < args->sets[0].count; i++) {
        if (regex_matches(args->regex, describe_kind(query->arena, args->sets[0].items[i]->target)))
            node_set_add(out, args->sets[0].items[i]);
    }
    return true;
}

static bool filter(UNUSED Query *query, const QueryArgs *args, NodeSet *out, UNUSED Diag *err)
{
    for (size_t i = 0; i < args->sets[0].count; i++) {
        if (regex_matches(args->regex, label_str(args->sets[0].items[i]->target->label)))
            node_set_add(out, args->sets[0].items[i]);
    }
    return true;
}

/* Bazel's queries spell the private attribute `_x` as `$x`. */
static size_t find_attr(Arena *arena, const Target *target, Str name)
{
    if (str_drop_prefix(&name, STR("$")))
        name = str_concat(arena, STR("_"), name);
    return target->kind == TARGET_RULE ? rule_class_find_attr(target->rule_class, sym_intern(name))
                                       : NO_ATTR;
}

static bool has_attr_value(Query *query, const QueryArgs *args, const QueryNode *node,
                           Arena *scratch, bool *keep, Diag *err)
{
    size_t index = find_attr(scratch, node->target, args->words.items[0]);
    StrList values = {0};
    if (index != NO_ATTR && !describe_attr_values(query, scratch, node, index, &values, err))
        return false;
    for (size_t i = 0; !*keep && i < values.count; i++)
        *keep = regex_matches(args->regex, values.items[i]);
    return true;
}

static bool attr(Query *query, const QueryArgs *args, NodeSet *out, Diag *err)
{
    return keep_where(query, args, args->sets[0], has_attr_value, out, err);
}

static bool is_visible_to_all(Query *query, const QueryArgs *args, const QueryNode *node,
                              UNUSED Arena *scratch, bool *keep, Diag *err)
{
    *keep = true;
    for (size_t i = 0; *keep && i < args->sets[0].count; i++) {
        PackageId from = label_package(args->sets[0].items[i]->target->label);
        if (!load_is_visible(query->task, node->target, from, keep, err))
            return false;
    }
    return true;
}

static bool visible(Query *query, const QueryArgs *args, NodeSet *out, Diag *err)
{
    return keep_where(query, args, args->sets[1], is_visible_to_all, out, err);
}

/* The dependencies of a configured node that have one of the labels. */
static bool configured_labels(Query *query, QueryNode *node, Labels labels, NodeList *out,
                              Diag *err)
{
    IntMap wanted = {0};
    for (size_t i = 0; i < labels.count; i++)
        int_map_add(query->arena, &wanted, labels.items[i].id);
    if (!query_expand(query, node, err))
        return false;
    for (size_t i = 0; i < node->deps.count; i++) {
        if (int_map_find(&wanted, node->deps.items[i]->target->label.id))
            vec_push(query->arena, out, node->deps.items[i]);
    }
    return true;
}

static bool labels(Query *query, const QueryArgs *args, NodeSet *out, Diag *err)
{
    NodeList found = {0};
    for (size_t i = 0; i < args->sets[0].count; i++) {
        QueryNode *node = args->sets[0].items[i];
        size_t index = find_attr(query->arena, node->target, args->words.items[0]);
        Labels named = {0};
        if (index == NO_ATTR)
            continue;
        if (index == node->target->rule_class->common[COMMON_VISIBILITY])
            labels_of_groups(query, node->target, &named);
        else
            labels_of_value(query->arena, node_attr(node, index), &named);
        if (node->inspection ? !configured_labels(query, node, named, &found, err)
                             : !labels_to_nodes(query, node->target, named, &found, err))
            return false;
    }
    *out = node_set_of(query->arena, found);
    return true;
}

static bool tests(Query *query, const QueryArgs *args, NodeSet *out, Diag *err)
{
    TargetList found = {0};
    for (size_t i = 0; i < args->sets[0].count; i++) {
        const Target *target = args->sets[0].items[i]->target;
        if (target_is_test(target))
            vec_push(query->arena, &found, target);
        else if (target_is_suite(target) &&
                 !suite_expand(query->task, query->arena, target, &found, err) &&
                 !query_tolerate(query, err))
            return false;
    }
    for (size_t i = 0; i < found.count; i++)
        node_set_add(out, query_node(query, found.items[i], 0));
    return true;
}

static bool some(UNUSED Query *query, const QueryArgs *args, NodeSet *out, Diag *err)
{
    size_t count = MIN(args->number == SIZE_MAX ? 1 : args->number, args->sets[0].count);
    for (size_t i = 0; i < count; i++)
        node_set_add(out, args->sets[0].items[i]);
    return count > 0 || diag_set(err, "query-empty", NO_LOC, "some() has no target to choose from");
}

static bool config(Query *query, const QueryArgs *args, NodeSet *out, Diag *err)
{
    Str name = args->words.items[0];
    const Config *top = analysis_top_config(query->task, err);
    if (!top)
        return false;
    Str prefix = str_is(name, "target") ? config_checksum(top) : name;
    for (size_t i = 0; i < args->sets[0].count; i++) {
        const Config *own = args->sets[0].items[i]->inspection->config;
        if (own ? str_starts_with(config_checksum(own), prefix)
                : str_is(name, "null") || str_is(name, "target"))
            node_set_add(out, args->sets[0].items[i]);
    }
    return out->nodes.count > 0 ||
           diag_set(err, "query-empty", NO_LOC,
                    "no target of config() has the configuration '" STR_FMT
                    "', which is `target`, `null` or the start of a checksum",
                    STR_ARG(name));
}

/* ---- BUILD and .bzl files ---- */

/* Appends all .bzl files that the package loads, directly or not, unless `seen` has them. */
static bool add_loads(Query *query, const Package *package, IntMap *seen, Labels *out, Diag *err)
{
    VEC(const BzlFile *) pending = {0};
    for (size_t i = 0; i < package->loads.count; i++) {
        const BzlFile *file = load_bzl(query->task, package->loads.items[i], err);
        if (!file)
            return false;
        vec_push(query->arena, &pending, file);
    }
    while (pending.count > 0) {
        const BzlFile *file = vec_pop(&pending);
        if (!int_map_add(query->arena, seen, file->label.id))
            continue;
        vec_push(query->arena, out, file->label);
        for (size_t i = 0; i < file->loads.count; i++)
            vec_push(query->arena, &pending, file->loads.items[i]);
    }
    return true;
}

/* A .bzl file need not be a target of its package, so one is made up for it. */
static QueryNode *file_node(Query *query, const Package *package, Label label)
{
    const Target *declared = package_find_target(package, label_name(label));
    if (declared)
        return query_node(query, declared, 0);
    Target *file = ARENA_NEW(query->arena, Target);
    *file = (Target){
        .kind = TARGET_SOURCE_FILE, .label = label, .package = package, .visibility = list_empty()};
    return query_node(query, file, 0);
}

static bool add_files(Query *query, NodeList nodes, bool with_build_files, NodeSet *out, Diag *err)
{
    IntMap seen = {0};
    Labels files = {0};
    for (size_t i = 0; i < nodes.count; i++) {
        const Package *package = nodes.items[i]->target->package;
        if (!int_map_add(query->arena, &seen, package->build_file.id))
            continue;
        if (with_build_files)
            node_set_add(out, file_node(query, package, package->build_file));
        if (!add_loads(query, package, &seen, &files, err))
            return false;
    }
    for (size_t i = 0; i < files.count; i++) {
        const Package *package = load_package(query->task, label_package(files.items[i]), err);
        if (!package && !query_tolerate(query, err))
            return false;
        if (package)
            node_set_add(out, file_node(query, package, files.items[i]));
        if (package && with_build_files)
            node_set_add(out, file_node(query, package, package->build_file));
    }
    return true;
}

static bool buildfiles(Query *query, const QueryArgs *args, NodeSet *out, Diag *err)
{
    return add_files(query, args->sets[0], true, out, err);
}

static bool loadfiles(Query *query, const QueryArgs *args, NodeSet *out, Diag *err)
{
    return add_files(query, args->sets[0], false, out, err);
}

static bool rbuildfiles(Query *query, const QueryArgs *args, NodeSet *out, Diag *err)
{
    NodeList universe;
    if (!query_universe(query, &universe, err))
        return false;
    IntMap packages = {0};
    for (size_t i = 0; i < universe.count; i++) {
        const Package *package = universe.items[i]->target->package;
        if (!int_map_add(query->arena, &packages, pointer_key(package)))
            continue;
        Labels files = {0};
        vec_push(query->arena, &files, package->build_file);
        if (!add_loads(query, package, &(IntMap){0}, &files, err))
            return false;
        for (size_t j = 0; j < files.count; j++) {
            if (str_list_has(args->words, label_exec_path(query->arena, files.items[j])))
                node_set_add(out, file_node(query, package, package->build_file));
        }
    }
    return true;
}

const QueryFunction target_functions[] = {
    {"kind", "re", "PATTERN, TARGETS", kind},
    {"filter", "re", "PATTERN, TARGETS", filter},
    {"attr", "wre", "NAME, PATTERN, TARGETS", attr},
    {"labels", "we", "ATTRIBUTE, TARGETS", labels},
    {"some", "en", "TARGETS[, COUNT]", some},
    {"config", "ew", "TARGETS, CONFIGURATION", config, &configured_graph},
    {"visible", "ee", "FROM, TARGETS", visible, &loaded_graph},
    {"tests", "e", "TARGETS", tests, &loaded_graph},
    {"buildfiles", "e", "TARGETS", buildfiles, &loaded_graph},
    {"loadfiles", "e", "TARGETS", loadfiles, &loaded_graph},
    {"rbuildfiles", "w*", "PATH, ...", rbuildfiles, &loaded_graph},
    {0},
};
