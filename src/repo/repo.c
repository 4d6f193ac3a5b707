#include "repo/repo.h"

#include "repo/fetch.h"
#include "repo/marker.h"
#include "repo/missing.h"
#include "repo/sources.h"
#include "repo/state.h"

static const RepoHooks hooks = {
    .fetch = repo_fetch,
    .resolve = sources_resolve,
    .external_package = sources_external_package,
    .workspace_name = sources_workspace_name,
    .registrations = sources_registrations,
    .module_of = sources_module_of,
    .visible_names = sources_visible_names,
    .apparent_name = sources_apparent_name,
};

static void add_functions(Loader *loader)
{
    Heap *heap = heap_frozen();
    loader_add_global(loader, repository_rule_builtin.name,
                      builtin_new(heap, &repository_rule_builtin, VALUE_UNSET));
    for (const Builtin *builtin = repo_existing_builtins; builtin->name; builtin++)
        loader_add_native(loader, builtin->name, builtin_new(heap, builtin, VALUE_UNSET));
}

void repo_install(Task *root, Loader *loader)
{
    RepoState *state = ARENA_NEW(arena_forever(), RepoState);
    state->missing = missing_new();
    task_set_context(root, CONTEXT_REPO, state);
    loader_set_repo_hooks(loader, &hooks);
    add_functions(loader);
    sources_install(root, loader);
}

/* A misspelt name would otherwise show only as a download that is still tried. */
static bool check_supplied_names(Task *root, Diag *err)
{
    const Options *options = task_options(root);
    StrList items = options_list(options, FLAG_REPOSITORY_SOURCE);
    for (size_t i = 0; i < items.count; i++) {
        Str name, path;
        const RepoDef *def;
        str_cut(items.items[i], '=', &name, &path);
        if (!sources_find(root, sym_intern(name), &def, err))
            return false;
        if (!def)
            report(SEVERITY_WARNING, "no-such-repository",
                   options_loc(options, FLAG_REPOSITORY_SOURCE),
                   "--repository_source names '" STR_FMT "', which is not declared", STR_ARG(name));
    }
    return true;
}

bool repo_start(Task *root, Diag *err)
{
    if (options_bool(task_options(root), FLAG_FETCH_FORCE))
        task_forbid_seal(root); /* or the next forced fetch would find a plan, and do nothing */
    return sources_start(root, err) && check_supplied_names(root, err);
}

bool repo_void_local(const Layout *layout, Diag *err)
{
    return marker_void_local(layout, err);
}
