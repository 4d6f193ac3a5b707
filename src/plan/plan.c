#include "plan/format.h"

#define ROW_COUNT(plan, table, T) ((uint32_t)((plan)->tables[table].len / sizeof(T)))
#define ROWS(plan, table, T) ((const T *)(const void *)(plan)->tables[table].ptr)
#define ROW(plan, table, T, id) \
    (assert((id) < ROW_COUNT(plan, table, T)), ROWS(plan, table, T) + (id))

static bool find_tables(Plan *plan)
{
    Str rest = {plan->mapping.bytes, plan->mapping.size};
    const PlanHeader *header = plan->mapping.bytes;
    if (rest.len < sizeof *header || !str_starts_with(rest, STR(PLAN_MAGIC)))
        return false;
    plan->id = header->id;
    rest = str_skip(rest, sizeof *header);
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        uint64_t size = header->sizes[i];
        if (size > rest.len || table_padding(size) > rest.len - size)
            return false;
        plan->tables[i] = str_prefix(rest, size);
        rest = str_skip(rest, size + table_padding(size));
    }
    return rest.len == 0;
}

Plan *plan_open(Str path)
{
    Plan *plan = mem_alloc(sizeof *plan);
    plan->path = sym_intern(path);
    if (os_map(sym_cstr(plan->path), &plan->mapping) == OS_OK && find_tables(plan))
        return plan;
    plan_close(plan);
    return NULL;
}

Fingerprint plan_checksum(const Plan *plan)
{
    Fingerprint sum = {0};
    for (size_t i = 0; i < TABLE_COUNT; i++)
        sum = fingerprint_add_str(sum, plan->tables[i]);
    return sum;
}

void plan_close(Plan *plan)
{
    if (plan)
        os_unmap(&plan->mapping);
    mem_free(plan);
}

Fingerprint plan_id(const Plan *plan)
{
    return plan->id;
}

const PlanInfo *plan_info(const Plan *plan)
{
    return ROWS(plan, TABLE_INFO, PlanInfo);
}

IdSpan plan_requested(const Plan *plan)
{
    return (IdSpan){ROWS(plan, TABLE_REQUESTED, TargetId),
                    ROW_COUNT(plan, TABLE_REQUESTED, TargetId)};
}

uint32_t plan_file_count(const Plan *plan)
{
    return ROW_COUNT(plan, TABLE_FILES, PlanFile);
}

uint32_t plan_set_count(const Plan *plan)
{
    return ROW_COUNT(plan, TABLE_SETS, PlanSet);
}

uint32_t plan_action_count(const Plan *plan)
{
    return ROW_COUNT(plan, TABLE_ACTIONS, PlanAction);
}

uint32_t plan_target_count(const Plan *plan)
{
    return ROW_COUNT(plan, TABLE_TARGETS, PlanTarget);
}

Str plan_str(const Plan *plan, StrId id)
{
    const uint32_t *end = ROW(plan, TABLE_OFFSETS, uint32_t, id + 1);
    return str_slice(plan->tables[TABLE_TEXT], end[-1], *end - 1);
}

IdSpan plan_ids(const Plan *plan, Span span)
{
    return (IdSpan){ROWS(plan, TABLE_IDS, uint32_t) + span.first, span.count};
}

IdSpan plan_words(const Plan *plan, WordsId id)
{
    return plan_ids(plan, *ROW(plan, TABLE_WORDS, Span, id));
}

const PlanFile *plan_file(const Plan *plan, FileId id)
{
    return ROW(plan, TABLE_FILES, PlanFile, id);
}

const PlanLink *plan_link(const Plan *plan, LinkId id)
{
    return ROW(plan, TABLE_LINKS, PlanLink, id);
}

const PlanSet *plan_set(const Plan *plan, SetId id)
{
    return ROW(plan, TABLE_SETS, PlanSet, id);
}

const PlanAction *plan_action(const Plan *plan, ActionId id)
{
    return ROW(plan, TABLE_ACTIONS, PlanAction, id);
}

const PlanTarget *plan_target(const Plan *plan, TargetId id)
{
    return ROW(plan, TABLE_TARGETS, PlanTarget, id);
}

const PlanArg *plan_args(const Plan *plan, const PlanAction *action)
{
    return ROWS(plan, TABLE_ARGS, PlanArg) + action->args.first;
}

IdSpan plan_set_items(const Plan *plan, SetId id)
{
    const PlanSet *set = plan_set(plan, id);
    return plan_ids(plan, (Span){set->first, set->item_count});
}

IdSpan plan_set_children(const Plan *plan, SetId id)
{
    const PlanSet *set = plan_set(plan, id);
    return plan_ids(plan, (Span){set->first + set->item_count, set->child_count});
}

Str plan_file_path(const Plan *plan, FileId id)
{
    return plan_str(plan, plan_file(plan, id)->path);
}

Str plan_file_short_path(Arena *arena, const Plan *plan, FileId id)
{
    Str path = str_skip(plan_file_path(plan, id), plan_file(plan, id)->root_len);
    return str_drop_prefix(&path, STR("external/")) ? str_concat(arena, STR("../"), path) : path;
}
