#include "repo/module/graph.h"

#include "base/path.h"
#include "repo/settings.h"

const ModOverride *mod_find_override(const ModFile *root, Sym module)
{
    for (size_t i = root->overrides.count; i-- > 0;)
        if (sym_equal(root->overrides.items[i].module, module))
            return &root->overrides.items[i];
    return NULL;
}

/* NAME= with no path takes back the earlier flags for that name. */
static bool add_flag_overrides(Task *task, ModFile *root, Diag *err)
{
    const Options *options = task_options(task);
    StrList items = options_list(options, FLAG_OVERRIDE_MODULE);
    Loc loc = options_loc(options, FLAG_OVERRIDE_MODULE);
    for (size_t i = 0; i < items.count; i++) {
        Str name, path;
        str_cut(items.items[i], '=', &name, &path);
        if (!mod_check_name(name, err)) {
            err->exit_code = EXIT_USAGE;
            return diag_note(err, loc, "in --override_module");
        }
        Sym module = sym_intern(name);
        Str folder = settings_repo_path(task, arena_forever(), FLAG_OVERRIDE_MODULE, module);
        if (folder.len)
            vec_push(arena_forever(), &root->overrides, mod_override_folder(module, folder, loc));
    }
    return true;
}

static const void *compute_root(Task *task, UNUSED NodeKey key, Diag *err)
{
    ModText text = {.folder = task_layout(task)->workspace, .is_root = true};
    text.path = path_join(task_arena(task), text.folder, STR("MODULE.bazel"));
    text.text = STR("");
    if (task_file_kind(task, text.path) == OS_KIND_FILE &&
        !task_read_file(task, task_arena(task), text.path, &text.text, err))
        return NULL;
    ModFile *root = mod_file_evaluate(task, &text, err);
    return root && add_flag_overrides(task, root, err) ? root : NULL;
}

static void describe_root(UNUSED NodeKey key, Buf *out)
{
    buf_add(out, STR("the root module"));
}

static const NodeKind root_kind = {compute_root, describe_root};

const ModFile *mod_root_file(Task *task, Diag *err)
{
    return graph_get(task, (NodeKey){&root_kind}, err);
}

static const void *compute_graph(Task *task, NodeKey key, Diag *err)
{
    const ModFile *root = mod_root_file(task, err);
    ModGraph *graph = ARENA_NEW(arena_forever(), ModGraph);
    graph->is_whole = key.extra;
    if (!root || !mod_discover(task, root, graph, err))
        return NULL;
    if (!graph->found.count)
        return mod_graph(task, true, err);
    bool ok = mod_select(task_arena(task), graph, err) && mod_check(task, graph, err) &&
              mod_name(task, graph, err);
    return ok ? graph : NULL;
}

static void describe_graph(UNUSED NodeKey key, Buf *out)
{
    buf_add(out, STR("the selection of module versions"));
}

static const NodeKind graph_kind = {compute_graph, describe_graph};

const ModGraph *mod_graph(Task *task, bool whole, Diag *err)
{
    return graph_get(task, (NodeKey){&graph_kind, .extra = whole}, err);
}

Str mod_node_str(Arena *arena, const ModNode *node)
{
    if (!node->entry.name.id)
        return STR("<root>");
    Str version = node->entry.version.len ? node->entry.version : STR("_");
    return str_format(arena, "%s@" STR_FMT, sym_cstr(node->entry.name), STR_ARG(version));
}

bool mod_is_implicit(Sym module)
{
    return str_is(sym_str(module), "bazel_tools") ||
           str_is(sym_str(module), "local_config_platform");
}
