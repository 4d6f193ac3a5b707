#include "cc/link/partition.h"

#include "analysis/cpu.h"
#include "load/label_value.h"

static bool construct_from_fields(Eval *ev, const Provider *provider, Value fields, Value *result)
{
    VEC(Sym) names = {0};
    ValueList values = {0};
    Value name, value;
    for (size_t at = 0; dict_next(fields, &at, &name, &value);) {
        vec_push(heap_arena(eval_heap(ev)), &names, sym_intern(string_str(name)));
        vec_push(heap_arena(eval_heap(ev)), &values, value);
    }
    *result =
        struct_new(eval_heap(ev), value_object(provider), names.items, values.items, names.count);
    return true;
}

static bool construct_hint(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    return construct_from_fields(ev, &cc_shared_library_hint_provider, args[0], result);
}

static const Param hint_params[] = {{"fields", 0, P_KEYWORDS}, {0}};
static const Builtin hint_constructor = {"CcSharedLibraryHintInfo", construct_hint, hint_params};

const Provider cc_shared_library_hint_provider =
    BUILTIN_PROVIDER("CcSharedLibraryHintInfo", &hint_constructor);
const Provider cc_shared_library_info_provider = BUILTIN_PROVIDER("CcSharedLibraryInfo", NULL);

typedef struct {
    VEC(const LinkerInput *) inputs;
    bool has_code, is_top, is_placed;
} Owner;

typedef struct {
    RuleContext *ctx;
    Arena *arena;
    size_t attr;
    Diag *err;
    Partition *out;
    IntMap owners; /* by label */
    StrMap takers; /* by label: the LinkerInput of the shared library that took it in */
    IntMap placed; /* the shared libraries among the entries */
} Sorter;

Str partition_label_text(Arena *arena, Label label)
{
    Buf text = {.arena = arena};
    value_str(label_value(label), &text);
    return buf_str(&text);
}

static const LinkerInput *input_of(Value shared_library)
{
    return as_linker_input(struct_get(shared_library, SYM("linker_input")));
}

static Value info_of(const Configured *dep)
{
    return configured_provider(dep, &cc_shared_library_info_provider);
}

static bool index_labels(Sorter *s, Value shared_library, Sym field, const char *verb, StrMap *map)
{
    const LinkerInput *input = input_of(shared_library);
    ValueSpan labels = sequence_items(struct_get(shared_library, field));
    for (size_t i = 0; i < labels.count; i++) {
        Str label = string_str(labels.items[i]);
        MapValue *place = str_map_put(s->arena, map, label, NULL);
        const LinkerInput *other = place->constant;
        place->constant = input;
        if (!other)
            continue;
        ctx_fail(s->ctx, s->attr, s->err, "both %s and %s %s " STR_FMT, label_cstr(other->owner),
                 label_cstr(input->owner), verb, STR_ARG(label));
        return diag_fix(s->err, "export it from one shared library, and put that in the "
                                "dynamic_deps of the other");
    }
    return true;
}

static bool index_shared_libraries(Sorter *s)
{
    DepsetBuilder all = {.arena = s->arena};
    DepList deps = ctx_deps(s->ctx, s->attr);
    for (size_t i = 0; i < deps.count; i++) {
        depset_add(&all, info_of(deps.items[i]));
        depset_add_child(&all, struct_get(info_of(deps.items[i]), SYM("dynamic_deps")));
    }
    s->out->shared_libraries = depset_build(&all, s->ctx->heap, ORDER_TOPOLOGICAL);

    ValueList libraries = depset_flatten(s->arena, s->out->shared_libraries);
    for (size_t i = 0; i < libraries.count; i++) {
        if (!index_labels(s, libraries.items[i], SYM("exports"), "export", &s->out->exporters) ||
            !index_labels(s, libraries.items[i], SYM("link_once_static_libs"), "take in",
                          &s->takers))
            return false;
    }
    return true;
}

static Owner *owner_of(Sorter *s, Label label)
{
    MapValue *place = int_map_put(s->arena, &s->owners, label.id, NULL);
    if (!place->pointer)
        place->pointer = ARENA_NEW(s->arena, Owner);
    return place->pointer;
}

static void index_inputs(Sorter *s, Value linker_inputs)
{
    ValueList inputs = depset_flatten(s->arena, linker_inputs);
    for (size_t i = 0; i < inputs.count; i++) {
        const LinkerInput *input = as_linker_input(inputs.items[i]);
        Owner *owner = owner_of(s, input->owner);
        vec_push(s->arena, &owner->inputs, input);
        ValueSpan libraries = sequence_items(input->libraries);
        for (size_t j = 0; j < libraries.count; j++) {
            const Library *library = as_library(libraries.items[j]);
            owner->has_code |= library->static_library || library->pic_static_library;
        }
    }
}

static const LinkerInput *find_by_label(Sorter *s, const StrMap *map, Label label)
{
    const MapValue *found = str_map_find(map, partition_label_text(s->arena, label));
    return found ? found->constant : NULL;
}

/* ---- The graph of targets ---- */

typedef VEC(Label) LabelList;
typedef VEC(const Configured *) TargetList;

static LabelList labels_of(Sorter *s, const Configured *target)
{
    LabelList labels = {0};
    Value hint = configured_provider(target, &cc_shared_library_hint_provider);
    Value named = value_is_set(hint) ? struct_get(hint, SYM("owners")) : VALUE_UNSET;
    ValueSpan owners = value_is_set(named) && value_has_type(named, T_SEQUENCE)
                           ? sequence_items(named)
                           : (ValueSpan){0};
    for (size_t i = 0; i < owners.count; i++) {
        Label label;
        if (value_as_label(owners.items[i], &label))
            vec_push(s->arena, &labels, label);
    }
    if (!labels.count)
        vec_push(s->arena, &labels, target->label);
    return labels;
}

static bool is_exported(Sorter *s, const Configured *target)
{
    return find_by_label(s, &s->out->exporters, labels_of(s, target).items[0]);
}

/* A dependency with the same label is the same target, without or as an aspect. */
static bool is_edge(const Configured *from, const Configured *to)
{
    return cc_info_of(to) || label_equal(from->label, to->label) ||
           value_is_set(configured_provider(to, &cc_shared_library_hint_provider));
}

static void mark_top(Sorter *s, DepList roots)
{
    TargetList pending = {0};
    IntMap seen = {0};
    for (size_t i = 0; i < roots.count; i++)
        vec_push(s->arena, &pending, roots.items[i]);
    while (pending.count) {
        const Configured *target = vec_pop(&pending);
        if (!int_map_add(s->arena, &seen, pointer_key(target)) || is_exported(s, target))
            continue;
        bool has_code = false;
        LabelList labels = labels_of(s, target);
        for (size_t i = 0; i < labels.count; i++) {
            Owner *owner = owner_of(s, labels.items[i]);
            owner->is_top = owner->has_code;
            has_code |= owner->has_code;
        }
        for (size_t i = 0; !has_code && i < target->dep_count; i++) {
            if (is_edge(target, target->deps[i]))
                vec_push(s->arena, &pending, target->deps[i]);
        }
    }
}

typedef struct {
    const Configured *target;
    size_t remaining; /* its dependencies are visited from the last to the first */
} Visit;

/* Each target comes after all that it depends on. The walk stops at exported ones. */
static TargetList bottom_up(Sorter *s, DepList roots)
{
    TargetList order = {0};
    VEC(Visit) stack = {0};
    IntMap seen = {0};
    vec_push(s->arena, &stack, (Visit){NULL, roots.count});
    while (stack.count) {
        Visit *top = &vec_last(&stack);
        const Configured *parent = top->target;
        if (!top->remaining) {
            stack.count--;
            if (parent)
                vec_push(s->arena, &order, parent);
            continue;
        }
        const Configured *next = (parent ? parent->deps : roots.items)[--top->remaining];
        if ((!parent || is_edge(parent, next)) && int_map_add(s->arena, &seen, pointer_key(next)))
            vec_push(s->arena, &stack, (Visit){next, is_exported(s, next) ? 0 : next->dep_count});
    }
    return order;
}

static bool may_repeat(const Configured *target)
{
    return target->target && target_has_tag(target->target, STR("LINKABLE_MORE_THAN_ONCE"));
}

/* ---- The entries ---- */

static void place_shared(Sorter *s, const LinkerInput *input)
{
    if (int_map_add(s->arena, &s->placed, pointer_key(input)))
        vec_push(s->arena, &s->out->entries, (PartitionEntry){input});
}

static bool place_owner(Sorter *s, Label label, bool repeats)
{
    Owner *owner = owner_of(s, label);
    if (owner->is_placed || !owner->inputs.count)
        return true;
    owner->is_placed = true;

    const LinkerInput *exporter = find_by_label(s, &s->out->exporters, label);
    if (exporter) {
        place_shared(s, exporter);
        return true;
    }
    const LinkerInput *taker = find_by_label(s, &s->takers, label);
    if (taker) {
        ctx_fail(s->ctx, s->attr, s->err, "%s is already linked into %s, which does not export it",
                 label_cstr(label), label_cstr(taker->owner));
        return diag_fix(s->err, "add \"%s\" to the exports_filter of %s", label_cstr(label),
                        label_cstr(taker->owner));
    }
    for (size_t i = 0; i < owner->inputs.count; i++) {
        PartitionEntry entry = {owner->inputs.items[i], true, owner->is_top, repeats};
        vec_push(s->arena, &s->out->entries, entry);
    }
    return true;
}

bool partition_inputs(RuleContext *ctx, size_t attr, DepList deps, Value linker_inputs,
                      Partition *out, Diag *err)
{
    *out = (Partition){0};
    Sorter sorter = {.ctx = ctx, .arena = ctx->arena, .attr = attr, .err = err, .out = out};
    Sorter *s = &sorter;
    if (!index_shared_libraries(s))
        return false;
    index_inputs(s, linker_inputs);
    mark_top(s, deps);

    TargetList order = bottom_up(s, deps);
    while (order.count) {
        const Configured *target = vec_pop(&order);
        LabelList labels = labels_of(s, target);
        for (size_t i = 0; i < labels.count; i++) {
            if (!place_owner(s, labels.items[i], may_repeat(target)))
                return false;
        }
    }

    DepList direct = ctx_deps(ctx, attr);
    for (size_t i = 0; i < direct.count; i++)
        place_shared(s, input_of(info_of(direct.items[i])));

    /* A DLL does not say where those below it lie, so they must be beside the program too. */
    if (platform_is_windows(ctx->in.target_platform)) {
        ValueList below = depset_flatten(s->arena, out->shared_libraries);
        for (size_t i = 0; i < below.count; i++)
            place_shared(s, input_of(below.items[i]));
    }
    return true;
}
