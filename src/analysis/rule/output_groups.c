#include "analysis/rule/output_groups.h"

#include "analysis/rule/providers.h"
#include "starlark/eval.h"

StrList output_groups_choose(Arena *arena, StrList items)
{
    bool keeps_defaults = true;
    for (size_t i = 0; i < items.count; i++)
        keeps_defaults &=
            str_starts_with(items.items[i], STR("+")) || str_starts_with(items.items[i], STR("-"));
    StrList names = {0};
    if (keeps_defaults) {
        vec_push(arena, &names, STR("default"));
        vec_push(arena, &names, STR(HIDDEN_GROUP));
        vec_push(arena, &names, STR("temp_files_INTERNAL_"));
    }
    for (size_t i = 0; i < items.count; i++) {
        Str name = items.items[i];
        bool removes = str_drop_prefix(&name, STR("-"));
        str_drop_prefix(&name, STR("+"));
        size_t kept = 0;
        for (size_t j = 0; j < names.count; j++) {
            if (!str_equal(names.items[j], name))
                names.items[kept++] = names.items[j];
        }
        names.count = kept;
        if (!removes)
            vec_push(arena, &names, name);
    }
    return names;
}

void output_groups_add(Heap *heap, OutputGroupList *list, OutputGroup group)
{
    if (!value_is_set(group.files))
        group.files = depset_empty(ORDER_DEFAULT);
    size_t at = list->count;
    while (at && str_compare(sym_str(list->items[at - 1].name), sym_str(group.name)) > 0)
        at--;
    if (at && sym_equal(list->items[at - 1].name, group.name)) {
        Value both[] = {list->items[at - 1].files, group.files};
        list->items[at - 1].files = depset_new(heap, ORDER_DEFAULT, NULL, 0, both, 2);
        return;
    }
    vec_reserve(heap_arena(heap), list, 1);
    memmove(list->items + at + 1, list->items + at, (list->count++ - at) * sizeof group);
    list->items[at] = group;
}

Value output_group_info_new(Heap *heap, OutputGroupList list)
{
    OutputGroupInfo *info =
        heap_new(heap, &output_group_info_type, sizeof *info + list.count * sizeof(OutputGroup));
    info->count = list.count;
    for (size_t i = 0; i < list.count; i++)
        info->groups[i] = list.items[i];
    return value_object(info);
}

static const OutputGroupInfo no_groups = {OBJECT_STATIC(&output_group_info_type)};

const OutputGroupInfo *configured_output_groups(const Configured *configured)
{
    for (size_t i = 0; i < configured->provider_count; i++) {
        const OutputGroupInfo *info = value_as(configured->providers[i], &output_group_info_type);
        if (info)
            return info;
    }
    return &no_groups;
}

static Value find_group(const OutputGroupInfo *info, Sym name)
{
    for (size_t i = 0; i < info->count; i++) {
        if (sym_equal(info->groups[i].name, name))
            return info->groups[i].files;
    }
    return VALUE_UNSET;
}

Value configured_output_group(const Configured *configured, Sym name)
{
    return find_group(configured_output_groups(configured), name);
}

/* ---- Starlark ---- */

static const OutputGroupInfo *as_info(Value v)
{
    return value_as(v, &output_group_info_type);
}

static Value find_by_key(Value self, Value key)
{
    return value_is_string(key) ? find_group(as_info(self), sym_intern(string_str(key)))
                                : VALUE_UNSET;
}

static bool info_get_attr(Eval *ev UNUSED, Value self, Sym name, Value *result)
{
    *result = find_group(as_info(self), name);
    return true;
}

static void info_attr_names(Value self, Arena *arena, StrList *names)
{
    const OutputGroupInfo *info = as_info(self);
    for (size_t i = 0; i < info->count; i++)
        vec_push(arena, names, sym_str(info->groups[i].name));
}

static bool info_index(Eval *ev, Value self, Value key, Value *result)
{
    *result = find_by_key(self, key);
    if (value_is_set(*result))
        return true;
    Buf name = {.arena = heap_arena(eval_heap(ev))};
    value_str(key, &name);
    eval_fail(ev, "there is no output group '%s'", buf_str(&name).ptr);
    StrList names = {0};
    info_attr_names(self, name.arena, &names);
    return diag_suggest_nearest(eval_diag(ev), buf_str(&name), names);
}

static bool info_contains(Eval *ev UNUSED, Value self, Value item, bool *result)
{
    *result = value_is_set(find_by_key(self, item));
    return true;
}

static bool info_iterate(Eval *ev, Value self, Value *list)
{
    StrList names = {0};
    info_attr_names(self, heap_arena(eval_heap(ev)), &names);
    *list = list_of_strings(eval_heap(ev), names);
    return true;
}

static void info_visit(void *self, Visitor *visitor)
{
    OutputGroupInfo *info = self;
    for (size_t i = 0; i < info->count; i++)
        visitor->visit(visitor, &info->groups[i].files);
}

const Type output_group_info_type = {
    .name = "OutputGroupInfo",
    .constructor = &output_group_info_provider,
    .visit = info_visit,
    .get_attr = info_get_attr,
    .attr_names = info_attr_names,
    .index = info_index,
    .contains = info_contains,
    .iterate = info_iterate,
};

static bool construct(Eval *ev, Value self UNUSED, const Value *args, Value *result)
{
    Heap *heap = eval_heap(ev);
    OutputGroupList list = {0};
    Value name, files;
    for (size_t at = 0; dict_next(args[0], &at, &name, &files);) {
        Sym key = sym_intern(string_str(name));
        if (value_is_none(files))
            return eval_fail(ev, "the output group '%s' takes files, not None", sym_cstr(key));
        if (!files_check(ev, files, sym_cstr(key)))
            return false;
        if (!value_is_depset(files)) {
            ValueSpan items = sequence_items(files);
            files = depset_new(heap, ORDER_DEFAULT, items.items, items.count, NULL, 0);
        }
        output_groups_add(heap, &list, (OutputGroup){key, files});
    }
    *result = output_group_info_new(heap, list);
    return true;
}

static const Builtin constructor = {"OutputGroupInfo", construct,
                                    (const Param[]){{"groups", 0, P_KEYWORDS}, {0}}};

const Provider output_group_info_provider = BUILTIN_PROVIDER("OutputGroupInfo", &constructor);
