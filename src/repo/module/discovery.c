/* Reading the file of every version that the root module leads to. */
#include "base/path.h"
#include "net/download.h"
#include "net/url.h"
#include "repo/fetch.h"
#include "repo/module/graph.h"
#include "repo/module/names.h"
#include "repo/overlay.h"

/* ---- One version's file. The key's `config` is the Sym of the name, `extra` of the version. ----
 */

typedef struct {
    const ModFile *file; /* NULL if no registry has it */
    Str registry;
} Lookup;

static ModFile *stand_in(Sym name, Str version)
{
    ModFile *file = ARENA_NEW(arena_forever(), ModFile);
    *file = (ModFile){.name = name, .version = version, .repo_name = sym_str(name)};
    return file;
}

static const ModFile *read_implicit(Task *task, Sym name, Diag *err)
{
    ModText text = {0};
    if (!overlay_exists(name))
        return stand_in(name, STR(""));
    if (!overlay_read(task, name, STR("MODULE.bazel"), &text.path, &text.text, err))
        return NULL;
    return mod_file_evaluate(task, &text, err);
}

static const ModFile *read_source(Task *task, const ModOverride *override, Diag *err)
{
    ModText text = {.folder = override->folder};
    Sym repo = mod_repo_name(task, override->module, STR(""));
    if (!text.folder.len && !repo_fetch(task, repo, STR("MODULE.bazel"), &text.folder, err))
        return NULL;
    text.path = path_join(task_arena(task), text.folder, STR("MODULE.bazel"));
    if (task_file_kind(task, text.path) != OS_KIND_FILE) {
        diag_set(err, "no-module-file", override->loc,
                 "the override of '%s' gives '" STR_FMT "', which has no MODULE.bazel",
                 sym_cstr(override->module), STR_ARG(text.folder));
        diag_fix(err, "check the path, or add that file with the line: module(name = \"%s\")",
                 sym_cstr(override->module));
        return NULL;
    }
    if (!task_read_file(task, task_arena(task), text.path, &text.text, err))
        return NULL;
    return mod_file_evaluate(task, &text, err);
}

static bool read_registries(Task *task, RegistryEntry entry, Str only, Lookup *lookup, Diag *err)
{
    Arena *arena = task_arena(task);
    StrList registries = registry_list(task, only);
    for (size_t i = 0; i < registries.count; i++) {
        entry.registry = registries.items[i];
        Str url = registry_entry_url(arena, &entry, STR("MODULE.bazel"));
        ModText text = {0};
        bool found;
        if (!registry_read(task, url, &text.text, &found, err))
            return false;
        if (!found)
            continue;
        if (!url_file_path(arena, url, &text.path))
            text.path = url_shown(arena, url);
        *lookup = (Lookup){mod_file_evaluate(task, &text, err), entry.registry};
        return lookup->file != NULL;
    }
    return true;
}

static bool check_identity(const ModFile *file, Sym name, Str version, Diag *err)
{
    if (!sym_equal(file->name, name))
        return diag_set(err, "wrong-module", file->loc,
                        "this should be the module '%s', but its name is '%s'", sym_cstr(name),
                        sym_cstr(file->name));
    return !version.len || str_equal(file->version, version) ||
           diag_set(err, "wrong-module", file->loc,
                    "this should be version %s of '%s', but its version is '%s'", version.ptr,
                    sym_cstr(name), file->version.ptr);
}

static const void *compute_lookup(Task *task, NodeKey key, Diag *err)
{
    RegistryEntry entry = {.name = {key.config}, .version = sym_str((Sym){key.extra})};
    const ModOverride *override = mod_find_override(mod_root_file(task, err), entry.name);
    Lookup *lookup = ARENA_NEW(arena_forever(), Lookup);
    bool ok;
    if (mod_is_implicit(entry.name))
        ok = (lookup->file = read_implicit(task, entry.name, err)) != NULL;
    else if (override && override->kind == OVERRIDE_SOURCE)
        ok = (lookup->file = read_source(task, override, err)) != NULL;
    else
        ok = read_registries(task, entry, override ? override->registry : STR(""), lookup, err);
    ok = ok && (!lookup->file || check_identity(lookup->file, entry.name, entry.version, err));
    return ok ? lookup : NULL;
}

static void describe_lookup(NodeKey key, Buf *out)
{
    buf_format(out, "the MODULE.bazel of %s", sym_cstr((Sym){key.config}));
}

static const NodeKind lookup_kind = {compute_lookup, describe_lookup};

/* ---- All of them ---- */

typedef struct {
    ModNode *from;
    const ModDep *dep;
} Request;

typedef VEC(Request) RequestList;

typedef struct {
    Task *task;
    const ModFile *root;
    ModGraph *graph;
    IntMap nodes; /* by name and version */
    IntMap names;
    RequestList queue;
    RequestList waiting; /* with no repo_name, for a module that nothing needs so far */
    RequestList unmet;   /* unless the graph is whole: those that only a registry can meet */
} Discovery;

typedef enum { FROM_ROOT, FROM_LOOKUP, FROM_STAND_IN, FROM_REGISTRY_ONLY } Way;

/* Gives the version that the overrides leave, and where its file comes from. */
static Way way_of(const Discovery *d, const ModDep *dep, NodeKey *key)
{
    const ModOverride *override = mod_find_override(d->root, dep->name);
    *key = (NodeKey){&lookup_kind, .config = dep->name.id};
    if (sym_equal(dep->name, d->root->name))
        return FROM_ROOT;
    if (mod_is_implicit(dep->name) || (override && override->kind == OVERRIDE_SOURCE))
        return FROM_LOOKUP;
    bool is_pinned = override && override->kind == OVERRIDE_SINGLE && override->versions.count;
    key->extra = sym_intern(is_pinned ? override->versions.items[0] : dep->version).id;
    if (d->graph->is_whole && key->extra)
        return FROM_LOOKUP;
    return overlay_exists(dep->name) ? FROM_STAND_IN : FROM_REGISTRY_ONLY;
}

static void enqueue(Discovery *d, ModNode *from, const ModDep *dep)
{
    NodeKey key;
    if (way_of(d, dep, &key) == FROM_LOOKUP)
        graph_request(d->task, key);
    vec_push(task_arena(d->task), &d->queue, (Request){from, dep});
}

static void enqueue_implicit(Discovery *d, ModNode *from, const char *name)
{
    ModDep *dep = ARENA_NEW(arena_forever(), ModDep);
    *dep = (ModDep){sym_intern(str_from(name)), STR(""), -1, str_from(name), from->file->loc};
    for (size_t i = 0; i < from->file->deps.count; i++)
        if (sym_equal(from->file->deps.items[i].name, dep->name))
            return;
    if (!sym_equal(from->entry.name, dep->name))
        enqueue(d, from, dep);
}

static ModNode *add_node(Discovery *d, ModNode value)
{
    ModNode *node = arena_copy(arena_forever(), &value, sizeof value);
    node->override = mod_find_override(d->root, node->entry.name);
    vec_push(arena_forever(), &d->graph->found, node);
    int_map_add(task_arena(d->task), &d->names, node->entry.name.id);
    for (size_t i = 0; i < node->file->deps.count; i++) {
        const ModDep *dep = &node->file->deps.items[i];
        if (dep->repo_name.len)
            enqueue(d, node, dep);
        else
            vec_push(task_arena(d->task), &d->waiting, (Request){node, dep});
    }
    enqueue_implicit(d, node, "bazel_tools");
    enqueue_implicit(d, node, "local_config_platform");
    return node;
}

static bool explain_need(const Discovery *d, Request request, Diag *err)
{
    const char *name = sym_cstr(request.dep->name);
    diag_locate(err, request.dep->loc);
    diag_note(err, request.dep->loc, "%s needs '%s' here",
              mod_node_str(task_arena(d->task), request.from).ptr, name);
    if (!err->fix.len && strcmp(err->name, DIAG_DOWNLOAD_FAILED) == 0)
        diag_fix(err, "pass --registry=file://FOLDER with a copy of the registry, or "
                      "--override_module=NAME=FOLDER for each module that is not built in");
    return false;
}

static bool walk(Discovery *d, size_t most_unmet, Diag *err);

/* The first file that a registry did not give may be that of a built-in module, which need not be
 * supplied. So this names the modules for whose sake the registry is asked, all at once. */
static bool explain_registry_need(const Discovery *d, Request request, Diag *err)
{
    Arena *arena = task_arena(d->task);
    ModGraph graph = {0};
    Discovery without = {.task = d->task, .root = d->root, .graph = &graph};
    Diag later;
    walk(&without, SIZE_MAX, &later);
    if (!without.unmet.count)
        return explain_need(d, request, err);

    StrList names = {0};
    Buf flags = {.arena = arena};
    for (size_t i = 0; i < without.unmet.count; i++) {
        const Request *unmet = &without.unmet.items[i];
        Str name = sym_str(unmet->dep->name);
        if (str_list_has(names, name))
            continue;
        vec_push(arena, &names, name);
        diag_note(err, unmet->dep->loc, "%s needs '%s' here", mod_node_str(arena, unmet->from).ptr,
                  name.ptr);
        buf_format(&flags, " --override_module=%s=FOLDER", name.ptr);
    }
    err->message = str_format(arena_forever(), "cannot read the registry, which is needed for %s",
                              str_join(arena, names, STR(", ")).ptr);
    diag_locate(err, without.unmet.items[0].dep->loc);
    if (!err->fix.len)
        diag_fix(err, "pass --registry=file://FOLDER with a copy of the registry, or" STR_FMT,
                 STR_ARG(buf_str(&flags)));
    return false;
}

static bool fail_absent(const Discovery *d, Request request, Str version, Diag *err)
{
    const char *name = sym_cstr(request.dep->name);
    if (!version.len) {
        diag_set(err, "no-such-module", request.dep->loc, "the module '%s' has no version", name);
        return diag_fix(err, "give bazel_dep a version, or override the module's source");
    }
    diag_set(err, "no-such-module", request.dep->loc, "no registry has version %s of '%s'",
             version.ptr, name);
    const ModOverride *override = mod_find_override(d->root, request.dep->name);
    StrList registries = registry_list(d->task, override ? override->registry : STR(""));
    for (size_t i = 0; i < registries.count; i++)
        diag_note(err, NO_LOC, "Looked in %s",
                  url_shown(task_arena(d->task), registries.items[i]).ptr);
    return diag_fix(err, "check the name and the version, or pass --override_module=%s=FOLDER",
                    name);
}

/* Leaves `node` NULL for a dependency that is left out. Those of bazel_tools are there only so that
 * versions come out as in Bazel, and so need not be had. */
static bool find_node(Discovery *d, Request request, ModNode **node, Diag *err)
{
    NodeKey key;
    Way way = way_of(d, request.dep, &key);
    const MapValue *known = int_map_find(&d->nodes, pair_key(key.config, key.extra));
    if (way == FROM_ROOT || known) {
        *node = known ? known->pointer : d->graph->found.items[0];
        return true;
    }
    ModNode value = {.entry = {.name = request.dep->name, .version = sym_str((Sym){key.extra})}};
    bool is_optional = mod_is_implicit(request.from->entry.name);
    if (way == FROM_REGISTRY_ONLY && (is_optional || key.extra)) {
        if (!is_optional)
            vec_push(task_arena(d->task), &d->unmet, request);
        return true;
    }
    if (way == FROM_LOOKUP) {
        const Lookup *lookup = graph_get(d->task, key, err);
        if (!lookup && key.extra && strcmp(err->name, DIAG_DOWNLOAD_FAILED) == 0)
            return explain_registry_need(d, request, err);
        if (!lookup)
            return explain_need(d, request, err);
        if (!lookup->file && is_optional && !overlay_exists(value.entry.name))
            return true;
        value.file = lookup->file;
        value.entry.registry = lookup->registry;
    }
    if (!value.file && !overlay_exists(value.entry.name))
        return fail_absent(d, request, value.entry.version, err);
    value.is_stand_in = !value.file;
    if (value.is_stand_in)
        value.file = stand_in(value.entry.name, value.entry.version);
    *node = add_node(d, value);
    int_map_put(task_arena(d->task), &d->nodes, pair_key(key.config, key.extra), NULL)->pointer =
        *node;
    return true;
}

static void wake_waiting(Discovery *d)
{
    size_t kept = 0;
    for (size_t i = 0; i < d->waiting.count; i++) {
        Request request = d->waiting.items[i];
        if (int_map_find(&d->names, request.dep->name.id))
            enqueue(d, request.from, request.dep);
        else
            d->waiting.items[kept++] = request;
    }
    d->waiting.count = kept;
}

static bool walk(Discovery *d, size_t most_unmet, Diag *err)
{
    add_node(d, (ModNode){.file = d->root});
    for (size_t i = 0; i < d->queue.count && d->unmet.count < most_unmet; i++) {
        Request request = d->queue.items[i];
        ModNode *node = NULL;
        if (!find_node(d, request, &node, err))
            return false;
        if (node && request.dep->repo_name.len)
            vec_push(arena_forever(), &request.from->edges, (ModEdge){request.dep, node});
        if (i + 1 == d->queue.count)
            wake_waiting(d);
    }
    return true;
}

bool mod_discover(Task *task, const ModFile *root, ModGraph *graph, Diag *err)
{
    Discovery d = {task, root, graph};
    if (!walk(&d, 1, err))
        return false;
    if (d.unmet.count)
        graph->found.count = 0;
    return true;
}
