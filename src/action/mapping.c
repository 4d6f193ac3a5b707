#include "action/mapping.h"

#include "load/load.h"

static const char map_each_host; /* its address is the EvalHost's kind */

static bool is_tree(Value item)
{
    const File *file = value_as_file(item);
    return file && file->kind == FILE_TREE;
}

static bool refuse_tree(Eval *ev, Value tree)
{
    return eval_fail(ev,
                     "map_each over the contents of the folder '%s' is not supported; pass "
                     "expand_directories = False, or use format_each",
                     file_path(value_as_file(tree)).ptr);
}

static bool expander_expand(Eval *ev, Value self UNUSED, const Value *args, Value *result)
{
    if (is_tree(args[0]))
        return refuse_tree(ev, args[0]);
    *result = list_new(eval_heap(ev), args, 1);
    return true;
}

static const Type expander_type = {
    .name = "DirectoryExpander",
    .methods = (const Builtin[]){{"expand", expander_expand,
                                  (const Param[]){{"file", 0, P_REQUIRED, &file_type}, {0}}},
                                 {0}},
};

static const Object expander = OBJECT_STATIC(&expander_type);

static bool call_function(Eval *ev, const Mapping *mapping, Value item, StrList *words)
{
    if (mapping->expands_trees && is_tree(item))
        return refuse_tree(ev, item);

    FunctionInfo info;
    bool wants_expander = function_info(mapping->function, &info) && info.param_count == 2;
    Value args[] = {item, value_object(&expander)}, result;
    if (!eval_call_with(ev, mapping->function, args, wants_expander ? 2 : 1, &result))
        return false;
    if (value_is_string(result)) {
        vec_push(heap_arena(eval_heap(ev)), words, string_str(result));
        return true;
    }
    if (!value_has_type(result, T_NONE | T_SEQUENCE))
        return eval_fail(ev, "map_each must return a string, a list of strings or None, not %s",
                         value_type_name(result));
    return eval_strings(ev, result, "the result of map_each", words);
}

static Outcome add_words(const Mapping *mapping, StrList words)
{
    return (Outcome){words.count ? plan_add_words(mapping->writer, words.items, words.count) : 0};
}

static Outcome add_failure(Eval *ev, const Mapping *mapping)
{
    Diag *diag = eval_diag(ev);
    FunctionInfo info;
    if (function_info(mapping->function, &info))
        diag_locate(diag, info.loc);
    Str text = str_format(heap_arena(eval_heap(ev)), "%s:%u:%u: " STR_FMT, sym_cstr(diag->loc.file),
                          diag->loc.line, diag->loc.column, STR_ARG(diag->message));
    return (Outcome){.failure = plan_add_str(mapping->writer, text)};
}

static Outcome map_anew(const Mapping *mapping, Value item)
{
    StrList words = {0};
    Outcome outcome;
    if (mapping->mapper) {
        ArenaMark scratch = scratch_begin(NULL);
        mapping->mapper->map(mapping->mapper, item, scratch.arena, &words);
        outcome = add_words(mapping, words);
        arena_release(scratch);
        return outcome;
    }
    HostBase host = {mapping->task};
    Eval *ev = eval_begin((EvalHost){&map_each_host, &host});
    outcome = call_function(ev, mapping, item, &words) ? add_words(mapping, words)
                                                       : add_failure(ev, mapping);
    eval_end(ev);
    return outcome;
}

/* Objects that compare by identity all have one Starlark hash. Their address serves here, since
 * the hash only finds an item again and orders nothing. */
static bool hash_item(Value item, uint32_t *hash)
{
    if (value_has_type(item, UINT32_MAX) || value_is_struct(item) || value_type(item)->equal)
        return value_hash(item, hash);
    *hash = (uint32_t)(item.bits >> 3);
    return true;
}

Outcome mapping_apply(Arena *arena, Mapping *mapping, Value item)
{
    uint32_t hash;
    if (!hash_item(item, &hash))
        return map_anew(mapping, item);
    for (uint32_t rank = 0;; rank++) {
        bool added;
        MapValue *slot = int_map_put(arena, &mapping->by_hash, pair_key(hash, rank), &added);
        if (added) {
            slot->number = mapping->known.count;
            Outcome outcome = map_anew(mapping, item);
            vec_push(arena, &mapping->known, (struct MappedItem){item, outcome});
            return outcome;
        }
        const struct MappedItem *known = &mapping->known.items[slot->number];
        if (value_equal(known->item, item))
            return known->outcome;
    }
}
