#include "cc/legacy.h"

#include "cc/info.h"
#include "starlark/depset.h"

static Value list_of_items(Eval *ev, ValueList items)
{
    return list_new(eval_heap(ev), items.items, items.count);
}

static ValueList flatten(Eval *ev, Value depset)
{
    return depset_flatten(heap_arena(eval_heap(ev)), depset);
}

/* The lists at `offset` in each LinkerInput, one after the other. */
static ValueList gather(Eval *ev, Value linking_context, size_t offset)
{
    ValueList inputs = flatten(ev, as_linking_context(linking_context)->linker_inputs), all = {0};
    for (size_t i = 0; i < inputs.count; i++) {
        const char *input = (const char *)as_linker_input(inputs.items[i]);
        ValueSpan items = sequence_items(*(const Value *)(input + offset));
        for (size_t j = 0; j < items.count; j++)
            vec_push(heap_arena(eval_heap(ev)), &all, items.items[j]);
    }
    return all;
}

static Value depset_of_items(Eval *ev, ValueList items)
{
    return depset_new(eval_heap(ev), ORDER_TOPOLOGICAL, items.items, items.count, NULL, 0);
}

/* ---- A linking context ---- */

static bool get_libraries_to_link(Eval *ev, Value self, Value *result)
{
    ValueList libraries = gather(ev, self, offsetof(LinkerInput, libraries));
    *result = starlark_era_has(ERA_LIBRARIES_TO_LINK_LIST) ? list_of_items(ev, libraries)
                                                           : depset_of_items(ev, libraries);
    return true;
}

static bool get_user_link_flags(Eval *ev, Value self, Value *result)
{
    *result = list_of_items(ev, gather(ev, self, offsetof(LinkerInput, user_link_flags)));
    return true;
}

static bool get_additional_inputs(Eval *ev, Value self, Value *result)
{
    *result = depset_of_items(ev, gather(ev, self, offsetof(LinkerInput, additional_inputs)));
    return true;
}

const Field legacy_linking_fields[] = {
    {"libraries_to_link", get_libraries_to_link, ERA_OLD_CC_LINKING_API},
    {"user_link_flags", get_user_link_flags, ERA_OLD_CC_LINKING_API},
    {"additional_inputs", get_additional_inputs, ERA_OLD_CC_LINKING_API},
    {0},
};

/* ---- The field `cc` ---- */

typedef struct {
    Object header;
    Value info;
} LegacyInfo;

static const CcInfo *info_of(Value self)
{
    return value_as(((const LegacyInfo *)value_to_object(self))->info, &cc_info_type.type);
}

static const CompilationContext *compilation_of(Value self)
{
    return cc_info_compilation(info_of(self));
}

static bool give_list(Eval *ev, Value depset, Value *result)
{
    *result = list_of_items(ev, flatten(ev, depset));
    return true;
}

static bool get_headers(UNUSED Eval *ev, Value self, Value *result)
{
    Value headers = compilation_of(self)->headers;
    *result = value_is_set(headers) ? headers : depset_empty(ORDER_DEFAULT);
    return true;
}

static bool get_defines(Eval *ev, Value self, Value *result)
{
    return give_list(ev, compilation_of(self)->defines, result);
}

static bool get_includes(Eval *ev, Value self, Value *result)
{
    return give_list(ev, compilation_of(self)->includes, result);
}

static bool get_quote_includes(Eval *ev, Value self, Value *result)
{
    return give_list(ev, compilation_of(self)->quote_includes, result);
}

static bool get_system_includes(Eval *ev, Value self, Value *result)
{
    return give_list(ev, compilation_of(self)->system_includes, result);
}

static bool get_compile_flags(Eval *ev, Value self, Value *result)
{
    const CompilationContext *context = compilation_of(self);
    const struct {
        Str option;
        Value set;
    } parts[] = {{STR("-D"), context->defines},
                 {STR("-isystem "), context->system_includes},
                 {STR("-I "), context->includes},
                 {STR("-iquote "), context->quote_includes}};
    Heap *heap = eval_heap(ev);
    *result = list_new(heap, NULL, 0);
    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        ValueList items = flatten(ev, parts[i].set);
        for (size_t j = 0; j < items.count; j++) {
            Str flag = str_concat(heap_arena(heap), parts[i].option, string_str(items.items[j]));
            list_append(heap, *result, string_new(heap, flag));
        }
    }
    return true;
}

static bool get_link_flags(Eval *ev, Value self, Value *result)
{
    return get_user_link_flags(ev, info_of(self)->linking_context, result);
}

static bool get_libs(Eval *ev, Value self, Value *result)
{
    ValueList files = gather(ev, info_of(self)->linking_context, offsetof(LinkerInput, libraries));
    for (size_t i = 0; i < files.count; i++) {
        const Library *library = as_library(files.items[i]);
        files.items[i] = value_object(library->static_library       ? library->static_library
                                      : library->pic_static_library ? library->pic_static_library
                                      : library->interface_library  ? library->interface_library
                                                                    : library->dynamic_library);
    }
    *result = depset_of_items(ev, files);
    return true;
}

static void visit_info(void *self, Visitor *visitor)
{
    visitor->visit(visitor, &((LegacyInfo *)self)->info);
}

static const Field legacy_info_fields[] = {
    {"transitive_headers", get_headers},
    {"defines", get_defines},
    {"include_directories", get_includes},
    {"quote_include_directories", get_quote_includes},
    {"system_include_directories", get_system_includes},
    {"compile_flags", get_compile_flags},
    {"link_flags", get_link_flags},
    {"libs", get_libs},
    {0},
};

static const Type legacy_info_type = {
    .name = "CcSkylarkApiProvider",
    .fields = legacy_info_fields,
    .visit = visit_info,
};

void cc_provide_info(RuleContext *ctx, Value info)
{
    ctx_provide(ctx, info);
    if (!starlark_era_has(ERA_LEGACY_CC_PROVIDER))
        return;
    LegacyInfo *legacy = heap_new(ctx->heap, &legacy_info_type, sizeof *legacy);
    legacy->info = info;
    Sym name = SYM("cc");
    Value value = value_object(legacy);
    ctx_provide(ctx, struct_new(ctx->heap, VALUE_UNSET, &name, &value, 1));
}
