#include "repo/repo.h"

#include "repo/fetch.h"
#include "repo/marker.h"
#include "repo/sources.h"
#include "repo/state.h"

static const RepoHooks hooks = {
    .fetch = repo_fetch,
    .resolve = sources_resolve,
    .external_package = sources_external_package,
    .workspace_name = sources_workspace_name,
    .registrations = sources_registrations,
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
    task_set_context(root, CONTEXT_REPO, state);
    loader_set_repo_hooks(loader, &hooks);
    add_functions(loader);
    sources_install(root, loader);
}

bool repo_start(Task *root, Diag *err)
{
    return sources_start(root, err);
}

bool repo_void_local(const Layout *layout, Diag *err)
{
    return marker_void_local(layout, err);
}
