/* The modules that the root module needs, with one version chosen for each dependency.
 *
 * Where every module is built in or overridden, no registry is asked: the built-in ones are
 * stand-ins with no dependencies. The whole graph, in which they are the registry's, is then made
 * only if something beneath their overlay is needed. A module of both has the same canonical name
 * in both, and so have the repositories that it sees. A graph never changes once it is made. */
#ifndef THYME_REPO_MODULE_GRAPH_H
#define THYME_REPO_MODULE_GRAPH_H

#include "base/map.h"
#include "repo/module/file.h"
#include "repo/module/registry.h"

/* The names under which one repository sees others. */
typedef struct {
    RepoNameList list;
    StrMap index; /* to the id of the canonical name */
} RepoNames;

typedef struct ModNode ModNode;

typedef struct {
    const ModDep *dep;
    ModNode *asked;  /* the version that it names, or that an override puts in its place */
    ModNode *chosen; /* set by selection */
} ModEdge;

struct ModNode {
    const ModFile *file;
    RegistryEntry entry; /* no version if overridden by a source; no registry unless from one */
    const ModOverride *override;
    bool is_stand_in;
    VEC(ModEdge) edges;

    /* Only of selected ones. */
    Sym repo; /* canonical */
    RepoNames names;
};

typedef VEC(ModNode *) ModNodeList;

typedef struct {
    const ModNode *node;
    const ModUsage *usage;
} ModUse;

typedef struct {
    Sym prefix;       /* of the canonical names of its repositories, without the last separator */
    Label file;       /* none for the calls of use_repo_rule() */
    Sym name;         /* of the global */
    Sym host;         /* the repository whose names it and its repositories see */
    VEC(ModUse) uses; /* the root's first */
    RepoNames overrides; /* by override_repo() and inject_repo() */
} ModExtension;

typedef struct ModGraph {
    ModNodeList found;    /* every version that some version asks for */
    ModNodeList selected; /* breadth first, from the root */
    VEC(ModExtension *) extensions;
    IntMap node_by_repo, extension_by_prefix;
    bool is_whole;
} ModGraph;

/* The root module's file, with the overrides of --override_module in place of its own. */
const ModFile *mod_root_file(Task *task, Diag *err);
const ModOverride *mod_find_override(const ModFile *root, Sym module); /* or NULL */

/* Without `whole`, it is the whole graph only if some module needs a registry. */
const ModGraph *mod_graph(Task *task, bool whole, Diag *err);

/* "name@1.0", "name@_" or "<root>". */
Str mod_node_str(Arena *arena, const ModNode *node);

/* Whether it is one of the two that every module sees without asking. */
bool mod_is_implicit(Sym module);

/* ---- The steps ---- */

/* Fills `found`. Leaves it empty if the graph is not to be whole, but needs a registry. */
MUST_USE bool mod_discover(Task *task, const ModFile *root, ModGraph *graph, Diag *err);

/* Fills `selected`, and the `chosen` of its edges. */
MUST_USE bool mod_select(Arena *scratch, ModGraph *graph, Diag *err);

/* Refuses yanked versions and those for another Bazel, and tells of raised direct dependencies. */
MUST_USE bool mod_check(Task *task, const ModGraph *graph, Diag *err);

/* Fills the rest. */
MUST_USE bool mod_name(Task *task, ModGraph *graph, Diag *err);

#endif
