#include "repo/module/owner.h"

#include "base/path.h"
#include "repo/module/names.h"
#include "repo/overlay.h"
#include "repo/state.h"

static const void *find(const IntMap *map, Sym key)
{
    const MapValue *slot = int_map_find(map, key.id);
    return slot ? slot->constant : NULL;
}

static Owner find_in(const ModGraph *graph, Sym repo)
{
    Owner owner = {graph, find(&graph->node_by_repo, repo)};
    Str prefix;
    if (!owner.node && mod_split_name(sym_str(repo), &prefix, &owner.name))
        owner.extension = find(&graph->extension_by_prefix, sym_intern(prefix));
    return owner;
}

/* Whether it is code of the real module behind a stand-in, and so has that module's uses too. */
static bool is_beneath_overlay(Task *task, const ModGraph *graph, const ModExtension *extension)
{
    const ModNode *host = find(&graph->node_by_repo, extension->host);
    if (!host || !host->is_stand_in)
        return false;
    Str path = path_join(task_arena(task), sym_str(label_package(extension->file).path),
                         sym_str(label_name(extension->file)));
    return !overlay_hides(host->repo, path);
}

static bool needs_whole(Task *task, const Owner *owner, Sym repo, bool past_stand_in)
{
    Str prefix, rest;
    Sym from;
    if (owner->node)
        return past_stand_in && owner->node->is_stand_in;
    if (owner->extension)
        return is_beneath_overlay(task, owner->graph, owner->extension);
    return mod_split_name(sym_str(repo), &prefix, &rest) && !mod_split_unknown(repo, &rest, &from);
}

bool owner_find(Task *task, Sym repo, bool past_stand_in, Owner *owner, Diag *err)
{
    const ModGraph *graph = repo_state(task)->modules;
    *owner = graph ? find_in(graph, repo) : (Owner){0};
    if (!graph || graph->is_whole || !needs_whole(task, owner, repo, past_stand_in))
        return true;
    graph = mod_graph(task, true, err);
    if (!graph)
        return diag_note(err, NO_LOC,
                         "The registry is asked because more of '@@%s' is needed than is built in.",
                         sym_cstr(repo));
    *owner = find_in(graph, repo);
    return true;
}
