/* What may be wrong with the selected versions. */
#include "repo/module/graph.h"
#include "repo/module/version.h"
#include "repo/settings.h"

/* As a flag with the choices off, warning and error says. */
static bool raise_as(Task *task, FlagId flag, const Diag *fault, Diag *err)
{
    Str mode = options_string(task_options(task), flag);
    if (str_is(mode, "error")) {
        *err = *fault;
        return false;
    }
    if (str_is(mode, "warning"))
        report_diag(SEVERITY_WARNING, fault);
    return true;
}

static bool check_direct_deps(Task *task, const ModNode *root, Diag *err)
{
    for (size_t i = 0; i < root->edges.count; i++) {
        const ModEdge *edge = &root->edges.items[i];
        if (edge->chosen == edge->asked || edge->chosen->is_stand_in)
            continue;
        Diag fault = {0};
        diag_set(&fault, "version-raised", edge->dep->loc,
                 "this asks for version %s of '%s', but %s is selected",
                 edge->asked->entry.version.ptr, sym_cstr(edge->dep->name),
                 edge->chosen->entry.version.ptr);
        diag_fix(&fault, "write that version here, or pass --check_direct_dependencies=off");
        if (!raise_as(task, FLAG_CHECK_DIRECT_DEPENDENCIES, &fault, err))
            return false;
    }
    return true;
}

/* A graph with stand-ins may hide the module, and a flag may be meant for many workspaces. */
static bool check_overrides_are_used(Task *task, const ModGraph *graph, Diag *err)
{
    const ModFile *root = graph->found.items[0]->file;
    StrList names = {0};
    for (size_t i = 1; i < graph->found.count; i++)
        vec_push(task_arena(task), &names, sym_str(graph->found.items[i]->entry.name));
    for (size_t i = 0; graph->is_whole && i < root->overrides.count; i++) {
        const ModOverride *override = &root->overrides.items[i];
        Str name = sym_str(override->module);
        if (str_list_has(names, name) ||
            settings_repo_path(task, task_arena(task), FLAG_OVERRIDE_MODULE, override->module).len)
            continue;
        diag_set(err, "no-such-module", override->loc,
                 "this overrides '%s', which no module depends on", name.ptr);
        diag_fix(err, "remove the override, or add a bazel_dep");
        return diag_suggest_nearest(err, name, names);
    }
    return true;
}

/* ---- bazel_compatibility ---- */

static const struct {
    const char *sign;
    bool below, equal, above;
} bounds[] = {
    {">=", false, true, true}, {"<=", true, true, false}, {">", false, false, true},
    {"<", true, false, false}, {"-", true, false, true},
};

static bool meets_bound(Str version, Str bound, bool *meets, Diag *err)
{
    for (size_t i = 0; i < ARRAY_LEN(bounds); i++) {
        Str limit = bound;
        if (!str_drop_prefix(&limit, str_from(bounds[i].sign)) || !limit.len)
            continue;
        if (!mod_version_parse(limit, &limit, err))
            return false;
        int order = mod_version_compare(version, limit);
        *meets = (order < 0 && bounds[i].below) || (order == 0 && bounds[i].equal) ||
                 (order > 0 && bounds[i].above);
        return true;
    }
    diag_set(err, "bad-module-version", NO_LOC, "'%s' is not a bound on Bazel's version",
             bound.ptr);
    return diag_fix(err, "write one of >=, <=, >, < and - before a version, as in \">=7.0.0\"");
}

static bool check_compatibility(Task *task, const ModNode *node, Diag *err)
{
    StrList list = node->file->bazel_compatibility;
    Str version = era_version(task_arena(task), options_era(task_options(task)));
    for (size_t i = 0; i < list.count; i++) {
        bool meets = true;
        if (!meets_bound(version, list.items[i], &meets, err))
            return diag_locate(err, node->file->loc);
        if (meets)
            continue;
        Diag fault = {0};
        diag_set(&fault, "bazel-incompatible", node->file->loc,
                 "%s needs Bazel %s, and Thyme acts as %s",
                 mod_node_str(task_arena(task), node).ptr, list.items[i].ptr, version.ptr);
        diag_fix(&fault, "put a version that fits in .bazelversion, or pass "
                         "--check_bazel_compatibility=warning");
        return raise_as(task, FLAG_CHECK_BAZEL_COMPATIBILITY, &fault, err);
    }
    return true;
}

/* ---- Yanked versions ---- */

typedef struct {
    Str reason;
} Yanked;

/* The key's `config` is the Sym of the name, `extra` of the version, and `label` has the registry
 * as its name. As nodes, the registries' answers are awaited side by side. */
static const void *compute_yanked(Task *task, NodeKey key, Diag *err)
{
    RegistryEntry entry = {sym_str(label_name(key.label)), {key.config}, sym_str((Sym){key.extra})};
    Yanked *yanked = ARENA_NEW(arena_forever(), Yanked);
    return registry_yanked(task, &entry, &yanked->reason, err) ? yanked : NULL;
}

static void describe_yanked(NodeKey key, Buf *out)
{
    buf_format(out, "the metadata of %s", sym_cstr((Sym){key.config}));
}

static const NodeKind yanked_kind = {compute_yanked, describe_yanked};

static NodeKey yanked_key(const ModNode *node)
{
    PackageId top = {0};
    return (NodeKey){&yanked_kind, label_make(top, sym_intern(node->entry.registry)),
                     node->entry.name.id, sym_intern(node->entry.version).id};
}

static bool lists(Str list, Str key)
{
    for (Str item; str_next(&list, ',', &item);)
        if (str_is(item, "all") || str_equal(item, key))
            return true;
    return false;
}

static bool may_be_yanked(Task *task, const ModNode *node)
{
    Arena *arena = task_arena(task);
    Str key = mod_node_str(arena, node), variable = {0};
    StrList flags = options_list(task_options(task), FLAG_ALLOW_YANKED_VERSIONS);
    return !node->entry.registry.len || lists(str_join(arena, flags, STR(",")), key) ||
           (task_getenv(task, STR("BZLMOD_ALLOW_YANKED_VERSIONS"), &variable) &&
            lists(variable, key));
}

static bool check_not_yanked(Task *task, const ModNode *node, Diag *err)
{
    const char *key = mod_node_str(task_arena(task), node).ptr;
    const Yanked *yanked = graph_get(task, yanked_key(node), err);
    if (!yanked)
        return diag_note(err, NO_LOC,
                         "while asking whether %s is yanked, which "
                         "--allow_yanked_versions=all leaves out",
                         key);
    if (!yanked->reason.ptr)
        return true;
    diag_set(err, "version-yanked", NO_LOC, "the registry has yanked %s: %s", key,
             yanked->reason.ptr);
    return diag_fix(err, "depend on a later version, or pass --allow_yanked_versions=%s", key);
}

bool mod_check(Task *task, const ModGraph *graph, Diag *err)
{
    ModNodeList nodes = graph->selected;
    for (size_t i = 0; i < nodes.count; i++)
        if (!may_be_yanked(task, nodes.items[i]))
            graph_request(task, yanked_key(nodes.items[i]));
    for (size_t i = 0; i < nodes.count; i++) {
        const ModNode *node = nodes.items[i];
        if (!check_compatibility(task, node, err) ||
            (!may_be_yanked(task, node) && !check_not_yanked(task, node, err)))
            return false;
    }
    return check_overrides_are_used(task, graph, err) &&
           check_direct_deps(task, nodes.items[0], err);
}
