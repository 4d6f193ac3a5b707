#include "exec/runfiles.h"

#include "base/path.h"
#include "plan/expand.h"

#include <stdlib.h>

typedef struct {
    const Site *site;
    Forest *forest;
    Str top;
    StrList python_files; /* short paths */
} Tree;

static Str from_top(Arena *arena, const Site *site, Str short_path)
{
    return str_drop_prefix(&short_path, STR("../"))
               ? short_path
               : path_join(arena, site->workspace_name, short_path);
}

Str runfiles_path(Arena *arena, const Site *site, FileId file)
{
    return from_top(arena, site, plan_file_short_path(arena, site->plan, file));
}

static Str place_of(const Tree *tree, Str short_path)
{
    Arena *arena = tree->forest->arena;
    return path_join(arena, tree->top, from_top(arena, tree->site, short_path));
}

static void add_entry(Tree *tree, Str short_path, ForestKind kind, Str target)
{
    forest_add(tree->forest, place_of(tree, short_path), kind, target);
    if (tree->site->legacy_external_runfiles && str_drop_prefix(&short_path, STR("../")))
        forest_add(tree->forest,
                   place_of(tree, path_join(tree->forest->arena, STR("external"), short_path)),
                   kind, target);
}

static bool is_python(Str path)
{
    Str extension = path_extension(path);
    return str_is(extension, "py") || str_is(extension, "pyc") || str_is(extension, "so") ||
           str_is(extension, "pyd");
}

static void add_file(Tree *tree, Str short_path, FileId file)
{
    add_entry(tree, short_path, FOREST_LINK,
              site_link_target(tree->forest->arena, tree->site, file));
    if (is_python(short_path))
        vec_push(tree->forest->arena, &tree->python_files, short_path);
}

static bool has_entry(const Tree *tree, Str dir, Str name)
{
    return forest_has(tree->forest, place_of(tree, path_join(tree->forest->arena, dir, name)));
}

/* The folder ".." is the top of the tree, which thus gets one if another repository has Python. */
static void add_init_files(Tree *tree)
{
    Arena *arena = tree->forest->arena;
    StrMap done = {0};
    for (size_t i = 0; i < tree->python_files.count; i++) {
        Str dir = path_dirname(tree->python_files.items[i]);
        for (; dir.len && str_map_add(arena, &done, dir); dir = path_dirname(dir))
            if (!str_is(path_basename(dir), "__pycache__") &&
                !has_entry(tree, dir, STR("__init__.py")) &&
                !has_entry(tree, dir, STR("__init__.pyc")))
                add_entry(tree, path_join(arena, dir, STR("__init__.py")), FOREST_EMPTY_FILE,
                          (Str){0});
    }
}

bool runfiles_have_tree(const Site *site, FileId tree)
{
    if (site->runfiles_trees != TREES_FOR_PYTHON)
        return site->runfiles_trees == TREES_ALWAYS;
    const Plan *plan = site->plan;
    ArenaMark scratch = scratch_begin(NULL);
    U32List files = {0};
    plan_flatten(scratch.arena, plan, plan_action(plan, plan_file(plan, tree)->producer)->inputs,
                 &files);
    bool found = false;
    for (size_t i = 0; !found && i < files.count; i++)
        found = str_ends_with(plan_file_path(plan, files.items[i]), STR(".py"));
    arena_release(scratch);
    return found;
}

Str runfiles_manifest_path(Arena *arena, const Site *site, FileId tree)
{
    return str_concat(arena, site_real_path(arena, site, tree), STR("_manifest"));
}

void runfiles_lay_out_bare(const Site *site, FileId tree, Str top, Forest *forest)
{
    Arena *arena = forest->arena;
    forest_add(forest, path_join(arena, top, site->workspace_name), FOREST_DIR, (Str){0});
    forest_add(forest, path_join(arena, top, STR("MANIFEST")), FOREST_LINK,
               runfiles_manifest_path(arena, site, tree));
}

void runfiles_lay_out(const Site *site, FileId tree_file, Str top, Forest *forest)
{
    const Plan *plan = site->plan;
    const PlanAction *action = plan_action(plan, plan_file(plan, tree_file)->producer);
    Arena *arena = forest->arena;
    Tree tree = {site, forest, top};
    forest_add(forest, path_join(arena, top, site->workspace_name), FOREST_DIR, (Str){0});

    U32List links = {0}, files = {0}, root_links = {0};
    plan_flatten(arena, plan, action->links, &links);
    for (size_t i = 0; i < links.count; i++) {
        const PlanLink *link = plan_link(plan, links.items[i]);
        add_file(&tree, plan_str(plan, link->path), link->file);
    }

    /* As in Bazel, a file takes the place of a link with its path. */
    plan_flatten(arena, plan, action->inputs, &files);
    for (size_t i = 0; i < files.count; i++)
        if (plan_file(plan, files.items[i])->kind != FILE_HOST)
            add_file(&tree, plan_file_short_path(arena, plan, files.items[i]), files.items[i]);
    if (action->flags & ACTION_INIT_PY)
        add_init_files(&tree);

    plan_flatten(arena, plan, action->root_links, &root_links);
    for (size_t i = 0; i < root_links.count; i++) {
        const PlanLink *link = plan_link(plan, root_links.items[i]);
        forest_add(forest, path_join(arena, top, plan_str(plan, link->path)), FOREST_LINK,
                   site_link_target(arena, site, link->file));
    }
}

static void add_escaped(Buf *out, Str text, bool spaces_too)
{
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '\\' || c == '\n' || (c == ' ' && spaces_too))
            buf_add(out, c == '\\' ? STR("\\b") : c == '\n' ? STR("\\n") : STR("\\s"));
        else
            buf_add_char(out, c);
    }
}

/* A line that needs escapes starts with a space. */
static void add_manifest_line(Buf *out, const ForestNode *node)
{
    if (strpbrk(node->path.ptr, " \n") || str_find_char(node->target, '\n') != STR_NPOS) {
        buf_add_char(out, ' ');
        add_escaped(out, node->path, true);
        buf_add_char(out, ' ');
        add_escaped(out, node->target, false);
    } else {
        buf_add(out, node->path);
        buf_add_char(out, ' ');
        buf_add(out, node->target);
    }
    buf_add_char(out, '\n');
}

static int compare_paths(const void *a, const void *b)
{
    return str_compare(((const ForestNode *)a)->path, ((const ForestNode *)b)->path);
}

Str runfiles_manifest(const Site *site, const Forest *forest)
{
    U32List order = {0};
    forest_walk(forest, &order);
    ForestNode *leaves = ARENA_ARRAY(forest->arena, ForestNode, order.count + 1);
    size_t count = 0;
    for (size_t i = 0; i < order.count; i++)
        if (forest->nodes.items[order.items[i]].kind != FOREST_DIR)
            leaves[count++] = forest->nodes.items[order.items[i]];
    qsort(leaves, count, sizeof *leaves, compare_paths);

    Buf text = {.arena = forest->arena};
    for (size_t i = 0; i < count; i++) {
        char real[OS_PATH_MAX];
        if (site->is_private && leaves[i].target.len && !os_real_path(leaves[i].target.ptr, real))
            leaves[i].target = str_from(real);
        add_manifest_line(&text, &leaves[i]);
    }
    return buf_str(&text);
}
