#include "repo/module/modules.h"

#include "repo/module/names.h"
#include "repo/module/owner.h"
#include "repo/state.h"
#include "repo/toolchain_table.h"

bool modules_start(Task *root, Diag *err)
{
    repo_state(root)->modules = mod_graph(root, false, err);
    return repo_state(root)->modules != NULL;
}

/* ---- Definitions ---- */

/* Overrides are fetched to select versions, so they can name no other repository. */
static bool resolve_in_override(void *context, Str apparent, Sym *canonical, Diag *err)
{
    const ModFile *root = context;
    *canonical = (Sym){0};
    return str_equal(apparent, root->repo_name) ||
           diag_set(err, "no-such-repository", NO_LOC,
                    "an override can use only files of the main repository, not of '@" STR_FMT "'",
                    STR_ARG(apparent));
}

static const RepoDef *define_module(Task *task, const RepoCall *call, Sym repo, Diag *err)
{
    LabelReader reader = {.resolve = resolve_in_override,
                          .context = (void *)mod_root_file(task, err)};
    return repo_call_define(task, call, repo, &reader, err);
}

static const ModOverride *override_of(Task *task, Sym repo)
{
    const ModFile *root = mod_root_file(task, &(Diag){0});
    Sym module = sym_intern(mod_name_stem(sym_str(repo)));
    bool is_module = sym_equal(mod_repo_name(task, module, STR("")), repo);
    return root && is_module && !mod_is_implicit(module) ? mod_find_override(root, module) : NULL;
}

static const RepoDef *define_from_registry(Task *task, const ModNode *node, Diag *err)
{
    RepoCall call;
    if (!registry_source(task, &node->entry, &call, err))
        return NULL;
    if (node->override && value_is_set(node->override->patching)) {
        call = repo_call_with(&call, node->override->patching);
        call.loc = node->override->loc;
    }
    return define_module(task, &call, node->repo, err);
}

typedef struct {
    Task *task;
    Sym repo;
} Viewpoint;

static bool resolve_from(void *context, Str apparent, Sym *canonical, Diag *err)
{
    const Viewpoint *from = context;
    return task_repo_hooks(from->task)->resolve(from->task, from->repo, apparent, canonical, err);
}

static bool define_from_extension(Task *task, const Owner *owner, Sym repo, const RepoDef **def,
                                  Diag *err)
{
    const ModExtension *extension = owner->extension;
    const ExtensionResult *result = extension_result(task, owner->graph, extension, err);
    const MapValue *place = result ? str_map_find(&result->index, owner->name) : NULL;
    if (!place)
        return result != NULL;
    PackageId base =
        extension->file.id ? label_package(extension->file) : (PackageId){.repo = extension->host};
    LabelReader reader = {base, resolve_from, &(Viewpoint){task, repo}};
    *def = repo_call_define(task, &result->calls.items[place->number], repo, &reader, err);
    return *def != NULL;
}

static bool define(Task *task, Sym repo, const RepoDef **def, Diag *err)
{
    const ModOverride *override = override_of(task, repo);
    if (override && override->kind == OVERRIDE_SOURCE)
        return (*def = define_module(task, &override->call, repo, err)) != NULL;
    if (str_is(sym_str(repo), "local_config_platform")) {
        RepoCall call = repo_call_builtin("host_platform.bzl", "local_config_platform", NO_LOC);
        return (*def = define_module(task, &call, repo, err)) != NULL;
    }
    Owner owner;
    if (!owner_find(task, repo, true, &owner, err))
        return false;
    if (owner.extension)
        return define_from_extension(task, &owner, repo, def, err);
    if (owner.node && owner.node->entry.registry.len)
        return (*def = define_from_registry(task, owner.node, err)) != NULL;
    return true;
}

typedef struct {
    const RepoDef *def;
} Definition;

static const void *compute_definition(Task *task, NodeKey key, Diag *err)
{
    Definition *definition = ARENA_NEW(arena_forever(), Definition);
    return define(task, (Sym){key.extra}, &definition->def, err) ? definition : NULL;
}

static void describe_definition(NodeKey key, Buf *out)
{
    buf_format(out, "the definition of @@%s", sym_cstr((Sym){key.extra}));
}

static const NodeKind definition_kind = {compute_definition, describe_definition};

bool modules_find(Task *task, Sym name, const RepoDef **def, Diag *err)
{
    *def = NULL;
    /* A node's answer lasts, and before versions are selected it would be the wrong one. */
    if (!repo_state(task)->modules && !override_of(task, name))
        return true;
    const Definition *definition =
        graph_get(task, (NodeKey){&definition_kind, .extra = name.id}, err);
    if (definition)
        *def = definition->def;
    return definition != NULL;
}

bool modules_find_patched(Task *task, Sym name, const RepoDef **def, Diag *err)
{
    const ModOverride *override = override_of(task, name);
    *def = NULL;
    if (override && override->kind == OVERRIDE_SOURCE)
        return modules_find(task, name, def, err);
    if (!override || !value_is_set(override->patching))
        return true;
    RepoCall rule = repo_call_builtin("http.bzl", "http_archive", override->loc);
    RepoCall call = repo_call_with(&rule, override->patching);
    return (*def = define_module(task, &call, name, err)) != NULL;
}

bool modules_list(Task *task, StrList *names, Diag *err)
{
    const ModGraph *graph = repo_state(task)->modules;
    for (size_t i = 1; i < graph->selected.count; i++)
        if (!graph->selected.items[i]->is_stand_in)
            vec_push(task_arena(task), names, sym_str(graph->selected.items[i]->repo));
    for (size_t i = 0; i < graph->extensions.count; i++) {
        Owner owner;
        Sym any = mod_extension_repo_name(task, graph->extensions.items[i], STR(""));
        if (!owner_find(task, any, false, &owner, err))
            return false;
        if (!owner.extension)
            continue;
        const ExtensionResult *result = extension_result(task, owner.graph, owner.extension, err);
        if (!result)
            return false;
        for (size_t c = 0; c < result->calls.count; c++) {
            Str name = repo_call_name(&result->calls.items[c]);
            Sym repo = mod_extension_repo_name(task, owner.extension, name);
            vec_push(task_arena(task), names, sym_str(repo));
        }
    }
    return true;
}

bool modules_module_of(Task *task, Sym repo, Str *name, Str *version, Diag *err)
{
    Owner owner;
    if (!owner_find(task, repo, false, &owner, err) ||
        (owner.extension && !owner_find(task, owner.extension->host, false, &owner, err)))
        return false;
    if (owner.node) {
        *name = sym_str(owner.node->file->name);
        *version = owner.node->file->version;
    }
    return true;
}

/* ---- Registrations ---- */

/* The module that is, or whose extension makes, the repository that the pattern points into. */
static Str rule_set_of(const ModNode *node, Str pattern)
{
    Sym repo = node->repo;
    Str apparent, rest;
    if (str_drop_prefix(&pattern, STR("@"))) {
        str_cut(pattern, '/', &apparent, &rest);
        if (!repo_names_find(&node->names, apparent, &repo))
            return (Str){0};
    }
    return mod_name_stem(sym_str(repo));
}

void modules_registrations(Task *task, bool platforms, bool of_root, RegistrationList *out)
{
    ModNodeList nodes = repo_state(task)->modules->selected;
    for (size_t i = of_root ? 0 : 1; i < (of_root ? 1 : nodes.count); i++) {
        const ModNode *node = nodes.items[i];
        for (size_t r = 0; r < node->file->registrations[platforms].count; r++) {
            Registration registration = node->file->registrations[platforms].items[r];
            registration.repo = node->repo;
            registration.lacks_type = toolchain_table_test(rule_set_of(node, registration.pattern));
            vec_push(arena_forever(), out, registration);
        }
    }
}
