#include "action/set_writer.h"

#include "action/runfiles.h"

/* A node this small with no children is cheaper to write again, and have the plan recognise, than
 * to remember. */
enum { SMALL_NODE = 4 };

/* One way to turn values into the items of a set. */
typedef struct {
    SetItems kind;
    Mapping *mapping; /* of words; NULL to write each as text */
    IntMap nodes;     /* by address, to a packed Outcome */
} Conversion;

typedef struct {
    Value node;
    size_t next_child;
} Visit;

struct SetWriter {
    Task *task;
    PlanWriter *plan;
    Arena arena;
    U32List str_ids, file_ids; /* by Sym id */
    Conversion files, words, links;
    IntMap mapped_by_function;
    VEC(Conversion *) mapped;

    VEC(Visit) visits;
    U32List items, children;
};

SetWriter *set_writer_new(Task *task, PlanWriter *plan)
{
    SetWriter *writer = mem_alloc(sizeof *writer);
    writer->task = task;
    writer->plan = plan;
    writer->files.kind = ITEMS_FILES;
    writer->words.kind = ITEMS_WORDS;
    writer->links.kind = ITEMS_LINKS;
    return writer;
}

void set_writer_free(SetWriter *writer)
{
    for (size_t i = 0; i < writer->mapped.count; i++) {
        Conversion *conversion = writer->mapped.items[i];
        int_map_free(&conversion->nodes);
        int_map_free(&conversion->mapping->by_hash);
        vec_free(&conversion->mapping->known);
    }
    int_map_free(&writer->files.nodes);
    int_map_free(&writer->words.nodes);
    int_map_free(&writer->links.nodes);
    vec_free(&writer->str_ids);
    vec_free(&writer->file_ids);
    arena_free(&writer->arena);
    mem_free(writer);
}

static uint32_t *slot_of(U32List *table, Sym key)
{
    if (key.id >= table->count) {
        size_t extra = key.id + 1 - table->count;
        vec_reserve(NULL, table, extra);
        memset(table->items + table->count, 0, extra * sizeof *table->items);
        table->count += extra;
    }
    return &table->items[key.id];
}

StrId set_writer_sym(SetWriter *writer, Sym text)
{
    uint32_t *id = slot_of(&writer->str_ids, text);
    if (!*id && text.id)
        *id = plan_add_str(writer->plan, sym_str(text));
    return *id;
}

FileId set_writer_file(SetWriter *writer, const File *file)
{
    if (!file)
        return 0;
    uint32_t *id = slot_of(&writer->file_ids, file->path);
    if (!*id) {
        /* To need the manifest of a runfiles tree is to need the tree. */
        Str path = file_path(file);
        if (file->kind == FILE_RUNFILES)
            str_drop_suffix(&path, STR("/MANIFEST"));
        *id = plan_add_file(writer->plan, path, file->root_len, file->kind);
    }
    return *id;
}

static Outcome write_item(SetWriter *writer, Conversion *conversion, Value item)
{
    if (conversion->mapping)
        return mapping_apply(NULL, conversion->mapping, item);
    if (conversion->kind == ITEMS_FILES)
        return (Outcome){set_writer_file(writer, value_as_file(item))};
    if (conversion->kind == ITEMS_LINKS) {
        const RunfilesLink *link = value_as(item, &runfiles_link_type);
        FileId file = set_writer_file(writer, link->file);
        return (Outcome){plan_add_link(writer->plan, string_str(link->path), file)};
    }
    ArenaMark scratch = scratch_begin(NULL);
    Outcome outcome = {plan_add_word(writer->plan, arg_text(scratch.arena, item))};
    arena_release(scratch);
    return outcome;
}

static SetOrder order_of(Value node)
{
    static const SetOrder orders[] = {
        [ORDER_DEFAULT] = SET_DEFAULT,
        [ORDER_POSTORDER] = SET_POSTORDER,
        [ORDER_PREORDER] = SET_PREORDER,
        [ORDER_TOPOLOGICAL] = SET_TOPOLOGICAL,
    };
    return value_is_depset(node) ? orders[depset_order(node)] : SET_LIST;
}

static ValueSpan items_of(Value node)
{
    return value_is_depset(node) ? depset_items(node) : sequence_items(node);
}

static ValueSpan children_of(Value node)
{
    return value_is_depset(node) ? depset_children(node) : (ValueSpan){0};
}

static bool is_small(Value node)
{
    return items_of(node).count <= SMALL_NODE && children_of(node).count == 0;
}

/* Its children are the last ids of `writer->children`, and are taken off. */
static Outcome write_node(SetWriter *writer, Conversion *conversion, Value node)
{
    size_t child_count = children_of(node).count;
    writer->children.count -= child_count;
    IdSpan children = {child_count ? writer->children.items + writer->children.count : NULL,
                       child_count};

    ValueSpan items = items_of(node);
    writer->items.count = 0;
    for (size_t i = 0; i < items.count; i++) {
        Outcome item = write_item(writer, conversion, items.items[i]);
        if (item.failure)
            return item;
        if (item.id || !conversion->mapping)
            vec_push(&writer->arena, &writer->items, item.id);
    }
    IdSpan ids = {writer->items.items, writer->items.count};
    return (Outcome){plan_add_set(writer->plan, conversion->kind, order_of(node), ids, children)};
}

static bool recall(const Conversion *conversion, Value node, Outcome *outcome)
{
    const MapValue *known = is_small(node) ? NULL : int_map_find(&conversion->nodes, node.bits);
    if (known)
        *outcome = (Outcome){(uint32_t)(known->number >> 32), (StrId)known->number};
    return known != NULL;
}

static void remember(Conversion *conversion, Value node, Outcome outcome)
{
    if (!is_small(node))
        int_map_put(NULL, &conversion->nodes, node.bits, NULL)->number =
            pair_key(outcome.id, outcome.failure);
}

static Outcome write_set(SetWriter *writer, Conversion *conversion, Value root)
{
    Outcome outcome = {0};
    if (!value_is_given(root) || recall(conversion, root, &outcome))
        return outcome;

    writer->children.count = 0;
    vec_push(&writer->arena, &writer->visits, (Visit){root});
    while (writer->visits.count && !outcome.failure) {
        Visit *visit = &vec_last(&writer->visits);
        ValueSpan children = children_of(visit->node);
        if (visit->next_child < children.count) {
            Value child = children.items[visit->next_child++];
            if (!recall(conversion, child, &outcome)) {
                vec_push(&writer->arena, &writer->visits, (Visit){child});
                continue;
            }
        } else {
            outcome = write_node(writer, conversion, visit->node);
            remember(conversion, vec_pop(&writer->visits).node, outcome);
        }
        vec_push(&writer->arena, &writer->children, outcome.id);
    }
    /* What is left holds the node that failed, and so fails too. */
    while (writer->visits.count)
        remember(conversion, vec_pop(&writer->visits).node, outcome);
    return outcome;
}

SetId set_writer_files(SetWriter *writer, Value set)
{
    return write_set(writer, &writer->files, set).id;
}

SetId set_writer_words(SetWriter *writer, Value set)
{
    return write_set(writer, &writer->words, set).id;
}

SetId set_writer_links(SetWriter *writer, Value set)
{
    return write_set(writer, &writer->links, set).id;
}

static Conversion *conversion_for_mapper(SetWriter *writer, const ArgDetail *arg)
{
    /* Both kinds of mapper are aligned, which leaves the low bit for the flag. */
    bool expands_trees = arg->flags & ARG_EXPAND_TREES;
    uint64_t key = arg->mapper ? pointer_key(arg->mapper) : arg->map_each.bits | expands_trees;
    MapValue *slot = int_map_put(&writer->arena, &writer->mapped_by_function, key, NULL);
    if (!slot->pointer) {
        Conversion *conversion = ARENA_NEW(&writer->arena, Conversion);
        conversion->kind = ITEMS_WORDS;
        conversion->mapping = ARENA_NEW(&writer->arena, Mapping);
        *conversion->mapping =
            (Mapping){writer->task, writer->plan, arg->mapper, arg->map_each, expands_trees};
        vec_push(&writer->arena, &writer->mapped, conversion);
        slot->pointer = conversion;
    }
    return slot->pointer;
}

static bool holds_only_files(Value set)
{
    if (value_is_set(set) && value_is_depset(set))
        return depset_item_type(set) == &file_type;
    ValueSpan items = sequence_items(set);
    for (size_t i = 0; i < items.count; i++) {
        if (!value_as_file(items.items[i]))
            return false;
    }
    return true;
}

Outcome set_writer_operand(SetWriter *writer, const ArgDetail *arg)
{
    if (arg->mapper || value_is_set(arg->map_each))
        return write_set(writer, conversion_for_mapper(writer, arg), arg->operand);
    return write_set(writer, holds_only_files(arg->operand) ? &writer->files : &writer->words,
                     arg->operand);
}
