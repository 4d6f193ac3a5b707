/* Minimal version selection.
 *
 * The versions of a module fall into groups: one for each compatibility level, and under a
 * multiple_version_override one for each allowed version. The highest of a group stands for all in
 * it. A dependency with max_compatibility_level may take one of several groups; the combinations
 * are tried, lowest first, until one leaves no two levels of a module in the graph. */
#include "repo/module/graph.h"
#include "repo/module/version.h"

#include <stdlib.h>

enum { MAX_COMBINATIONS = 100000 };

typedef struct {
    int64_t level;
    Str ceiling; /* the allowed version that its versions are raised to; empty if there is none */
    ModNode *highest;
} Group;

typedef VEC(Group) GroupList;

/* The dependencies that ask for the same, and so get the same. */
typedef struct {
    ModNodeList candidates; /* by rising level */
    size_t taken;
} Choice;

typedef struct {
    Arena *arena;
    ModGraph *graph;
    IntMap groups;      /* from name to GroupList */
    IntMap choices;     /* from edge to Choice */
    VEC(Choice *) open; /* those with several candidates */
} Selection;

static bool allows_several(const ModNode *node)
{
    return node->override && node->override->kind == OVERRIDE_MULTIPLE;
}

static const ModNode *find_version(const ModGraph *graph, Sym name, Str version)
{
    for (size_t i = 0; i < graph->found.count; i++) {
        const ModNode *node = graph->found.items[i];
        if (sym_equal(node->entry.name, name) && str_equal(node->entry.version, version))
            return node;
    }
    return NULL;
}

static bool check_allowed_versions(const ModGraph *graph, Diag *err)
{
    const ModFile *root = graph->found.items[0]->file;
    for (size_t i = 0; i < root->overrides.count; i++) {
        const ModOverride *override = &root->overrides.items[i];
        if (override->kind != OVERRIDE_MULTIPLE ||
            mod_find_override(root, override->module) != override)
            continue;
        for (size_t v = 0; v < override->versions.count; v++)
            if (!find_version(graph, override->module, override->versions.items[v]))
                return diag_set(err, "version-conflict", override->loc,
                                "this allows version %s of '%s', which no module asks for",
                                override->versions.items[v].ptr, sym_cstr(override->module));
    }
    return true;
}

static Str ceiling_of(const ModGraph *graph, const ModNode *node)
{
    Str lowest = {0};
    for (size_t i = 0; allows_several(node) && i < node->override->versions.count; i++) {
        Str allowed = node->override->versions.items[i];
        if (find_version(graph, node->entry.name, allowed)->file->level == node->file->level &&
            mod_version_compare(allowed, node->entry.version) >= 0 &&
            mod_version_compare(allowed, lowest) < 0)
            lowest = allowed;
    }
    return lowest;
}

static bool is_higher(const ModNode *a, const ModNode *b)
{
    return mod_version_compare(a->entry.version, b->entry.version) > 0;
}

static GroupList *groups_of(Selection *s, const ModNode *node)
{
    MapValue *slot = int_map_put(s->arena, &s->groups, node->entry.name.id, NULL);
    if (!slot->pointer)
        slot->pointer = ARENA_NEW(s->arena, GroupList);
    return slot->pointer;
}

static void add_to_group(Selection *s, ModNode *node)
{
    GroupList *groups = groups_of(s, node);
    Str ceiling = ceiling_of(s->graph, node);
    for (size_t i = 0; i < groups->count; i++) {
        Group *group = &groups->items[i];
        if (group->level != node->file->level || !str_equal(group->ceiling, ceiling))
            continue;
        if (is_higher(node, group->highest))
            group->highest = node;
        return;
    }
    vec_push(s->arena, groups, (Group){node->file->level, ceiling, node});
}

static int by_level_and_version(const void *a, const void *b)
{
    const Group *x = a, *y = b;
    if (x->level != y->level)
        return x->level < y->level ? -1 : 1;
    return mod_version_compare(x->highest->entry.version, y->highest->entry.version);
}

/* Of each level that the edge takes, the lowest group that is high enough. */
static Choice *make_choice(Selection *s, const ModEdge *edge)
{
    GroupList *groups = groups_of(s, edge->asked);
    qsort(groups->items, groups->count, sizeof(Group), by_level_and_version);
    int64_t least = edge->asked->file->level, most = MAX(least, edge->dep->max_level);
    Choice *choice = ARENA_NEW(s->arena, Choice);
    for (size_t i = 0; i < groups->count; i++) {
        const Group *group = &groups->items[i];
        bool has_level =
            choice->candidates.count && vec_last(&choice->candidates)->file->level == group->level;
        if (!has_level && group->level >= least && group->level <= most &&
            mod_version_compare(group->ceiling, edge->asked->entry.version) >= 0)
            vec_push(s->arena, &choice->candidates, group->highest);
    }
    if (choice->candidates.count > 1)
        vec_push(s->arena, &s->open, choice);
    return choice;
}

static void make_choices(Selection *s)
{
    StrMap by_request = {0};
    for (size_t i = 0; i < s->graph->found.count; i++) {
        const ModNode *node = s->graph->found.items[i];
        for (size_t e = 0; e < node->edges.count; e++) {
            const ModEdge *edge = &node->edges.items[e];
            Str request = str_format(s->arena, "%s %lld", mod_node_str(s->arena, edge->asked).ptr,
                                     (long long)edge->dep->max_level);
            MapValue *slot = str_map_put(s->arena, &by_request, request, NULL);
            if (!slot->pointer)
                slot->pointer = make_choice(s, edge);
            int_map_put(s->arena, &s->choices, pointer_key(edge), NULL)->pointer = slot->pointer;
        }
    }
}

static bool next_combination(Selection *s)
{
    for (size_t i = s->open.count; i-- > 0;) {
        Choice *choice = s->open.items[i];
        if (++choice->taken < choice->candidates.count)
            return true;
        choice->taken = 0;
    }
    return false;
}

/* ---- Trying one combination. `err` is NULL where only the verdict is wanted. ---- */

/* How a module was reached. */
typedef struct {
    const ModNode *from;
    const ModEdge *edge;
} Reach;

static void note_reach(Arena *arena, Reach reach, Diag *err)
{
    const ModNode *node = reach.edge->chosen;
    diag_note(err, reach.edge->dep->loc, "%s gets %s, of level %lld",
              mod_node_str(arena, reach.from).ptr, mod_node_str(arena, node).ptr,
              (long long)node->file->level);
}

static bool fail_levels(Arena *arena, Reach first, Reach second, Diag *err)
{
    const char *name = sym_cstr(second.edge->dep->name);
    diag_set(err, "version-conflict", second.edge->dep->loc,
             "two versions of '%s' with different compatibility levels are needed", name);
    note_reach(arena, first, err);
    note_reach(arena, second, err);
    starlark_era_explain(starlark_era_has(ERA_COMPATIBILITY_LEVELS) ? ERA_COMPATIBILITY_LEVELS
                                                                    : ERA_COMPATIBILITY_LEVELS_IN_9,
                         err);
    return diag_fix(err,
                    "choose one with single_version_override(module_name = \"%s\", version = "
                    "...), or allow both with multiple_version_override",
                    name);
}

static bool fail_not_allowed(Arena *arena, Reach reach, Diag *err)
{
    const ModNode *node = reach.edge->chosen;
    diag_set(err, "version-conflict", node->override->loc,
             "this allows neither %s nor a higher version of its compatibility level",
             mod_node_str(arena, node).ptr);
    note_reach(arena, reach, err);
    return diag_fix(err, "add \"%s\" to the versions", node->entry.version.ptr);
}

static bool fail_twice(Arena *arena, const ModNode *from, const ModEdge *edge, Diag *err)
{
    diag_set(err, "version-conflict", edge->dep->loc, "%s depends on %s twice, under two names",
             mod_node_str(arena, from).ptr, mod_node_str(arena, edge->chosen).ptr);
    return diag_fix(err, "remove one, or keep their versions apart with multiple_version_override");
}

static bool admit(const Selection *s, Arena *arena, IntMap *by_name, Reach reach, Diag *err)
{
    const ModNode *node = reach.edge->chosen;
    if (allows_several(node))
        return ceiling_of(s->graph, node).len || (err && fail_not_allowed(arena, reach, err));
    MapValue *slot = int_map_put(arena, by_name, node->entry.name.id, NULL);
    if (slot->pointer)
        return err && fail_levels(arena, *(const Reach *)slot->pointer, reach, err);
    slot->pointer = arena_copy(arena, &reach, sizeof reach);
    return true;
}

static bool walk(const Selection *s, Arena *arena, Diag *err)
{
    ModNodeList *selected = &s->graph->selected;
    IntMap last_user = {0}, by_name = {0};
    selected->count = 0;
    vec_push(arena_forever(), selected, s->graph->found.items[0]);
    int_map_add(arena, &last_user, pointer_key(selected->items[0]));
    for (size_t i = 0; i < selected->count; i++) {
        ModNode *node = selected->items[i];
        for (size_t e = 0; e < node->edges.count; e++) {
            ModEdge *edge = &node->edges.items[e];
            const Choice *choice = int_map_find(&s->choices, pointer_key(edge))->pointer;
            edge->chosen = choice->candidates.items[choice->taken];
            bool is_new;
            MapValue *user = int_map_put(arena, &last_user, pointer_key(edge->chosen), &is_new);
            if (user->pointer == node)
                return err && fail_twice(arena, node, edge, err);
            user->pointer = node;
            if (is_new && !admit(s, arena, &by_name, (Reach){node, edge}, err))
                return false;
            if (is_new)
                vec_push(arena_forever(), selected, edge->chosen);
        }
    }
    return true;
}

bool mod_select(Arena *scratch, ModGraph *graph, Diag *err)
{
    Selection s = {scratch, graph};
    if (!check_allowed_versions(graph, err))
        return false;
    for (size_t i = 0; i < graph->found.count; i++)
        add_to_group(&s, graph->found.items[i]);
    make_choices(&s);

    Diag first = {0};
    for (size_t tries = 0; tries < MAX_COMBINATIONS; tries++) {
        ArenaMark mark = arena_mark(scratch);
        bool ok = walk(&s, scratch, tries ? NULL : &first);
        arena_release(mark);
        if (ok)
            return true;
        if (!next_combination(&s)) {
            *err = first;
            return false;
        }
    }
    *err = first;
    return diag_note(err, NO_LOC, "Gave up after %d ways to use max_compatibility_level.",
                     MAX_COMBINATIONS);
}
