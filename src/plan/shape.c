#include "plan/shape.h"

struct ShapeCache {
    Arena *arena;
    const Plan *plan;
    Fingerprint *sets; /* zero until computed */
    U32List pending;
    Buf text; /* what is being fingerprinted */
};

ShapeCache *shape_cache_new(Arena *arena, const Plan *plan)
{
    ShapeCache *cache = ARENA_NEW(arena, ShapeCache);
    *cache = (ShapeCache){arena, plan, ARENA_ARRAY(arena, Fingerprint, plan_set_count(plan)),
                          .text = {.arena = arena}};
    return cache;
}

static void add_number(ShapeCache *cache, uint32_t number)
{
    buf_add_bytes(&cache->text, &number, sizeof number);
}

static void add_str(ShapeCache *cache, StrId id)
{
    Str s = plan_str(cache->plan, id);
    add_number(cache, (uint32_t)s.len);
    buf_add(&cache->text, s);
}

static void add_file(ShapeCache *cache, FileId id)
{
    add_number(cache, plan_file(cache->plan, id)->kind);
    add_str(cache, plan_file(cache->plan, id)->path);
}

static void add_item(ShapeCache *cache, SetItems kind, uint32_t id)
{
    if (kind == ITEMS_FILES) {
        add_file(cache, id);
    } else if (kind == ITEMS_LINKS) {
        add_str(cache, plan_link(cache->plan, id)->path);
        add_file(cache, plan_link(cache->plan, id)->file);
    } else {
        IdSpan words = plan_words(cache->plan, id);
        add_number(cache, (uint32_t)words.count);
        for (size_t i = 0; i < words.count; i++)
            add_str(cache, words.items[i]);
    }
}

static void add_set(ShapeCache *cache, SetId id)
{
    buf_add_bytes(&cache->text, &cache->sets[id], sizeof *cache->sets);
}

static bool is_known(const ShapeCache *cache, SetId id)
{
    return !id || cache->sets[id].lo || cache->sets[id].hi;
}

static void compute_set(ShapeCache *cache, SetId id)
{
    const PlanSet *set = plan_set(cache->plan, id);
    IdSpan items = plan_set_items(cache->plan, id), children = plan_set_children(cache->plan, id);
    cache->text.len = 0;
    add_number(cache, (uint32_t)set->order << 16 | set->items);
    add_number(cache, set->item_count);
    for (size_t i = 0; i < items.count; i++)
        add_item(cache, set->items, items.items[i]);
    for (size_t i = 0; i < children.count; i++)
        add_set(cache, children.items[i]);
    cache->sets[id] = fingerprint_of(buf_str(&cache->text));
}

Fingerprint shape_of_set(ShapeCache *cache, SetId set)
{
    vec_push(cache->arena, &cache->pending, set);
    while (cache->pending.count > 0) {
        SetId id = vec_last(&cache->pending);
        if (is_known(cache, id)) {
            cache->pending.count--;
            continue;
        }
        IdSpan children = plan_set_children(cache->plan, id);
        for (size_t i = 0; i < children.count; i++) {
            if (!is_known(cache, children.items[i]))
                vec_push(cache->arena, &cache->pending, children.items[i]);
        }
        if (vec_last(&cache->pending) == id)
            compute_set(cache, id);
    }
    return cache->sets[set];
}

static bool takes_set(const PlanArg *arg)
{
    return arg->op == ARG_EACH || arg->op == ARG_JOINED;
}

static void add_arg(ShapeCache *cache, const PlanArg *arg)
{
    add_number(cache, (uint32_t)(arg->op << 16 | arg->flags << 8 | arg->style));
    if (takes_set(arg))
        add_set(cache, arg->operand);
    else if (arg->op == ARG_FILE)
        add_file(cache, arg->operand);
    else if (arg->op == ARG_PARAM_FILE)
        add_number(cache, arg->operand);
    else
        add_str(cache, arg->operand);
    const StrId texts[] = {arg->format, arg->name, arg->before, arg->after};
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        add_str(cache, texts[i]);
}

Fingerprint shape_of_action(ShapeCache *cache, ActionId id)
{
    const PlanAction *action = plan_action(cache->plan, id);
    const PlanArg *args = plan_args(cache->plan, action);
    const SetId sets[] = {action->inputs, action->prunable,  action->outputs, action->system_dirs,
                          action->env,    action->exec_info, action->links,   action->root_links};
    for (size_t i = 0; i < ARRAY_LEN(sets); i++)
        shape_of_set(cache, sets[i]);
    for (size_t i = 0; i < action->args.count; i++) {
        if (takes_set(&args[i]))
            shape_of_set(cache, args[i].operand);
    }

    cache->text.len = 0;
    add_number(cache, (uint32_t)action->kind << 16 | action->flags);
    add_file(cache, action->depfile);
    for (size_t i = 0; i < ARRAY_LEN(sets); i++)
        add_set(cache, sets[i]);
    for (size_t i = 0; i < action->args.count; i++)
        add_arg(cache, &args[i]);
    return fingerprint_of(buf_str(&cache->text));
}
