#include "repo/module/show.h"

#include "repo/module/names.h"
#include "repo/module/version.h"

#include <stdlib.h>

bool mod_match(Arena *arena, const ModGraph *graph, Str text, ModNodeList *nodes, Diag *err)
{
    Str apparent = text;
    Sym repo = sym_intern(text);
    if (str_drop_prefix(&apparent, STR("@@")))
        repo = sym_intern(apparent);
    else if (str_drop_prefix(&apparent, STR("@")))
        repo_names_find(&graph->selected.items[0]->names, apparent, &repo);
    size_t before = nodes->count;
    StrList names = {0};
    for (size_t i = 0; i < graph->selected.count; i++) {
        ModNode *node = graph->selected.items[i];
        Str name = sym_str(node->file->name), key = mod_node_str(arena, node);
        vec_push(arena, &names, str_find_char(text, '@') == STR_NPOS ? name : key);
        if (str_equal(text, name) || str_equal(text, key) || sym_equal(repo, node->repo))
            vec_push(arena, nodes, node);
    }
    if (nodes->count > before)
        return true;
    diag_usage(err, "no-such-module", NO_LOC, "no selected module is '" STR_FMT "'", STR_ARG(text));
    return diag_suggest_nearest(err, text, names);
}

/* ---- Trees ---- */

typedef struct Branch {
    const ModNode *node;
    const struct Branch *parent;
    int64_t depth;
    bool is_cycle, is_expanded, is_indirect, is_last;
    VEC(struct Branch *) children;
} Branch;

typedef struct {
    Arena *arena;
    TreeStyle style;
    IntMap expanded; /* as a set of nodes */
    VEC(Branch *) queue;
} Tree;

static int by_key(const void *a, const void *b)
{
    const ModNode *x = *(ModNode *const *)a, *y = *(ModNode *const *)b;
    int order = str_compare(sym_str(x->entry.name), sym_str(y->entry.name));
    return order ? order : mod_version_compare(x->entry.version, y->entry.version);
}

static bool depends_on(const ModNode *from, const ModNode *to)
{
    for (size_t i = 0; i < from->edges.count; i++)
        if (from->edges.items[i].chosen == to)
            return true;
    return false;
}

static void add_dependencies(Tree *tree, const ModNode *node, ModNodeList *nodes)
{
    for (size_t i = 0; i < node->edges.count; i++) {
        ModNode *dep = node->edges.items[i].chosen;
        if (tree->style.with_implicit || !mod_is_implicit(dep->entry.name))
            vec_push(tree->arena, nodes, dep);
    }
}

static bool closes_cycle(const Branch *branch, const ModNode *node)
{
    while (branch && branch->node != node)
        branch = branch->parent;
    return branch != NULL;
}

static int rank(const Branch *branch)
{
    return !branch->is_cycle + branch->is_expanded + branch->is_indirect;
}

/* Cycles come first, then repeated modules, new ones, and those that are not direct dependencies.
 * Past the deepest level only cycles show. */
static void grow(Tree *tree, Branch *parent, ModNodeList nodes)
{
    enum { RANKS = 4 };
    if (nodes.count)
        qsort((void *)nodes.items, nodes.count, sizeof *nodes.items, by_key);
    size_t first = tree->queue.count;
    for (size_t i = 0; i < nodes.count; i++) {
        const ModNode *node = nodes.items[i];
        bool is_cycle = closes_cycle(parent, node);
        if ((i && node == nodes.items[i - 1]) || (!is_cycle && parent->depth >= tree->style.depth))
            continue;
        Branch *branch = ARENA_NEW(tree->arena, Branch);
        *branch =
            (Branch){node,
                     parent,
                     parent->depth + 1,
                     is_cycle,
                     !is_cycle && int_map_add(tree->arena, &tree->expanded, pointer_key(node)),
                     !depends_on(parent->node, node)};
        vec_push(tree->arena, &tree->queue, branch);
    }
    for (int r = 0; r < RANKS; r++)
        for (size_t i = first; i < tree->queue.count; i++)
            if (rank(tree->queue.items[i]) == r)
                vec_push(tree->arena, &parent->children, tree->queue.items[i]);
    if (parent->children.count)
        vec_last(&parent->children)->is_last = true;
}

static void draw_line(const Tree *tree, const Branch *branch, Buf *out)
{
    static const char *const joints[2][2][2] = {{{"├───", "└───"}, {"├╌╌╌", "└╌╌╌"}},
                                                {{"|___", "|___"}, {"|...", "|..."}}};
    VEC(const Branch *) above = {0};
    for (const Branch *up = branch->parent; up->parent; up = up->parent)
        vec_push(NULL, &above, up);
    const char *rail = tree->style.is_ascii ? "|   " : "│   ";
    while (above.count)
        buf_add(out, str_from(vec_pop(&above)->is_last ? "    " : rail));
    vec_free(&above);
    const char *mark = branch->is_expanded ? "" : "(*) ";
    if (branch->is_cycle)
        mark = "(cycle) ";
    buf_format(out, "%s%s %s\n", joints[tree->style.is_ascii][branch->is_indirect][branch->is_last],
               mod_node_str(tree->arena, branch->node).ptr, mark);
}

void mod_show_tree(const ModGraph *graph, ModNodeList tops, TreeStyle style, Buf *out)
{
    Tree tree = {out->arena, style};
    Branch root = {graph->selected.items[0]};
    ModNodeList nodes = {0};
    for (size_t i = 0; i < tops.count; i++) {
        if (tops.items[i] == root.node)
            add_dependencies(&tree, root.node, &nodes);
        else
            vec_push(tree.arena, &nodes, tops.items[i]);
    }
    grow(&tree, &root, nodes);
    for (size_t i = 0; i < tree.queue.count; i++) {
        Branch *branch = tree.queue.items[i];
        nodes.count = 0;
        if (branch->is_expanded)
            add_dependencies(&tree, branch->node, &nodes);
        grow(&tree, branch, nodes);
    }

    const ModFile *file = root.node->file;
    buf_format(out, "<root> (%s@%s)\n", sym_cstr(file->name),
               file->version.len ? file->version.ptr : "_");
    VEC(const Branch *) stack = {0};
    vec_push(tree.arena, &stack, &root);
    while (stack.count) {
        const Branch *branch = vec_pop(&stack);
        if (branch->parent)
            draw_line(&tree, branch, out);
        for (size_t i = branch->children.count; i-- > 0;)
            vec_push(tree.arena, &stack, branch->children.items[i]);
    }
    buf_add_char(out, '\n');
}

/* ---- Reasons ---- */

static void show_requests(const ModGraph *graph, const ModNode *node, Buf *out)
{
    Arena *arena = out->arena;
    for (size_t i = 0; i < graph->found.count; i++) {
        const ModNode *from = graph->found.items[i];
        const MapValue *selected = int_map_find(&graph->node_by_repo, from->repo.id);
        bool is_selected = selected && selected->constant == from;
        for (size_t e = 0; e < from->edges.count; e++) {
            const ModEdge *edge = &from->edges.items[e];
            if ((is_selected ? edge->chosen : edge->asked) != node)
                continue;
            buf_format(out, "  %s%s asks for %s\n", mod_node_str(arena, from).ptr,
                       is_selected ? "" : ", which is not selected,",
                       edge->dep->version.len ? edge->dep->version.ptr : "any version");
        }
    }
}

void mod_show_reasons(const ModGraph *graph, const ModNode *node, Buf *out)
{
    buf_format(out, "%s is @@%s\n", mod_node_str(out->arena, node).ptr, sym_cstr(node->repo));
    if (node->is_stand_in)
        buf_add(out, STR("  it is built in\n"));
    const ModOverride *override = node->override;
    if (override && override->loc.file.id)
        buf_format(out, "  it is overridden at %s:%u\n", sym_cstr(override->loc.file),
                   override->loc.line);
    else if (override)
        buf_add(out, STR("  it is overridden by --override_module\n"));
    show_requests(graph, node, out);
}
