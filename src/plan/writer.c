#include "plan/writer.h"

#include "base/fs.h"
#include "base/map.h"
#include "base/path.h"
#include "os/traits.h"
#include "plan/conflict.h"
#include "plan/format.h"

/* Finds a table's rows by their content. A slot is hash << 32 | id, or 0 while free. */
typedef struct {
    uint64_t *slots;
    size_t count, capacity;
} RowIndex;

typedef bool (*RowMatches)(const PlanWriter *writer, uint32_t id, const void *wanted);

typedef struct {
    FileId file;
    WordsId word;
} StrUses;

/* The tables are on the C heap. */
struct PlanWriter {
    PlanInfo info;
    U32List requested, offsets, ids;
    Buf text;
    VEC(Span) words;
    VEC(PlanFile) files;
    VEC(PlanLink) links;
    VEC(PlanSet) sets;
    VEC(PlanArg) args;
    VEC(PlanAction) actions;
    VEC(PlanTarget) targets;

    RowIndex string_index, set_index;
    VEC(StrUses) uses; /* by StrId */
    IntMap link_index;
};

#define BYTES_OF(vec) ((Str){(const char *)(vec).items, (vec).count * sizeof *(vec).items})
#define LAST_ID(vec) ((uint32_t)(vec).count - 1)

/* Valid until the writer next changes. */
static Plan view_of(const PlanWriter *w)
{
    return (Plan){{
        [TABLE_INFO] = {(const char *)&w->info, sizeof w->info},
        [TABLE_REQUESTED] = BYTES_OF(w->requested),
        [TABLE_OFFSETS] = BYTES_OF(w->offsets),
        [TABLE_TEXT] = {w->text.ptr, w->text.len},
        [TABLE_IDS] = BYTES_OF(w->ids),
        [TABLE_WORDS] = BYTES_OF(w->words),
        [TABLE_FILES] = BYTES_OF(w->files),
        [TABLE_LINKS] = BYTES_OF(w->links),
        [TABLE_SETS] = BYTES_OF(w->sets),
        [TABLE_ARGS] = BYTES_OF(w->args),
        [TABLE_ACTIONS] = BYTES_OF(w->actions),
        [TABLE_TARGETS] = BYTES_OF(w->targets),
    }};
}

/* The slot of the matching row, or the free one where it belongs. */
static uint64_t *index_slot(const PlanWriter *w, const RowIndex *index, uint32_t hash,
                            RowMatches matches, const void *wanted)
{
    for (size_t at = hash;; at++) {
        uint64_t *slot = &index->slots[at & (index->capacity - 1)];
        if (!*slot || (matches && *slot >> 32 == hash && matches(w, (uint32_t)*slot, wanted)))
            return slot;
    }
}

static void index_grow(RowIndex *index)
{
    RowIndex old = *index;
    index->capacity = MAX(old.capacity * 2, 1024);
    index->slots = mem_alloc(index->capacity * sizeof *index->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i])
            *index_slot(NULL, index, (uint32_t)(old.slots[i] >> 32), NULL, NULL) = old.slots[i];
    }
    mem_free(old.slots);
}

static void index_fill(RowIndex *index, uint64_t *slot, uint32_t hash, uint32_t id)
{
    *slot = (uint64_t)hash << 32 | id;
    if (++index->count * 4 >= index->capacity * 3)
        index_grow(index);
}

static StrId append_str(PlanWriter *w, Str s)
{
    buf_add(&w->text, s);
    buf_add_char(&w->text, '\0');
    vec_push(NULL, &w->offsets, (uint32_t)w->text.len);
    vec_push(NULL, &w->uses, (StrUses){0});
    return LAST_ID(w->uses);
}

PlanWriter *plan_writer_new(void)
{
    PlanWriter *w = mem_alloc(sizeof *w);
    index_grow(&w->string_index);
    index_grow(&w->set_index);
    vec_push(NULL, &w->offsets, 0);
    append_str(w, STR(""));
    vec_push(NULL, &w->ids, 0);
    vec_push(NULL, &w->words, (Span){0});
    vec_push(NULL, &w->files, (PlanFile){0});
    vec_push(NULL, &w->links, (PlanLink){0});
    vec_push(NULL, &w->sets, (PlanSet){0});
    vec_push(NULL, &w->args, (PlanArg){0});
    vec_push(NULL, &w->actions, (PlanAction){0});
    vec_push(NULL, &w->targets, (PlanTarget){0});
    return w;
}

void plan_writer_free(PlanWriter *w)
{
    Plan plan = view_of(w);
    for (size_t i = TABLE_INFO + 1; i < TABLE_COUNT; i++)
        mem_free((void *)plan.tables[i].ptr);
    mem_free(w->string_index.slots);
    mem_free(w->set_index.slots);
    vec_free(&w->uses);
    int_map_free(&w->link_index);
    mem_free(w);
}

static Str written_str(const PlanWriter *w, StrId id)
{
    return str_slice((Str){w->text.ptr, w->text.len}, w->offsets.items[id],
                     w->offsets.items[id + 1] - 1);
}

static bool string_matches(const PlanWriter *w, uint32_t id, const void *wanted)
{
    return str_equal(written_str(w, id), *(const Str *)wanted);
}

StrId plan_add_str(PlanWriter *w, Str s)
{
    if (s.len == 0)
        return 0;
    uint32_t hash = (uint32_t)str_hash(s);
    uint64_t *slot = index_slot(w, &w->string_index, hash, string_matches, &s);
    if (*slot)
        return (StrId)*slot;
    StrId id = append_str(w, s);
    index_fill(&w->string_index, slot, hash, id);
    return id;
}

Span plan_add_ids(PlanWriter *w, IdSpan ids)
{
    Span span = {(uint32_t)w->ids.count, (uint32_t)ids.count};
    for (size_t i = 0; i < ids.count; i++)
        vec_push(NULL, &w->ids, ids.items[i]);
    return span;
}

WordsId plan_add_words(PlanWriter *w, const Str *words, size_t count)
{
    vec_push(NULL, &w->words, (Span){(uint32_t)w->ids.count, (uint32_t)count});
    for (size_t i = 0; i < count; i++)
        vec_push(NULL, &w->ids, plan_add_str(w, words[i]));
    return LAST_ID(w->words);
}

WordsId plan_add_word(PlanWriter *w, Str word)
{
    StrId id = plan_add_str(w, word);
    if (!w->uses.items[id].word) {
        vec_push(NULL, &w->words, plan_add_ids(w, (IdSpan){&id, 1}));
        w->uses.items[id].word = LAST_ID(w->words);
    }
    return w->uses.items[id].word;
}

LinkId plan_add_link(PlanWriter *w, Str path, FileId file)
{
    PlanLink link = {plan_add_str(w, path), file};
    MapValue *known = int_map_put(NULL, &w->link_index, pair_key(link.path, file), NULL);
    if (!known->number) {
        vec_push(NULL, &w->links, link);
        known->number = LAST_ID(w->links);
    }
    return (LinkId)known->number;
}

FileId plan_add_file(PlanWriter *w, Str path, size_t root_len, FileKind kind)
{
    StrId id = plan_add_str(w, path);
    if (!w->uses.items[id].file) {
        vec_push(NULL, &w->files, (PlanFile){id, 0, (uint16_t)root_len, (uint16_t)kind});
        w->uses.items[id].file = LAST_ID(w->files);
    }
    return w->uses.items[id].file;
}

static Str set_ids(const PlanWriter *w, const PlanSet *set)
{
    size_t count = (size_t)set->item_count + set->child_count;
    return (Str){(const char *)(w->ids.items + set->first), count * sizeof *w->ids.items};
}

static bool set_matches(const PlanWriter *w, uint32_t id, const void *wanted)
{
    const PlanSet *a = &w->sets.items[id], *b = wanted;
    return a->item_count == b->item_count && a->order == b->order && a->items == b->items &&
           str_equal(set_ids(w, a), set_ids(w, b));
}

SetId plan_add_set(PlanWriter *w, SetItems kind, SetOrder order, IdSpan items, IdSpan children)
{
    /* The ids are appended on trial, and taken back if no new set needs them. */
    PlanSet set = {plan_add_ids(w, items).first, (uint32_t)items.count, 0, (uint16_t)order,
                   (uint16_t)kind};
    for (size_t i = 0; i < children.count; i++) {
        if (children.items[i]) {
            vec_push(NULL, &w->ids, children.items[i]);
            set.child_count++;
        }
    }
    if (w->ids.count == set.first)
        return 0;

    uint32_t hash = (uint32_t)str_hash(set_ids(w, &set)) + (uint32_t)(kind * 8 + order);
    uint64_t *slot = index_slot(w, &w->set_index, hash, set_matches, &set);
    if (*slot) {
        w->ids.count = set.first;
        return (SetId)*slot;
    }
    vec_push(NULL, &w->sets, set);
    index_fill(&w->set_index, slot, hash, LAST_ID(w->sets));
    return LAST_ID(w->sets);
}

SetId plan_add_word_list(PlanWriter *w, StrList words)
{
    U32List ids = {0};
    for (size_t i = 0; i < words.count; i++)
        vec_push(NULL, &ids, plan_add_word(w, words.items[i]));
    SetId set = plan_add_set(w, ITEMS_WORDS, SET_LIST, (IdSpan){ids.items, ids.count}, (IdSpan){0});
    vec_free(&ids);
    return set;
}

Span plan_add_args(PlanWriter *w, const PlanArg *args, size_t count)
{
    Span span = {(uint32_t)w->args.count, (uint32_t)count};
    for (size_t i = 0; i < count; i++)
        vec_push(NULL, &w->args, args[i]);
    return span;
}

bool plan_add_action(PlanWriter *w, const PlanAction *action, ActionId *id, Diag *err)
{
    vec_push(NULL, &w->actions, *action);
    Plan plan = view_of(w);
    IdSpan outputs = plan_set_items(&plan, action->outputs);
    for (size_t i = 0; i < outputs.count; i++) {
        *id = w->files.items[outputs.items[i]].producer;
        if (*id) {
            bool ok = conflict_check_shared(&plan, *id, LAST_ID(w->actions), outputs.items[i], err);
            w->actions.count--;
            return ok;
        }
    }
    *id = LAST_ID(w->actions);
    for (size_t i = 0; i < outputs.count; i++)
        w->files.items[outputs.items[i]].producer = *id;
    return true;
}

TargetId plan_add_target(PlanWriter *w, const PlanTarget *target)
{
    vec_push(NULL, &w->targets, *target);
    return LAST_ID(w->targets);
}

PlanTarget *plan_edit_target(PlanWriter *w, TargetId id)
{
    assert(id < w->targets.count);
    return &w->targets.items[id];
}

PlanInfo *plan_edit_info(PlanWriter *w)
{
    return &w->info;
}

void plan_add_requested(PlanWriter *w, TargetId id)
{
    vec_push(NULL, &w->requested, id);
}

/* The output at `path`, or none. */
static FileId find_output(const PlanWriter *w, Str path)
{
    uint64_t slot =
        *index_slot(w, &w->string_index, (uint32_t)str_hash(path), string_matches, &path);
    FileId id = w->uses.items[(StrId)slot].file;
    return slot && w->files.items[id].producer ? id : 0;
}

static bool check_nesting(const PlanWriter *w, Diag *err)
{
    Str checked = {0}; /* the last output's folder: most outputs lie beside the one before */
    for (FileId id = 1; id < w->files.count; id++) {
        const PlanFile *file = &w->files.items[id];
        Str parent = path_dirname(written_str(w, file->path));
        if (!file->producer)
            continue;
        for (Str dir = parent; dir.len > file->root_len && !path_is_under(checked, dir, NULL);
             dir = path_dirname(dir)) {
            FileId outer = find_output(w, dir);
            Plan plan = view_of(w);
            if (outer)
                return conflict_nested(&plan, outer, id, err);
        }
        checked = parent;
    }
    return true;
}

static bool check_case(const PlanWriter *w, Diag *err)
{
    ArenaMark scratch = scratch_begin(NULL);
    Plan plan = view_of(w);
    StrMap outputs = {0};
    bool ok = true;
    for (FileId id = 1; ok && id < w->files.count; id++) {
        if (!w->files.items[id].producer)
            continue;
        Str key = path_key(scratch.arena, written_str(w, w->files.items[id].path));
        MapValue *first = str_map_put(scratch.arena, &outputs, key, NULL);
        ok = !first->number || conflict_of_case(&plan, (FileId)first->number, id, err);
        first->number = id;
    }
    arena_release(scratch);
    return ok;
}

static void list_repositories(PlanWriter *w)
{
    ArenaMark scratch = scratch_begin(NULL);
    StrList names = {0};
    StrMap seen = {0};
    for (FileId id = 1; id < w->files.count; id++) {
        Str path = written_str(w, w->files.items[id].path), name;
        if (w->files.items[id].kind == FILE_SOURCE && str_drop_prefix(&path, STR("external/")) &&
            str_next(&path, '/', &name) && str_map_add(scratch.arena, &seen, name))
            vec_push(scratch.arena, &names, str_copy(scratch.arena, name));
    }
    str_list_sort(&names);
    w->info.repositories = plan_add_word_list(w, names);
    arena_release(scratch);
}

bool plan_writer_save(PlanWriter *w, Str path, Diag *err)
{
    if (w->text.len > UINT32_MAX || w->ids.count > UINT32_MAX || w->args.count > UINT32_MAX)
        return diag_set(err, "plan-too-large", NO_LOC,
                        "the requested targets need more than 4 GiB of paths and arguments");
    if (!check_nesting(w, err) || (os_traits.ignores_case && !check_case(w, err)))
        return false;
    list_repositories(w);

    Plan plan = view_of(w);
    PlanHeader header = {.id = plan_checksum(&plan)};
    memcpy(header.magic, PLAN_MAGIC, sizeof header.magic);
    Str parts[1 + 2 * TABLE_COUNT] = {{(const char *)&header, sizeof header}};
    static const char zeros[8];
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        header.sizes[i] = plan.tables[i].len;
        parts[1 + 2 * i] = plan.tables[i];
        parts[2 + 2 * i] = (Str){zeros, table_padding(plan.tables[i].len)};
    }
    return fs_write_derived(path, parts, ARRAY_LEN(parts), err);
}
