#include "base/map.h"
#include "plan/expand.h"

/* One thing left to do: enter a set, or yield its own items. */
typedef struct {
    SetId set;
    bool yields_items;
} Step;

typedef struct {
    const Plan *plan;
    Arena *arena, *scratch;
    VEC(Step) steps; /* the next one is last */
    IntMap entered, yielded;
    U32List *out;
} Walk;

static void enter(Walk *walk, SetId id)
{
    if (!int_map_add(walk->scratch, &walk->entered, id))
        return;
    SetOrder order = plan_set(walk->plan, id)->order;
    IdSpan children = plan_set_children(walk->plan, id);
    if (order != SET_PREORDER)
        vec_push(walk->scratch, &walk->steps, (Step){id, true});
    for (size_t i = 0; i < children.count; i++) {
        size_t at = order == SET_TOPOLOGICAL ? i : children.count - 1 - i;
        vec_push(walk->scratch, &walk->steps, (Step){children.items[at], false});
    }
    if (order == SET_PREORDER)
        vec_push(walk->scratch, &walk->steps, (Step){id, true});
}

static void yield_items(Walk *walk, SetId id)
{
    SetOrder order = plan_set(walk->plan, id)->order;
    IdSpan items = plan_set_items(walk->plan, id);
    for (size_t i = 0; i < items.count; i++) {
        uint32_t item = items.items[order == SET_TOPOLOGICAL ? items.count - 1 - i : i];
        if (order == SET_LIST || int_map_add(walk->scratch, &walk->yielded, item))
            vec_push(walk->arena, walk->out, item);
    }
}

void plan_flatten(Arena *arena, const Plan *plan, SetId set, U32List *items)
{
    if (!set)
        return;
    ArenaMark scratch = scratch_begin(arena);
    Walk walk = {.plan = plan, .arena = arena, .scratch = scratch.arena, .out = items};
    size_t first = items->count;
    for (enter(&walk, set); walk.steps.count > 0;) {
        Step step = vec_pop(&walk.steps);
        (step.yields_items ? yield_items : enter)(&walk, step.set);
    }
    arena_release(scratch);

    if (plan_set(plan, set)->order != SET_TOPOLOGICAL)
        return;
    for (size_t last = items->count; first + 1 < last; first++, last--) {
        uint32_t item = items->items[first];
        items->items[first] = items->items[last - 1];
        items->items[last - 1] = item;
    }
}

void plan_flatten_strings(Arena *arena, const Plan *plan, SetId set, StrList *strings)
{
    U32List items = {0};
    plan_flatten(NULL, plan, set, &items);
    vec_reserve(arena, strings, items.count);
    bool holds_files = plan_set(plan, set)->items == ITEMS_FILES;
    for (size_t i = 0; i < items.count; i++) {
        if (holds_files) {
            vec_push(arena, strings, plan_file_path(plan, items.items[i]));
            continue;
        }
        IdSpan words = plan_words(plan, items.items[i]);
        for (size_t j = 0; j < words.count; j++)
            vec_push(arena, strings, plan_str(plan, words.items[j]));
    }
    vec_free(&items);
}
