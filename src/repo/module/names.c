#include "repo/module/names.h"

static bool uses_plus(Task *task)
{
    return options_era_has(task_options(task), ERA_PLUS_IN_REPO_NAMES);
}

static Sym join(Task *task, Str a, Str b)
{
    ArenaMark scratch = scratch_begin(NULL);
    Sym joined = sym_intern(str_format(scratch.arena, STR_FMT "%c" STR_FMT, STR_ARG(a),
                                       uses_plus(task) ? '+' : '~', STR_ARG(b)));
    arena_release(scratch);
    return joined;
}

Sym mod_repo_name(Task *task, Sym module, Str version)
{
    if (!module.id || mod_is_implicit(module) || str_is(sym_str(module), "platforms"))
        return module;
    /* On Windows, a `~` and then a digit looks like a short file name. */
    if (version.len && !uses_plus(task))
        version = str_concat(task_arena(task), STR("v"), version);
    return join(task, sym_str(module), version);
}

Sym mod_extension_repo_name(Task *task, const ModExtension *extension, Str name)
{
    return join(task, sym_str(extension->prefix), name);
}

static bool is_separator(char c)
{
    return c == '~' || c == '+';
}

bool mod_split_name(Str canonical, Str *prefix, Str *rest)
{
    for (size_t i = canonical.len; i-- > 0;) {
        if (is_separator(canonical.ptr[i])) {
            *prefix = str_prefix(canonical, i);
            *rest = str_skip(canonical, i + 1);
            return true;
        }
    }
    return false;
}

Str mod_name_stem(Str canonical)
{
    size_t len = 0;
    while (len < canonical.len && !is_separator(canonical.ptr[len]))
        len++;
    return str_prefix(canonical, len);
}

/* Bazel's spelling, which shows in labels. */
#define UNKNOWN_START "[unknown repo '"
#define UNKNOWN_MIDDLE "' requested from @@"

Sym mod_unknown_name(Str apparent, Sym from)
{
    ArenaMark scratch = scratch_begin(NULL);
    Sym name = sym_intern(str_format(scratch.arena, UNKNOWN_START STR_FMT UNKNOWN_MIDDLE "%s]",
                                     STR_ARG(apparent), sym_cstr(from)));
    arena_release(scratch);
    return name;
}

bool mod_split_unknown(Sym name, Str *apparent, Sym *from)
{
    Str text = sym_str(name);
    if (!str_drop_prefix(&text, STR(UNKNOWN_START)) || !str_drop_suffix(&text, STR("]")))
        return false;
    size_t middle = str_find(text, STR(UNKNOWN_MIDDLE));
    if (middle == STR_NPOS)
        return false;
    *apparent = str_prefix(text, middle);
    *from = sym_intern(str_skip(text, middle + strlen(UNKNOWN_MIDDLE)));
    return true;
}

void repo_names_add(RepoNames *names, Str apparent, Sym canonical)
{
    bool is_new;
    MapValue *slot = str_map_put(arena_forever(), &names->index, apparent, &is_new);
    if (!is_new)
        return;
    slot->number = canonical.id;
    vec_push(arena_forever(), &names->list, (RepoName){apparent, canonical});
}

bool repo_names_find(const RepoNames *names, Str apparent, Sym *canonical)
{
    const MapValue *slot = str_map_find(&names->index, apparent);
    if (slot)
        *canonical = (Sym){(uint32_t)slot->number};
    return slot != NULL;
}

/* ---- Naming a graph ---- */

static void name_modules(Task *task, ModGraph *graph)
{
    IntMap counts = {0};
    ModNodeList nodes = graph->selected;
    for (size_t i = 0; i < nodes.count; i++)
        int_map_put(task_arena(task), &counts, nodes.items[i]->entry.name.id, NULL)->number++;
    for (size_t i = 0; i < nodes.count; i++) {
        ModNode *node = nodes.items[i];
        bool is_alone = int_map_find(&counts, node->entry.name.id)->number == 1;
        node->repo =
            mod_repo_name(task, node->entry.name, is_alone ? STR("") : node->entry.version);
        int_map_put(arena_forever(), &graph->node_by_repo, node->repo.id, NULL)->pointer = node;
    }
    for (size_t i = 0; i < nodes.count; i++) {
        ModNode *node = nodes.items[i];
        if (node->file->repo_name.len)
            repo_names_add(&node->names, node->file->repo_name, node->repo);
        for (size_t e = 0; e < node->edges.count; e++)
            repo_names_add(&node->names, node->edges.items[e].dep->repo_name,
                           node->edges.items[e].chosen->repo);
    }
}

/* An extension's file must be in a module, since other repositories come from extensions. */
static bool resolve_module(void *context, Str apparent, Sym *canonical, Diag *err)
{
    const ModNode *node = context;
    if (repo_names_find(&node->names, apparent, canonical))
        return true;
    diag_set(err, "no-such-repository", NO_LOC,
             "an extension cannot come from '@" STR_FMT "', which is no dependency of this module",
             STR_ARG(apparent));
    return diag_fix(err, "add bazel_dep(name = \"" STR_FMT "\", version = ...)", STR_ARG(apparent));
}

static ModExtension *new_extension(Task *task, ModGraph *graph, Label file, Sym name, Sym host)
{
    ModExtension *extension = ARENA_NEW(arena_forever(), ModExtension);
    *extension = (ModExtension){.file = file, .name = name, .host = host};
    Str start = host.id || uses_plus(task) ? sym_str(host) : STR(MAIN_RUNFILES_NAME);
    extension->prefix = join(task, start, sym_str(name));
    for (unsigned n = 2; int_map_find(&graph->extension_by_prefix, extension->prefix.id); n++)
        extension->prefix =
            join(task, start, str_format(task_arena(task), "%s%u", sym_cstr(name), n));
    int_map_put(arena_forever(), &graph->extension_by_prefix, extension->prefix.id, NULL)->pointer =
        extension;
    vec_push(arena_forever(), &graph->extensions, extension);
    return extension;
}

static bool add_use(Task *task, ModGraph *graph, IntMap *known, ModNode *node,
                    const ModUsage *usage, Diag *err)
{
    Label file = NO_LABEL;
    LabelReader reader = {{.repo = node->repo}, resolve_module, node};
    if (usage->file.len && !label_read(task, &reader, usage->file, &file, err))
        return diag_locate(err, usage->loc);
    Sym name = sym_intern(usage->name);
    MapValue *slot = int_map_put(task_arena(task), known, pair_key(file.id, name.id), NULL);
    if (!file.id || !slot->pointer)
        slot->pointer =
            new_extension(task, graph, file, name, file.id ? label_package(file).repo : node->repo);
    ModExtension *extension = slot->pointer;
    vec_push(arena_forever(), &extension->uses, (ModUse){node, usage});
    return true;
}

/* Gives what the root module's name means, before its imports are among its names. */
static bool find_replacement(Task *task, const ModGraph *graph, const ModLink *link, Sym *repo,
                             Diag *err)
{
    const ModNode *root = graph->selected.items[0];
    if (repo_names_find(&root->names, link->in_module, repo))
        return true;
    for (size_t i = 0; i < graph->extensions.count; i++) {
        const ModExtension *extension = graph->extensions.items[i];
        for (size_t u = 0; u < extension->uses.count && extension->uses.items[u].node == root;
             u++) {
            const ModUsage *usage = extension->uses.items[u].usage;
            for (size_t k = 0; k < usage->links.count; k++) {
                const ModLink *other = &usage->links.items[k];
                if (other->kind != LINK_IMPORT || !str_equal(other->in_module, link->in_module))
                    continue;
                *repo = mod_extension_repo_name(task, extension, other->in_extension);
                return true;
            }
        }
    }
    diag_set(err, "no-such-repository", link->loc, "this module has no repository named '@%s'",
             link->in_module.ptr);
    return diag_fix(err, "bring it in with bazel_dep, use_repo or use_repo_rule");
}

static bool add_overrides(Task *task, const ModGraph *graph, ModExtension *extension, Diag *err)
{
    for (size_t u = 0; u < extension->uses.count; u++) {
        const ModUsage *usage = extension->uses.items[u].usage;
        for (size_t k = 0; k < usage->links.count; k++) {
            const ModLink *link = &usage->links.items[k];
            Sym repo;
            if (link->kind == LINK_IMPORT)
                continue;
            if (repo_names_find(&extension->overrides, link->in_extension, &repo))
                return diag_set(err, "repository-name-taken", link->loc,
                                "the extension's '@%s' is overridden or injected twice",
                                link->in_extension.ptr);
            if (!find_replacement(task, graph, link, &repo, err))
                return false;
            repo_names_add(&extension->overrides, link->in_extension, repo);
        }
    }
    return true;
}

static void add_imports(Task *task, const ModGraph *graph, const ModExtension *extension)
{
    for (size_t u = 0; u < extension->uses.count; u++) {
        const ModUse *use = &extension->uses.items[u];
        ModNode *node = int_map_find(&graph->node_by_repo, use->node->repo.id)->pointer;
        for (size_t k = 0; k < use->usage->links.count; k++) {
            const ModLink *link = &use->usage->links.items[k];
            Sym repo;
            if (link->kind != LINK_IMPORT)
                continue;
            if (!repo_names_find(&extension->overrides, link->in_extension, &repo))
                repo = mod_extension_repo_name(task, extension, link->in_extension);
            repo_names_add(&node->names, link->in_module, repo);
        }
    }
}

bool mod_name(Task *task, ModGraph *graph, Diag *err)
{
    name_modules(task, graph);
    IntMap known = {0};
    for (size_t i = 0; i < graph->selected.count; i++) {
        ModNode *node = graph->selected.items[i];
        for (size_t u = 0; u < node->file->usages.count; u++)
            if (!add_use(task, graph, &known, node, node->file->usages.items[u], err))
                return false;
    }
    for (size_t i = 0; i < graph->extensions.count; i++)
        if (!add_overrides(task, graph, graph->extensions.items[i], err))
            return false;
    for (size_t i = 0; i < graph->extensions.count; i++)
        add_imports(task, graph, graph->extensions.items[i]);
    return true;
}
