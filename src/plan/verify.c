/* Whether a plan is whole, and each id in it is safe to follow. */
#include "plan/format.h"

typedef struct {
    const Plan *plan;
    size_t rows[TABLE_COUNT];
    size_t strings;
} Bounds;

#define ROWS(b, table, T) ((const T *)(const void *)(b)->plan->tables[table].ptr)

static bool count_rows(Bounds *b)
{
    static const size_t sizes[TABLE_COUNT] = {
        [TABLE_INFO] = sizeof(PlanInfo),      [TABLE_REQUESTED] = sizeof(TargetId),
        [TABLE_OFFSETS] = sizeof(uint32_t),   [TABLE_TEXT] = 1,
        [TABLE_IDS] = sizeof(uint32_t),       [TABLE_WORDS] = sizeof(Span),
        [TABLE_FILES] = sizeof(PlanFile),     [TABLE_LINKS] = sizeof(PlanLink),
        [TABLE_SETS] = sizeof(PlanSet),       [TABLE_ARGS] = sizeof(PlanArg),
        [TABLE_ACTIONS] = sizeof(PlanAction), [TABLE_TARGETS] = sizeof(PlanTarget),
    };
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        b->rows[i] = b->plan->tables[i].len / sizes[i];
        if (!b->rows[i] && i != TABLE_REQUESTED)
            return false;
    }
    b->strings = b->rows[TABLE_OFFSETS] - 1;
    return true;
}

static bool has_span(const Bounds *b, TableId table, uint64_t first, uint64_t count)
{
    return first + count <= b->rows[table];
}

static bool all_below(const uint32_t *ids, size_t count, size_t end)
{
    bool ok = true;
    for (size_t i = 0; i < count; i++)
        ok &= ids[i] < end;
    return ok;
}

static bool has_ids_below(const Bounds *b, Span span, size_t end)
{
    return has_span(b, TABLE_IDS, span.first, span.count) &&
           all_below(ROWS(b, TABLE_IDS, uint32_t) + span.first, span.count, end);
}

static bool has_set(const Bounds *b, SetItems kind, SetId id)
{
    return !id || (id < b->rows[TABLE_SETS] && ROWS(b, TABLE_SETS, PlanSet)[id].items == kind);
}

static bool has_sets(const Bounds *b, SetItems kind, const SetId *ids, size_t count)
{
    bool ok = true;
    for (size_t i = 0; i < count; i++)
        ok &= has_set(b, kind, ids[i]);
    return ok;
}

#define LIST(...) (const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / 4

static bool check_string(const Bounds *b, StrId id)
{
    const uint32_t *offsets = ROWS(b, TABLE_OFFSETS, uint32_t) + id;
    return offsets[0] < offsets[1] && offsets[1] <= b->rows[TABLE_TEXT] &&
           ROWS(b, TABLE_TEXT, char)[offsets[1] - 1] == '\0';
}

static bool check_words(const Bounds *b, WordsId id)
{
    return has_ids_below(b, ROWS(b, TABLE_WORDS, Span)[id], b->strings);
}

static bool check_file(const Bounds *b, FileId id)
{
    const PlanFile *file = &ROWS(b, TABLE_FILES, PlanFile)[id];
    const uint32_t *offsets = ROWS(b, TABLE_OFFSETS, uint32_t);
    return file->path < b->strings && file->producer < b->rows[TABLE_ACTIONS] &&
           file->root_len < offsets[file->path + 1] - offsets[file->path] &&
           file->kind <= FILE_RUNFILES;
}

static bool check_link(const Bounds *b, LinkId id)
{
    const PlanLink *link = &ROWS(b, TABLE_LINKS, PlanLink)[id];
    return link->path < b->strings && link->file < b->rows[TABLE_FILES];
}

/* Only the blank row is empty, and that is nobody's child. */
static bool check_set(const Bounds *b, SetId id)
{
    static const TableId tables[] = {
        [ITEMS_FILES] = TABLE_FILES, [ITEMS_WORDS] = TABLE_WORDS, [ITEMS_LINKS] = TABLE_LINKS};
    const PlanSet *set = &ROWS(b, TABLE_SETS, PlanSet)[id];
    uint64_t count = (uint64_t)set->item_count + set->child_count;
    if (set->items >= ARRAY_LEN(tables) || set->order > SET_LIST || !id != !count ||
        !has_span(b, TABLE_IDS, set->first, count))
        return false;
    const uint32_t *ids = ROWS(b, TABLE_IDS, uint32_t) + set->first;
    bool ok = all_below(ids, set->item_count, b->rows[tables[set->items]]);
    for (size_t i = set->item_count; i < count; i++)
        ok &= ids[i] && ids[i] < id && has_set(b, set->items, ids[i]);
    return ok;
}

static bool check_arg(const Bounds *b, uint32_t id)
{
    const PlanArg *arg = &ROWS(b, TABLE_ARGS, PlanArg)[id];
    if (!all_below(LIST(arg->format, arg->name, arg->before, arg->after), b->strings))
        return false;
    switch (arg->op) {
    case ARG_STRING:
    case ARG_FAILURE:
        return arg->operand < b->strings;
    case ARG_FILE:
        return arg->operand < b->rows[TABLE_FILES];
    case ARG_EACH:
    case ARG_JOINED:
        return has_set(b, ITEMS_FILES, arg->operand) || has_set(b, ITEMS_WORDS, arg->operand);
    default:
        return arg->op == ARG_PARAM_FILE && arg->style <= PARAMS_WINDOWS;
    }
}

static bool check_action(const Bounds *b, ActionId id)
{
    const PlanAction *a = &ROWS(b, TABLE_ACTIONS, PlanAction)[id];
    if (!has_span(b, TABLE_ARGS, a->args.first, a->args.count))
        return false;
    const PlanArg *args = ROWS(b, TABLE_ARGS, PlanArg) + a->args.first;
    for (size_t i = 0; i < a->args.count; i++) {
        if (args[i].op == ARG_PARAM_FILE && args[i].operand >= a->args.count - i)
            return false;
    }
    return a->kind <= ACTION_DEF_FILE && all_below(LIST(a->mnemonic, a->message), b->strings) &&
           a->owner < b->rows[TABLE_TARGETS] && a->depfile < b->rows[TABLE_FILES] &&
           has_sets(b, ITEMS_FILES, LIST(a->inputs, a->prunable, a->outputs)) &&
           has_sets(b, ITEMS_WORDS, LIST(a->system_dirs, a->env, a->exec_info)) &&
           has_sets(b, ITEMS_LINKS, LIST(a->links, a->root_links));
}

static bool check_target(const Bounds *b, TargetId id)
{
    const PlanTarget *t = &ROWS(b, TABLE_TARGETS, PlanTarget)[id];
    return all_below(LIST(t->label, t->kind, t->config, t->aspect, t->build_file, t->size,
                          t->timeout, t->log_dir),
                     b->strings) &&
           all_below(LIST(t->executable, t->runfiles, t->coverage_manifest),
                     b->rows[TABLE_FILES]) &&
           has_ids_below(b, t->deps, b->rows[TABLE_TARGETS]) &&
           has_sets(b, ITEMS_FILES,
                    LIST(t->files, t->wanted, t->coverage_inputs, t->package.runfiles)) &&
           has_sets(
               b, ITEMS_WORDS,
               LIST(t->tags, t->args, t->env, t->exec_info, t->shell_env, t->package.imports)) &&
           has_sets(b, ITEMS_LINKS, LIST(t->package.links, t->package.root_links));
}

static bool check_info(const Bounds *b)
{
    const PlanInfo *info = plan_info(b->plan);
    IdSpan requested = plan_requested(b->plan);
    return all_below(LIST(info->workspace_name, info->config, info->os, info->cpu), b->strings) &&
           has_set(b, ITEMS_WORDS, info->repositories) && info->python < b->rows[TABLE_FILES] &&
           has_set(b, ITEMS_FILES, info->coverage_tools) &&
           info->run_under < b->rows[TABLE_TARGETS] &&
           all_below(requested.items, requested.count, b->rows[TABLE_TARGETS]);
}

static inline bool check_each(const Bounds *b, size_t count,
                              bool (*check)(const Bounds *, uint32_t))
{
    for (size_t id = 0; id < count; id++) {
        if (!check(b, (uint32_t)id))
            return false;
    }
    return true;
}

bool plan_verify(const Plan *plan)
{
    Bounds b = {plan};
    return fingerprint_equal(plan_checksum(plan), plan->id) && count_rows(&b) && check_info(&b) &&
           check_each(&b, b.strings, check_string) &&
           check_each(&b, b.rows[TABLE_WORDS], check_words) &&
           check_each(&b, b.rows[TABLE_FILES], check_file) &&
           check_each(&b, b.rows[TABLE_LINKS], check_link) &&
           check_each(&b, b.rows[TABLE_SETS], check_set) &&
           check_each(&b, b.rows[TABLE_ARGS], check_arg) &&
           check_each(&b, b.rows[TABLE_ACTIONS], check_action) &&
           check_each(&b, b.rows[TABLE_TARGETS], check_target);
}
