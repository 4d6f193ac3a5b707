#include "analysis/rule/repo_mapping.h"

#include "analysis/rule/spawn.h"
#include "analysis/rule/state.h"

#include <stdlib.h>

/* ---- The repositories below a target, or of the files in a depset ---- */

/* In no order. It never changes, and most nodes share one of their children's. */
typedef struct {
    const Sym *items;
    size_t count;
} RepoSet;

static bool set_has(RepoSet set, Sym repo)
{
    for (size_t i = 0; i < set.count; i++)
        if (sym_equal(set.items[i], repo))
            return true;
    return false;
}

static RepoSet set_join(RepoSet a, RepoSet b)
{
    if (a.count < b.count)
        return set_join(b, a);
    Sym *items = NULL;
    size_t count = a.count;
    for (size_t i = 0; a.items != b.items && i < b.count; i++) {
        if (set_has(a, b.items[i]))
            continue;
        if (!items) {
            items = ARENA_ARRAY(arena_forever(), Sym, a.count + b.count);
            memcpy(items, a.items, a.count * sizeof *items);
        }
        items[count++] = b.items[i];
    }
    return items ? (RepoSet){items, count} : a;
}

static RepoSet set_with(RepoSet set, Sym repo)
{
    if (set_has(set, repo))
        return set;
    return set_join(set, (RepoSet){arena_copy(arena_forever(), &repo, sizeof repo), 1});
}

/* A node is a Configured or a depset of files. Unset past its last child. */
static Value child_at(Value node, size_t index)
{
    const Configured *target = value_as(node, &configured_type);
    if (target)
        return index < target->dep_count ? value_object(target->deps[index]) : VALUE_UNSET;
    ValueSpan children = depset_children(node);
    return index < children.count ? children.items[index] : VALUE_UNSET;
}

static RepoSet with_own(RepoSet set, Value node)
{
    const Configured *target = value_as(node, &configured_type);
    if (target)
        return set_with(set, label_package(target->label).repo);
    ValueSpan files = depset_items(node);
    for (size_t i = 0; i < files.count; i++) {
        Label owner = value_as_file(files.items[i])->owner;
        if (owner.id)
            set = set_with(set, label_package(owner).repo);
    }
    return set;
}

typedef struct {
    Value node;
    size_t next_child;
    RepoSet set;
} Visit;

/* Each thread remembers the frozen nodes that it has seen, so that a thousand tests of one library
 * do not each walk all of it. The rule's own nodes are remembered only for this walk. */
static RepoSet repos_of(Arena *arena, Value root)
{
    static _Thread_local IntMap lasting;
    IntMap passing = {0};
    VEC(Visit) stack = {0};
    RepoSet done = {0};
    if (value_is_set(root))
        vec_push(arena, &stack, (Visit){root});
    while (stack.count) {
        Visit *top = &vec_last(&stack);
        bool is_lasting = value_is_frozen(top->node);
        IntMap *known = is_lasting ? &lasting : &passing;
        Arena *home = is_lasting ? arena_forever() : arena;
        const MapValue *slot = top->next_child ? NULL : int_map_find(known, top->node.bits);
        Value child = slot ? VALUE_UNSET : child_at(top->node, top->next_child++);
        if (value_is_set(child)) {
            vec_push(arena, &stack, (Visit){child});
            continue;
        }
        done = slot ? *(const RepoSet *)slot->constant : with_own(top->set, top->node);
        if (!slot)
            int_map_put(home, known, top->node.bits, NULL)->constant =
                arena_copy(home, &done, sizeof done);
        if (--stack.count)
            vec_last(&stack).set = set_join(vec_last(&stack).set, done);
    }
    return done;
}

static RepoSet dependency_repos(RuleContext *ctx)
{
    RepoSet set = set_with((RepoSet){0}, label_package(ctx->label).repo);
    AttrView attrs = ctx_rule_attrs(ctx);
    for (size_t a = 0; a < attrs.count; a++) {
        DepList deps = attrs.resolved[a].deps;
        for (size_t i = 0; i < deps.count; i++)
            set = set_join(set, repos_of(ctx->arena, value_object(deps.items[i])));
    }
    for (size_t g = 0; g < ctx->in.group_count; g++) {
        const ResolvedGroup *group = &ctx->in.groups[g];
        for (size_t i = 0; i < group->toolchains.count; i++)
            set = set_join(
                set, repos_of(ctx->arena, value_object(group->toolchains.items[i].toolchain)));
    }
    return set;
}

static RepoSet runfiles_repos(RuleContext *ctx, const Runfiles *runfiles)
{
    RepoSet set = set_with(repos_of(ctx->arena, runfiles->files), label_package(ctx->label).repo);
    if (!depset_is_empty(runfiles->links))
        set = set_with(set, (Sym){0});
    ValueList links = depset_flatten(ctx->arena, runfiles->root_links);
    for (size_t i = 0; i < links.count; i++) {
        const RunfilesLink *link = value_as(links.items[i], &runfiles_link_type);
        Str folder, rest;
        str_cut(string_str(link->path), '/', &folder, &rest);
        set = set_with(set, sym_intern(folder));
    }
    return set;
}

/* ---- The file ---- */

static int by_apparent_name(const void *a, const void *b)
{
    return str_compare(((const RepoName *)a)->apparent, ((const RepoName *)b)->apparent);
}

static bool add_lines(RuleContext *ctx, Sym source, RepoSet targets, Str main_folder, Buf *out,
                      Diag *err)
{
    RepoNameList visible = {0}, rows = {0};
    StrMap seen = {0};
    if (!task_repo_hooks(ctx->in.task)->visible_names(ctx->in.task, source, &visible, err))
        return false;
    for (size_t i = 0; i < visible.count; i++)
        if (str_map_add(ctx->arena, &seen, visible.items[i].apparent) &&
            set_has(targets, visible.items[i].canonical))
            vec_push(ctx->arena, &rows, visible.items[i]);
    if (rows.count)
        qsort(rows.items, rows.count, sizeof *rows.items, by_apparent_name);
    for (size_t i = 0; i < rows.count; i++) {
        Str folder = rows.items[i].canonical.id ? sym_str(rows.items[i].canonical) : main_folder;
        buf_format(out, "%s," STR_FMT "," STR_FMT "\n", sym_cstr(source),
                   STR_ARG(rows.items[i].apparent), STR_ARG(folder));
    }
    return true;
}

static Str path_beside(Arena *arena, const File *executable)
{
    return str_concat(arena, file_root_relative_path(executable), STR(".repo_mapping"));
}

const File *repo_mapping_file(Task *task, const Configured *target)
{
    const File *tree = target->runfiles_tree;
    if (!tree || !options_era_has(task_options(task), ERA_MODULES))
        return NULL;
    Str root = str_prefix(file_path(tree), tree->root_len - 1U);
    return file_generated(root, path_beside(task_arena(task), target->executable), FILE_OUTPUT,
                          tree->owner);
}

bool repo_mapping_add(RuleContext *ctx, Runfiles *runfiles, Diag *err)
{
    Task *task = ctx->in.task;
    Str main_folder;
    if (!options_era_has(task_options(task), ERA_MODULES))
        return true;
    if (!task_repo_hooks(task)->workspace_name(task, &main_folder, err))
        return false;

    RepoSet targets = runfiles_repos(ctx, runfiles), sources = dependency_repos(ctx);
    StrList sorted = {0};
    for (size_t i = 0; i < sources.count; i++)
        vec_push(ctx->arena, &sorted, sym_str(sources.items[i]));
    str_list_sort(&sorted);
    Buf text = {.arena = ctx->arena};
    for (size_t i = 0; i < sorted.count; i++)
        if (!add_lines(ctx, sym_intern(sorted.items[i]), targets, main_folder, &text, err))
            return false;

    const File *file =
        ctx_declare_in_bin(ctx, path_beside(ctx->arena, ctx->executable), FILE_OUTPUT);
    Value link = runfiles_link_new(ctx->heap, string_of_sym(SYM("_repo_mapping")), file);
    runfiles->root_links = depset_new(ctx->heap, ORDER_DEFAULT, &link, 1, &runfiles->root_links, 1);
    return ctx_write(ctx, file, buf_str(&text), false, err);
}
