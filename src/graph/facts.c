/* A Task's view of the outside, and the record of it. */
#include "base/path.h"
#include "graph/node.h"

static const Fact *find(const Facts *facts, FactType type, Str name)
{
    MapValue *found = str_map_find(&facts->by_name[type], name);
    return found ? found->constant : NULL;
}

static const Fact *recall(Task *task, FactType type, Str name)
{
    Facts *facts = &task->graph->facts;
    os_mutex_lock(&facts->lock);
    const Fact *fact = find(facts, type, name);
    os_mutex_unlock(&facts->lock);
    return fact;
}

/* Observes afresh, and returns the first record of this fact. A listing needs arena_forever(). */
static const Fact *observe(Task *task, Arena *arena, FactType type, Str name, Sight *sight,
                           Observation *seen)
{
    Facts *facts = &task->graph->facts;
    Arena *forever = arena_forever();
    const Fact *fact = recall(task, type, name);
    name = fact ? fact->name : str_copy(forever, name);
    *seen = fact_observe(arena, task->graph->layout, type, name, sight);

    os_mutex_lock(&facts->lock);
    MapValue *slot = str_map_put(NULL, &facts->by_name[type], name, NULL);
    if (!slot->constant) {
        Fact made = {type, name, *seen, sight->listing};
        slot->constant = arena_copy(forever, &made, sizeof made);
        vec_push(NULL, &facts->all, slot->constant);
    }
    fact = slot->constant;
    facts->incomplete |= !observation_agrees(&fact->seen, seen);
    os_mutex_unlock(&facts->lock);
    return fact;
}

static OsError observe_text(Task *task, Arena *arena, FactType type, Str name, Str *text)
{
    Sight sight;
    Observation seen;
    observe(task, arena, type, name, &sight, &seen);
    *text = sight.text;
    return seen.outcome;
}

static OsKind kind_in_listing(Listing listing, Str name)
{
    size_t low = 0, high = listing.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = str_compare(name, listing.items[middle].name);
        if (order == 0)
            return listing.items[middle].kind;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return OS_KIND_ABSENT;
}

/* The kind that other facts give the path, or OS_KIND_LINK if they do not tell. */
static OsKind implied_kind(const Facts *facts, Str path)
{
    const Fact *fact = find(facts, FACT_FILE, path);
    if (fact && fact->seen.outcome == OS_OK)
        return OS_KIND_FILE;
    fact = find(facts, FACT_LISTING, path);
    if (fact && fact->seen.outcome == OS_OK)
        return OS_KIND_DIR;

    /* Names that exist although a listing lacks them. */
    Str name = path_basename(path);
    if (name.len == 0 || str_is(name, ".") || str_is(name, ".."))
        return OS_KIND_LINK;
    fact = find(facts, FACT_LISTING, path_dirname(path));
    return fact && fact->seen.outcome == OS_OK ? kind_in_listing(fact->listing, name)
                                               : OS_KIND_LINK;
}

bool fact_is_implied(const Facts *facts, const Fact *fact)
{
    return fact->type == FACT_KIND && implied_kind(facts, fact->name) == fact->seen.outcome;
}

bool task_read_file(Task *task, Arena *arena, Str path, Str *text, Diag *err)
{
    Sight sight;
    Observation seen;
    observe(task, arena, FACT_FILE, path, &sight, &seen);
    *text = sight.text;
    if (seen.outcome != OS_OK)
        *err = sight.err;
    return seen.outcome == OS_OK;
}

bool task_list_dir(Task *task, Str path, Listing *out, Diag *err)
{
    const Fact *fact = recall(task, FACT_LISTING, path);
    if (fact && fact->seen.outcome == OS_OK) {
        *out = fact->listing;
        return true;
    }

    Sight sight;
    Observation seen;
    fact = observe(task, arena_forever(), FACT_LISTING, path, &sight, &seen);
    *out = fact->seen.outcome == OS_OK ? fact->listing : sight.listing;
    if (seen.outcome != OS_OK)
        *err = sight.err;
    return seen.outcome == OS_OK;
}

OsKind task_file_kind(Task *task, Str path)
{
    Facts *facts = &task->graph->facts;
    os_mutex_lock(&facts->lock);
    const Fact *fact = find(facts, FACT_KIND, path);
    OsKind kind = fact ? (OsKind)fact->seen.outcome : implied_kind(facts, path);
    os_mutex_unlock(&facts->lock);
    if (kind != OS_KIND_LINK)
        return kind;

    Sight sight;
    Observation seen;
    return observe(task, NULL, FACT_KIND, path, &sight, &seen)->seen.outcome;
}

bool task_read_link(Task *task, Arena *arena, Str path, Str *target)
{
    return observe_text(task, arena, FACT_LINK, path, target) == OS_OK;
}

OsError task_real_path(Task *task, Arena *arena, Str path, Str *real)
{
    return observe_text(task, arena, FACT_REAL_PATH, path, real);
}

void task_watch_stat(Task *task, Str path)
{
    Str nothing;
    observe_text(task, NULL, FACT_STAT, path, &nothing);
}

bool task_getenv(Task *task, Str name, Str *value)
{
    return observe_text(task, arena_forever(), FACT_VARIABLE, name, value) == OS_OK;
}

void task_forbid_seal(Task *task)
{
    Facts *facts = &task->graph->facts;
    os_mutex_lock(&facts->lock);
    facts->incomplete = true;
    os_mutex_unlock(&facts->lock);
}
