#include "repo/module/mapping.h"

#include "repo/module/names.h"
#include "repo/module/owner.h"
#include "repo/overlay.h"

static bool is_built_in(Sym repo)
{
    return repo.id && (mod_is_implicit(repo) || overlay_exists(repo));
}

/* Steps from an extension's repository to the extension's host, and gives the names that the
 * repository sees before the host's. */
static bool step_to_host(Task *task, Owner *owner, const RepoNames **siblings, Diag *err)
{
    static const RepoNames none;
    *siblings = &none;
    if (!owner->extension)
        return true;
    const ExtensionResult *result = extension_result(task, owner->graph, owner->extension, err);
    if (!result)
        return false;
    *siblings = &result->names;
    const MapValue *host = int_map_find(&owner->graph->node_by_repo, owner->extension->host.id);
    *owner = (Owner){owner->graph, host ? host->constant : NULL};
    return true;
}

bool mapping_resolve(Task *task, Sym from, Str apparent, Sym *canonical, MappingAnswer *answer,
                     Diag *err)
{
    Owner owner;
    const RepoNames *siblings;
    if (!owner_find(task, from, false, &owner, err))
        return false;
    bool is_owned = owner_exists(&owner) || mod_is_implicit(from);
    if (!step_to_host(task, &owner, &siblings, err))
        return false;
    *answer = MAPPING_FOUND;
    if (repo_names_find(siblings, apparent, canonical) ||
        (owner.node && repo_names_find(&owner.node->names, apparent, canonical)))
        return true;

    /* The built-in files name each other, whatever the modules beneath them depend on. */
    Sym host = owner.node ? owner.node->repo : from;
    bool is_module = is_owned || mod_name_stem(sym_str(from)).len < sym_str(from).len;
    if (is_module && is_built_in(host) && is_built_in(sym_intern(apparent))) {
        *canonical = mod_repo_name(task, sym_intern(apparent), STR(""));
        return true;
    }
    if (owner.node && owner.node->is_stand_in) {
        if (!owner_find(task, host, true, &owner, err))
            return false;
        if (owner.node && repo_names_find(&owner.node->names, apparent, canonical))
            return true;
    }
    *answer = is_module ? MAPPING_UNKNOWN : MAPPING_FOREIGN;
    if (is_module)
        *canonical = mod_unknown_name(apparent, from);
    return true;
}

static void append(Arena *arena, RepoNameList *names, const RepoNames *more)
{
    for (size_t i = 0; i < more->list.count; i++)
        vec_push(arena, names, more->list.items[i]);
}

bool mapping_list(Task *task, Sym from, RepoNameList *names, Diag *err)
{
    Owner owner;
    const RepoNames *siblings;
    if (!owner_find(task, from, false, &owner, err) || !step_to_host(task, &owner, &siblings, err))
        return false;
    append(task_arena(task), names, siblings);
    if (owner.node)
        append(task_arena(task), names, &owner.node->names);
    return true;
}
